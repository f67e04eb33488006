/** Wakes all who wait for the next time that something happens. */
export class Bell {
  #next: Promise<void> | undefined;
  #ring: (() => void) | undefined;

  next(): Promise<void> {
    this.#next ??= new Promise((resolve) => {
      this.#ring = resolve;
    });
    return this.#next;
  }

  ring(): void {
    this.#next = undefined;
    this.#ring?.();
  }
}
