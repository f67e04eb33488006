/** Keeps the values used most recently, up to a total weight. */
export class BoundedCache<Value> {
  readonly #entries = new Map<string, { key: string; value: Value; weight: number; used: boolean }>();
  readonly #capacity: number;
  #weight = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (entry) entry.used = true;
    return entry?.value;
  }

  /** The value for `key`, which is made only if it is not held. Each counts as one in weight. */
  remember(key: string, make: () => Value): Value {
    if (this.#entries.has(key)) return this.get(key) as Value;
    const value = make();
    this.set(key, value, 1);
    return value;
  }

  set(key: string, value: Value, weight: number): void {
    if (weight > this.#capacity || this.#entries.has(key)) return;
    // An entry used since it was last passed goes to the back. That keeps `get` from reordering on every hit.
    for (const oldest of this.#entries.values()) {
      if (this.#weight + weight <= this.#capacity) break;
      this.#entries.delete(oldest.key);
      if (oldest.used) this.#entries.set(oldest.key, { ...oldest, used: false });
      else this.#weight -= oldest.weight;
    }
    this.#entries.set(key, { key, value, weight, used: false });
    this.#weight += weight;
  }
}
