import { HaftError, nearest, truncate } from "../../base/index.js";
import { foldName, type Tool } from "../../tools/index.js";
import { type Owned, qualifiedName, showNames } from "./names.js";
import { OWN_TOOLS } from "./own-tools.js";
import type { Policy } from "./policy.js";
import type { Upstream } from "./upstream.js";
import type { Vetted } from "./vet.js";

export interface Entry extends Owned {
  /** The name that a client sees. */
  name: string;
  tool: Tool;
}

type Withheld = Owned & { reason: string; hint: string };

/** A search index keeps what it has learned of a tool for as long as it is given the same object. */
const searchable = new WeakMap<Tool, Tool>();

/** The tools of all servers at one moment. */
export class Catalogue {
  readonly entries: ReadonlyMap<string, Entry>;
  /** The entries for a retriever, under the names that a client sees. */
  readonly searchable: readonly Tool[];
  readonly withheld: readonly Withheld[];
  readonly #qualified: ReadonlyMap<string, Entry>;

  constructor(listings: ReadonlyMap<Upstream, Vetted>, policy: Policy) {
    const offered: (Owned & { tool: Tool })[] = [];
    const withheld: Withheld[] = [];
    for (const [upstream, { tools, held }] of listings) {
      for (const [ownName, reason] of held) {
        withheld.push({ upstream, ownName, reason, hint: "Tell the user, who must review and accept it first." });
      }
      for (const tool of tools) {
        const owned = { upstream, ownName: tool.name, tool };
        if (policy.permits(owned)) offered.push(owned);
        else withheld.push({ ...owned, reason: "is not allowed on this gateway", hint: "Do without it." });
      }
    }
    const reserved = OWN_TOOLS.map(({ name }) => name);
    const entries = [...showNames(offered, [...listings.keys()], reserved)].map(([name, one]) => ({ ...one, name }));
    this.entries = new Map(entries.map((entry) => [entry.name, entry]));
    this.#qualified = new Map(entries.map((entry) => [qualifiedName(entry), entry]));
    this.searchable = Object.freeze(entries.map(forSearch));
    this.withheld = withheld;
  }

  /** The tool of exactly this name. `server__name` always works, whether or not the name is shared. */
  find(name: string): Entry | undefined {
    return this.entries.get(name) ?? this.#qualified.get(name);
  }

  /** The tool that a model means, in any spelling. It never guesses, so an error says what there is instead. */
  resolve(written: string): Entry {
    const exact = this.find(written);
    if (exact) return exact;
    const quoted = JSON.stringify(truncate(written, 100));
    for (const spell of [(name: string) => name, foldName]) {
      const wanted = spell(written);
      const isMeant = (one: Owned): boolean =>
        wanted !== "" && [one.ownName, qualifiedName(one)].map(spell).includes(wanted);
      const meant = [...this.entries.values()].filter(isMeant);
      if (meant.length > 1) {
        const hint = `Call one of: ${truncate(meant.map(({ name }) => name).join(", "), 500)}.`;
        throw new HaftError("duplicate_tool", `Several tools are named ${quoted}`, { hint });
      }
      const withheld = this.withheld.find(isMeant);
      if (withheld) throw refusal(withheld);
      if (meant[0]) return meant[0];
    }
    const close = nearest(written, this.entries.keys());
    const hint = `${close ? `Did you mean ${close}? ` : ""}Find tools with search_tools.`;
    throw new HaftError("unknown_id", `There is no tool named ${quoted}`, { hint });
  }

  /** What has become of an entry of an earlier catalogue. It is never another server's tool. */
  latest(earlier: Entry): Entry {
    const isSame = (one: Owned): boolean => one.upstream === earlier.upstream && one.ownName === earlier.ownName;
    const entry = this.entries.get(earlier.name) === earlier ? earlier : [...this.entries.values()].find(isSame);
    if (entry) return entry;
    const gone = { ...earlier, reason: "is no longer offered", hint: "Find tools with search_tools." };
    throw refusal(this.withheld.find(isSame) ?? gone);
  }
}

function refusal({ upstream, ownName, reason, hint }: Withheld): HaftError {
  const message = `Not run: ${JSON.stringify(truncate(ownName, 100))} of server "${upstream.name}" ${reason}`;
  return new HaftError("tool_changed", message, { hint });
}

/** People ask for "a GitHub issue" of a tool that never names its server. */
function forSearch({ name, tool, upstream }: Entry): Tool {
  const known = searchable.get(tool);
  if (known?.name === name) return known;
  const made = { name, description: `${tool.description} (${upstream.name})`, inputSchema: tool.inputSchema };
  searchable.set(tool, made);
  return made;
}
