import { Semaphore } from "../../base/index.js";
import { refusal } from "./failure.js";

const MOST_WAITING = 1024;

/** Bounds the requests that are at the model. The rest wait in order, up to a point. */
export class Slots extends Semaphore {
  /** Waits for a slot, which is held until `signal` aborts. */
  async take(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.waiting >= MOST_WAITING) {
      const failure = { status: 503, message: "too many requests are waiting for the model", retryAfterMs: 1000 };
      throw refusal(failure, "Try again soon.");
    }
    return new Promise((taken, reject) => {
      const hold = (): Promise<unknown> => {
        taken();
        return new Promise((release) => signal.addEventListener("abort", release, { once: true }));
      };
      this.use(hold, signal).catch(reject);
    });
  }
}
