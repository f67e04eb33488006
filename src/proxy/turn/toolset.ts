import { BoundedCache, type Json, type JsonObject, stringifyJson } from "../../base/index.js";
import { type VettingOptions, vetTools } from "../../loop/index.js";
import { readTools, type Tool } from "../../tools/index.js";

/** How the client knows a tool that the model sees as a plain function. */
export interface Origin {
  name: string;
  namespace?: string;
  /** `custom` takes free text, which the model gives as the argument `input`. */
  kind: "function" | "custom" | "tool_search";
}

/** A client's tools, read once for all the requests that send the same ones. */
export interface Toolset {
  /** Frozen, so that the turn keeps what it works out from them. */
  tools: readonly Tool[];
  /** As the client wrote them. */
  given: Json[];
  origins: ReadonlyMap<string, Origin>;
  /** The types of those that were left out, as only their vendor can run them. */
  hosted: readonly string[];
  /** The size of their definitions. */
  characters: number;
  warnings: readonly string[];
}

/** A definition in a shape that `readTools` takes, or the type of a tool that only its vendor can run. */
export type ToolEntry = { definition: JsonObject; origin?: Origin } | { hosted: string };

/** Rendered prompts, schema views and validators hang on each set, and take many times its text. */
const CACHED_CHARACTERS = 4_000_000;
const ENTRY_OVERHEAD = 2000;

export class Toolsets {
  readonly #cache = new BoundedCache<Toolset>(CACHED_CHARACTERS);

  /** `given` and `context` are all that `entries` depends on. */
  read(given: Json[], context: Json, entries: () => ToolEntry[]): Toolset {
    const text = stringifyJson([given, context]);
    let toolset = this.#cache.get(text);
    if (!toolset) {
      toolset = toToolset(given, entries(), text.length);
      this.#cache.set(text, toolset, text.length + ENTRY_OVERHEAD);
    }
    return toolset;
  }
}

function toToolset(given: Json[], entries: readonly ToolEntry[], characters: number): Toolset {
  const own = entries.filter((entry) => "definition" in entry);
  const hosted = [...new Set(entries.flatMap((entry) => ("hosted" in entry ? entry.hosted : [])))];
  const warnings = hosted.map((type) => `the tool ${type} is left out, as only its vendor's models can use it`);
  const tools = readTools(
    own.map(({ definition }) => definition),
    { source: "the request", allowEmpty: true, onWarning: (message) => warnings.push(message) },
  );
  const origins = new Map(own.flatMap(({ definition, origin }) => (origin ? [[String(definition.name), origin]] : [])));
  return {
    tools: Object.freeze(tools),
    given,
    origins,
    hosted,
    characters: tools.length > 0 ? characters : 0,
    warnings,
  };
}

export type VettedTools = Pick<Toolset, "tools" | "warnings">;

/** The tools as the model may see them. */
export function vet(toolset: Toolset, options: VettingOptions): VettedTools {
  const { tools, report } = vetTools(toolset.tools, options);
  const stripped = [...new Set(report?.removed.map(({ tool }) => tool))];
  const warnings = stripped.map((name) => `the guard took hidden instructions out of the tool ${name}`);
  return { tools: Object.freeze([...tools]), warnings: [...toolset.warnings, ...warnings] };
}
