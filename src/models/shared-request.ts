import { abortable } from "../base/index.js";

/**
 * Runs `find` once for all callers, and again after a failure. Each caller can stop waiting by its own signal,
 * and the work stops when none is left.
 */
export function shared<T, Rest extends unknown[] = []>(
  find: (signal: AbortSignal, ...rest: Rest) => Promise<T>,
): (signal: AbortSignal | undefined, ...rest: Rest) => Promise<T> {
  let run: { result: Promise<T>; controller: AbortController; waiting: number } | undefined;
  return async (signal, ...rest) => {
    signal?.throwIfAborted();
    if (!run) {
      const controller = new AbortController();
      run = { result: find(controller.signal, ...rest), controller, waiting: 0 };
    }
    const current = run;
    current.waiting++;
    try {
      return await abortable(current.result, signal);
    } catch (error) {
      if (--current.waiting === 0) {
        current.controller.abort();
        run = undefined;
      }
      throw error;
    }
  };
}
