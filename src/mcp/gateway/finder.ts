import { describeError, type JsonObject, stringifyJson, truncate } from "../../base/index.js";
import { lexicalRetriever, type Retriever } from "../../search/index.js";
import type { Entry } from "./catalogue.js";
import type { Fleet } from "./fleet.js";
import { DEFAULT_MATCHES, isReadOnly, SEARCH_TOOLS } from "./own-tools.js";
import { repairArguments } from "./repair.js";
import type { Upstream } from "./upstream.js";

const LONGEST_QUERY = 2000;
const LONGEST_INSTRUCTIONS = 1500;

/** Answers `search_tools`. */
export class Finder {
  readonly #fleet: Fleet;
  readonly #retriever: Retriever;
  #prepared: Promise<unknown> = Promise.resolve();

  constructor(fleet: Fleet, retriever = lexicalRetriever()) {
    this.#fleet = fleet;
    this.#retriever = retriever;
  }

  /** Has new tools indexed now, so that a search does not pay for it. */
  prepare(): void {
    this.#prepared = this.#prepared
      .then(() => this.#retriever.retrieve("tool", this.#fleet.catalogue.searchable, { k: 1 }))
      .catch((error) => this.#fleet.warnOnce(`the tools could not be indexed: ${describeError(error)}`));
  }

  async search(args: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const { query, limit = DEFAULT_MATCHES } = repairArguments(SEARCH_TOOLS, args).value;
    const find = () => this.#find(String(query).slice(0, LONGEST_QUERY), Number(limit), signal);
    await this.#fleet.startup.until(async () => (await find()).length > 0);
    const found = await find();
    const instructions = this.#instructions(found);
    const notes = [found.length === 0 && "No tool fits. Try other words.", this.absentServers()].filter(Boolean);
    const structuredContent = {
      tools: found.map(({ name, tool }) => ({
        name,
        description: tool.description,
        inputSchema: tool.inputSchema,
        ...(isReadOnly(tool) && { annotations: { readOnlyHint: true } }),
      })),
      ...(instructions && { instructions }),
      ...(notes.length > 0 && { note: notes.join(" ") }),
    };
    return { content: [{ type: "text", text: stringifyJson(structuredContent) }], structuredContent };
  }

  /** Which servers' tools are missing. The reasons are a server's own unguarded words, so they go only to the log. */
  absentServers(): string {
    const absent = this.#fleet.upstreams.filter(({ listing }) => !listing);
    const say = (label: string, some: Upstream[]): string[] =>
      some.length > 0 ? [`${label}: ${truncate(some.map(({ name }) => name).join(", "), 200)}.`] : [];
    return [
      ...say(
        "Servers still starting",
        absent.filter(({ isStarting }) => isStarting),
      ),
      ...say(
        "Servers that are down or need a login (the gateway's log says why)",
        absent.filter(({ isStarting }) => !isStarting),
      ),
    ].join(" ");
  }

  async #find(query: string, k: number, signal: AbortSignal): Promise<Entry[]> {
    await this.#prepared;
    const { entries, searchable } = this.#fleet.catalogue;
    const matches = await this.#retriever.retrieve(query, searchable, { k, signal });
    return matches.flatMap(({ tool }) => entries.get(tool.name) ?? []);
  }

  /** What the best match's server asks a model to be told. Those of every match could outweigh the tools. */
  #instructions([best]: readonly Entry[]): string | undefined {
    const text = best && this.#fleet.instructionsOf(best.upstream)?.trim();
    return best && text ? `From the server of ${best.name}: ${truncate(text, LONGEST_INSTRUCTIONS)}` : undefined;
  }
}
