import { isSpecType } from "@modelcontextprotocol/server";
import { atMost, describeError, type JsonObject, jsonEqual } from "../../base/index.js";
import type { McpList } from "../../sources/node.js";
import type { Upstream } from "./upstream.js";

/** After this, a server's earlier list stands in for the one that it is slow to give. */
const PATIENCE_MS = 2000;

export type OfferList = Exclude<McpList, "tools">;

export interface Offer {
  upstream: Upstream;
  item: JsonObject;
}

/** A client refuses a whole list for one item that is out of shape. */
const IS_VALID: Record<OfferList, (item: unknown) => boolean> = {
  prompts: isSpecType.Prompt,
  resources: isSpecType.Resource,
  resourceTemplates: isSpecType.ResourceTemplate,
};

export interface OffersOptions {
  upstreams: readonly Upstream[];
  vet(upstream: Upstream, items: JsonObject[]): JsonObject[];
  /** A list has come after those who asked for it gave up. */
  onLate(list: OfferList): void;
  warn(message: string): void;
}

/** One list of every server. It is fetched only when a client asks, as most never do. */
export class Offers {
  readonly #list: OfferList;
  readonly #options: OffersOptions;
  readonly #known = new Map<Upstream, { given: JsonObject[]; vetted: JsonObject[] }>();
  readonly #fetching = new Map<Upstream, Promise<unknown>>();

  constructor(list: OfferList, options: OffersOptions) {
    this.#list = list;
    this.#options = options;
  }

  get known(): Offer[] {
    return this.#options.upstreams.flatMap((upstream) =>
      (this.#known.get(upstream)?.vetted ?? []).map((item) => ({ upstream, item })),
    );
  }

  async fetch(): Promise<Offer[]> {
    const capability = this.#list === "prompts" ? "prompts" : "resources";
    const offering = this.#options.upstreams.filter(({ connection }) => connection?.capabilities[capability]);
    await Promise.all(offering.map((upstream) => this.#fetching.get(upstream) ?? this.#fetchFrom(upstream)));
    return this.known;
  }

  /** A slow server is waited for once, and not asked again until it has answered. */
  #fetchFrom(upstream: Upstream): Promise<unknown> {
    const { vet, warn, onLate } = this.#options;
    const since = performance.now();
    const read = async (): Promise<void> => {
      const given = ((await upstream.connection?.list(this.#list)) ?? []).filter(IS_VALID[this.#list]);
      if (jsonEqual(given, this.#known.get(upstream)?.given)) return;
      this.#known.set(upstream, { given, vetted: vet(upstream, given) });
      if (performance.now() - since >= PATIENCE_MS) onLate(this.#list);
    };
    const reading = read()
      .catch((error) => warn(describeError(error)))
      .finally(() => this.#fetching.delete(upstream));
    const patience = atMost(PATIENCE_MS, reading);
    this.#fetching.set(upstream, patience);
    return patience;
  }
}
