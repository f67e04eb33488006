import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError } from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../../base/index.js";
import { type Offer, Offers, type OffersOptions } from "./offers.js";
import type { Upstream } from "./upstream.js";

const MOST_LINKS = 10_000;

/** A resource, under its server's own URI for it. */
export interface Located {
  upstream: Upstream;
  uri: string;
}

/** The resources of all servers. A URI that two of them share is shown as `haft://SERVER/URI`. */
export class Resources {
  readonly #resources: Offers;
  readonly #templates: Offers;
  readonly #upstreams: readonly Upstream[];
  /** Which server last gave each URI in a tool's result. It need be in no list. */
  readonly #links = new Map<string, Upstream>();

  constructor(options: OffersOptions) {
    this.#resources = new Offers("resources", options);
    this.#templates = new Offers("resourceTemplates", options);
    this.#upstreams = options.upstreams;
  }

  async list(): Promise<JsonObject[]> {
    return tellApart(await this.#resources.fetch(), "uri");
  }

  async listTemplates(): Promise<JsonObject[]> {
    return tellApart(await this.#templates.fetch(), "uriTemplate");
  }

  noteLinks(upstream: Upstream, { content }: JsonObject): void {
    for (const part of [content].flat().filter(isObject)) {
      const { uri } = isObject(part.resource) ? part.resource : part;
      if (typeof uri !== "string") continue;
      this.#links.delete(uri);
      this.#links.set(uri, upstream);
      if (this.#links.size > MOST_LINKS) this.#links.delete(this.#links.keys().next().value ?? "");
    }
  }

  /** The server of a URI or of a template. Servers are never tried in turn, which would show each the others' URIs. */
  async locate(uri: string): Promise<Located> {
    const named = this.#upstreams.find((upstream) => uri.startsWith(wrap(upstream, "")));
    if (named) return { upstream: named, uri: uri.slice(wrap(named, "").length) };
    let owners = this.#listers(uri);
    if (owners.length === 0) {
      await Promise.all([this.#resources.fetch(), this.#templates.fetch()]);
      owners = this.#likelyOwners(uri);
    }
    const linker = this.#links.get(uri);
    const [upstream, ...others] = linker && owners.includes(linker) ? [linker] : owners;
    if (!upstream) throw new ResourceNotFoundError(uri);
    if (others.length === 0) return { upstream, uri };
    const choices = owners.map((owner) => wrap(owner, uri)).join(", ");
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `Several servers may have that URI. Use one of: ${choices}`,
    );
  }

  #listers(uri: string): Upstream[] {
    return ownersOf(this.#resources.known.filter(({ item }) => item.uri === uri));
  }

  #likelyOwners(uri: string): Upstream[] {
    const templates = this.#templates.known.map((offer) => {
      return { ...offer, start: String(offer.item.uriTemplate).split("{")[0] ?? "" };
    });
    const fitting = templates.filter(({ start }) => uri.startsWith(start));
    const longest = fitting.reduce((most, { start }) => Math.max(most, start.length), 0);
    const scheme = uri.slice(0, uri.indexOf(":") + 1);
    const linker = this.#links.get(uri);
    const serving = this.#upstreams.filter(({ connection }) => connection?.capabilities.resources);
    const guesses = [
      this.#listers(uri),
      linker ? [linker] : [],
      ownersOf(fitting.filter(({ start }) => start.length === longest)),
      ownersOf(this.#resources.known.filter(({ item }) => scheme !== "" && String(item.uri).startsWith(scheme))),
      serving.length === 1 ? serving : [],
    ];
    return guesses.find((owners) => owners.length > 0) ?? [];
  }
}

/** A result of `resources/read`, under the URIs by which the client knows its server's resources. */
export function asAsked(result: JsonObject, asked: string, { upstream, uri }: Located): JsonObject {
  if (asked === uri || !result.contents) return result;
  const contents = [result.contents].flat().filter(isObject);
  return { ...result, contents: contents.map((part) => ({ ...part, uri: wrap(upstream, String(part.uri)) })) };
}

function tellApart(offers: readonly Offer[], key: "uri" | "uriTemplate"): JsonObject[] {
  const first = new Map(offers.toReversed().map(({ upstream, item }) => [item[key], upstream]));
  const shared = new Set(
    offers.filter(({ upstream, item }) => first.get(item[key]) !== upstream).map(({ item }) => item[key]),
  );
  return offers.map(({ upstream, item }) => {
    const uri = String(item[key]);
    return shared.has(uri) || uri.startsWith("haft://") ? { ...item, [key]: wrap(upstream, uri) } : item;
  });
}

function wrap({ prefix }: Upstream, uri: string): string {
  return `haft://${encodeURIComponent(prefix)}/${uri}`;
}

function ownersOf(offers: readonly Offer[]): Upstream[] {
  return [...new Set(offers.map(({ upstream }) => upstream))];
}
