import type { Located } from "./resources.js";
import type { Upstream } from "./upstream.js";

interface Watch extends Located {
  /** How many clients watch it under each of the URIs that lead to it. */
  asked: Map<string, number>;
  stop: AbortController;
}

/** The clients' subscriptions to resources. A server is asked once for each, and again after a restart. */
export class Watches {
  readonly #watches = new Map<string, Watch>();

  /** Lasts until `signal` is aborted. */
  async add(asked: string, located: Located, signal: AbortSignal): Promise<void> {
    const connection = await located.upstream.connect();
    signal.throwIfAborted();
    const key = keyOf(located);
    const isFirst = !this.#watches.has(key);
    const watch = this.#watches.get(key) ?? { ...located, asked: new Map(), stop: new AbortController() };
    this.#watches.set(key, watch);
    watch.asked.set(asked, (watch.asked.get(asked) ?? 0) + 1);
    signal.addEventListener("abort", () => this.#remove(asked, watch));
    if (isFirst) await connection.subscribe(watch.uri, watch.stop.signal);
  }

  /** The URIs under which clients watch a resource, or one that it is part of. */
  askedFor(upstream: Upstream, uri: string): string[] {
    return [...this.#watches.values()]
      .filter(
        (watch) => watch.upstream === upstream && (uri === watch.uri || uri.startsWith(watch.uri.replace(/\/?$/, "/"))),
      )
      .flatMap((watch) => [...watch.asked.keys()]);
  }

  renew(upstream: Upstream): void {
    for (const watch of this.#watches.values()) {
      if (watch.upstream === upstream) upstream.connection?.subscribe(watch.uri, watch.stop.signal).catch(() => {});
    }
  }

  #remove(asked: string, watch: Watch): void {
    const left = (watch.asked.get(asked) ?? 0) - 1;
    if (left > 0) watch.asked.set(asked, left);
    else watch.asked.delete(asked);
    if (watch.asked.size > 0) return;
    this.#watches.delete(keyOf(watch));
    watch.stop.abort();
  }
}

function keyOf({ upstream, uri }: Located): string {
  return `${upstream.prefix} ${uri}`;
}
