import { isObject, type JsonObject } from "../../base/index.js";
import type { Fleet } from "./fleet.js";

/** One client's subscriptions to resources. */
export class Subscriber {
  readonly #fleet: Fleet;
  readonly #stops = new Map<string, AbortController>();

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
  }

  has(uri: string): boolean {
    return this.#stops.has(uri);
  }

  async add(uri: string): Promise<void> {
    if (this.has(uri)) return;
    const stop = new AbortController();
    this.#stops.set(uri, stop);
    try {
      await this.#fleet.startup.until();
      await this.#fleet.watches.add(uri, await this.#fleet.resources.locate(uri), stop.signal);
    } catch (error) {
      if (!stop.signal.aborted) this.remove(uri);
      throw error;
    }
  }

  remove(uri: string): void {
    this.#stops.get(uri)?.abort();
    this.#stops.delete(uri);
  }

  clear(): void {
    for (const uri of this.#stops.keys()) this.remove(uri);
  }
}

/**
 * Under the newer protocol the SDK serves `subscriptions/listen` itself, so the servers behind are asked here.
 * Returns what ends the subscriptions.
 */
export function subscribeForListen(fleet: Fleet, { params }: JsonObject): () => void {
  const filter = isObject(params) && isObject(params.notifications) ? params.notifications : {};
  const subscriber = new Subscriber(fleet);
  for (const uri of [filter.resourceSubscriptions].flat()) {
    // The protocol has no way to refuse one URI of a filter.
    if (typeof uri === "string") subscriber.add(uri).catch(() => {});
  }
  return () => subscriber.clear();
}
