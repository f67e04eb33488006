/** Lets so many pieces of work run at once, and the rest wait in order. */
export class Semaphore {
  readonly #size: number;
  readonly #waiting = new Set<() => void>();
  #busy = 0;

  constructor(size = Number.POSITIVE_INFINITY) {
    this.#size = size;
  }

  get busy(): number {
    return this.#busy;
  }

  get waiting(): number {
    return this.#waiting.size;
  }

  get isFull(): boolean {
    return this.#busy >= this.#size;
  }

  /** Work whose `signal` aborts while it waits leaves the line at once, and is never started. */
  async use<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    signal?.throwIfAborted();
    if (this.isFull) await this.#turn(signal);
    else this.#busy++;
    try {
      signal?.throwIfAborted();
      return await work();
    } finally {
      this.#handOn();
    }
  }

  #turn(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(start);
        reject(signal?.reason);
      };
      const start = (): void => {
        signal?.removeEventListener("abort", leave);
        resolve();
      };
      signal?.addEventListener("abort", leave, { once: true });
      this.#waiting.add(start);
    });
  }

  #handOn(): void {
    const [next] = this.#waiting;
    if (!next) return void this.#busy--;
    this.#waiting.delete(next);
    next();
  }
}
