import { errorMessage, plural } from "../base/index.js";

const BATCH_MS = 1000;
/** In characters. Collectors refuse a request of more than a few megabytes. */
const BATCH_SIZE = 1_000_000;
const MOST_WAITING = 32 * BATCH_SIZE;

/** Sends one batch at a time. While its destination is slow the batches grow, and past a bound spans are dropped. */
export class SpanQueue {
  readonly #send: (spans: readonly string[]) => Promise<void>;
  readonly #warn: ((message: string) => void) | undefined;
  readonly #waiting: string[] = [];
  #size = 0;
  #dropped = 0;
  #timer: NodeJS.Timeout | undefined;
  #sending: Promise<void> | undefined;
  #flushes = 0;

  constructor(send: (spans: readonly string[]) => Promise<void>, warn?: (message: string) => void) {
    this.#send = send;
    this.#warn = warn;
  }

  add(span: string): void {
    if (this.#size > MOST_WAITING) return void this.#dropped++;
    this.#waiting.push(span);
    this.#size += span.length;
    if (this.#size >= BATCH_SIZE) void this.#start();
    else this.#timer ??= setTimeout(() => this.#start(), BATCH_MS).unref();
  }

  /** The first failure gives up all that waits, so a dead collector cannot hold up an exit. */
  async flush(): Promise<void> {
    this.#flushes++;
    await this.#start();
    this.#flushes--;
  }

  #start(): Promise<void> | undefined {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#waiting.length > 0) this.#sending ??= this.#sendWaiting();
    return this.#sending;
  }

  async #sendWaiting(): Promise<void> {
    while (this.#waiting.length > 0) {
      const batch = this.#take(BATCH_SIZE);
      await this.#send(batch).catch((error: unknown) => {
        const rest = this.#flushes > 0 ? this.#take(this.#size) : [];
        this.#lose(batch.length + rest.length, errorMessage(error));
      });
      if (this.#dropped > 0) this.#lose(this.#dropped, "the destination is not keeping up");
      this.#dropped = 0;
    }
    this.#sending = undefined;
  }

  /** The oldest spans, up to the one that reaches `size`. */
  #take(size: number): string[] {
    let [count, taken] = [0, 0];
    while (taken < size && count < this.#waiting.length) taken += this.#waiting[count++]?.length ?? 0;
    this.#size -= taken;
    return this.#waiting.splice(0, count);
  }

  #lose(count: number, reason: string): void {
    this.#warn?.(`lost ${plural(count, "span")}: ${reason}`);
  }
}
