import { sleep } from "./waiting.js";

export interface RetryOptions {
  /** Tries after the first. */
  retries: number;
  /** Whether another try could succeed: `false`, `true`, or the milliseconds that the server asked us to wait. */
  shouldRetry(error: unknown): boolean | number;
  /** The first pause. It doubles on each try, up to 8 s. */
  firstDelayMs?: number;
  onRetry?(error: unknown, delayMs: number): void;
  signal?: AbortSignal;
}

export async function retry<T>(attempt: (index: number) => Promise<T>, options: RetryOptions): Promise<T> {
  for (let index = 0; ; index++) {
    options.signal?.throwIfAborted();
    try {
      return await attempt(index);
    } catch (error) {
      const verdict = index < options.retries && !options.signal?.aborted && options.shouldRetry(error);
      if (verdict === false) throw error;
      // Jitter keeps requests that failed together from returning together.
      const backoff = Math.min(8000, (options.firstDelayMs ?? 500) * 2 ** index) * (1 - Math.random() / 4);
      const delayMs = verdict === true ? backoff : verdict;
      options.onRetry?.(error, delayMs);
      await sleep(delayMs, options.signal);
    }
  }
}
