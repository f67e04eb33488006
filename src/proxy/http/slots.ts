import { refusal } from "./failure.js";

const MOST_WAITING = 1024;

/** Bounds the requests that are at the model. The rest wait in order, up to a point. */
export class Slots {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  /** Waits for a slot, which is held until `signal` aborts. */
  async take(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.#free === 0 && this.#waiting.size >= MOST_WAITING) {
      const failure = { status: 503, message: "too many requests are waiting for the model", retryAfterMs: 1000 };
      throw refusal(failure, "Try again soon.");
    }
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        if (this.#waiting.delete(resolve)) reject(signal.reason);
        else this.#handOn();
      };
      signal.addEventListener("abort", leave, { once: true });
      if (this.#free === 0) return void this.#waiting.add(resolve);
      this.#free--;
      resolve();
    });
  }

  #handOn(): void {
    const [next] = this.#waiting;
    if (!next) return void this.#free++;
    this.#waiting.delete(next);
    next();
  }
}
