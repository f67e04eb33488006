import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { type JsonObject, truncate } from "../../base/index.js";
import { type Owned, qualifiedName, showNames } from "./names.js";
import { type Offer, Offers, type OffersOptions } from "./offers.js";
import type { Upstream } from "./upstream.js";

/** The prompts of all servers, named as tools are. */
export class Prompts {
  readonly #offers: Offers;
  readonly #upstreams: readonly Upstream[];

  constructor(options: OffersOptions) {
    this.#offers = new Offers("prompts", options);
    this.#upstreams = options.upstreams;
  }

  async list(): Promise<JsonObject[]> {
    return [...this.#named(await this.#offers.fetch())].map(([name, { item }]) => ({ ...item, name }));
  }

  async locate(name: string): Promise<Owned> {
    const among = (offers: Offer[]): Owned | undefined => {
      const named = this.#named(offers);
      return named.get(name) ?? [...named.values()].find((prompt) => qualifiedName(prompt) === name);
    };
    const prompt = among(this.#offers.known) ?? among(await this.#offers.fetch());
    if (prompt) return prompt;
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no prompt named "${truncate(name, 100)}".`);
  }

  #named(offers: readonly Offer[]): Map<string, Offer & Owned> {
    return showNames(
      offers.map((offer) => ({ ...offer, ownName: String(offer.item.name) })),
      this.#upstreams,
    );
  }
}
