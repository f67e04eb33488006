import { canonicalJson, plural, unknownIdError } from "../../base/index.js";
import { checkUniqueNames } from "../check-tools.js";
import type { Tool } from "../tool.js";
import { type Entry, findEntries } from "./find-entries.js";
import { qualifySharedNames } from "./qualify-names.js";
import { entryShape, readDefinition } from "./read-definition.js";
import { invalidTools, SOURCE_SHAPES, type SourceShape, type Warn } from "./shape.js";

export interface ReadToolsOptions {
  /** The shape to assume where a definition does not show its own. The default is `auto`. */
  from?: SourceShape | "auto";
  /** Told of whatever was skipped or could not be read faithfully. */
  onWarning?: (message: string) => void;
  /** How messages name the input, such as a file's path. */
  source?: string;
  /** Returns an empty list where there are no tools, in place of an error. */
  allowEmpty?: boolean;
}

/** Tools from any vendor's definitions, in any of their wrappers. Each entry's shape is detected by itself. */
export function readTools(input: unknown, options: ReadToolsOptions = {}): Tool[] {
  const { source = "the tool list", onWarning: warn = () => {} } = options;
  const from = options.from === "auto" ? undefined : options.from;
  if (from !== undefined && !SOURCE_SHAPES.includes(from)) throw unknownIdError("shape", from, SOURCE_SHAPES);

  const entries = findEntries(input, source, warn);
  if (entries.length === 0 && !options.allowEmpty) {
    throw invalidTools(`${source} has no tools`, "Add at least one function with a name.");
  }
  let tools = entries.map((entry, index) => readDefinition(entry, { source, position: index + 1, from, warn }));
  if (entries.some(({ namespace }) => namespace !== undefined)) {
    tools = qualifySharedNames(tools, (index) => entries[index]?.namespace);
  }
  if (spansRequests(entries)) tools = pool(tools, source, warn);
  checkUniqueNames(tools, source);
  return tools;
}

/** The shape of the first definition in `input` that shows one. */
export function detectShape(input: unknown): SourceShape | undefined {
  return findEntries(input, "the tool list", () => {})
    .map(entryShape)
    .find((shape) => shape !== undefined);
}

function spansRequests(entries: readonly Entry[]): boolean {
  return entries.every(({ request }) => request) && entries[0]?.request !== entries.at(-1)?.request;
}

/** The tools of a data set's many requests: a repeat counts once, and another tool of the same name is numbered. */
function pool(tools: readonly Tool[], source: string, warn: Warn): Tool[] {
  const distinct = [...new Map(tools.map((tool) => [canonicalJson(tool), tool])).values()];
  const taken = new Set(distinct.map(({ name }) => name));
  const lastNumber = new Map<string, number>();
  const renamed: string[] = [];
  const pooled = distinct.map((tool) => {
    let number = (lastNumber.get(tool.name) ?? 0) + 1;
    while (number > 1 && taken.has(`${tool.name}_${number}`)) number++;
    lastNumber.set(tool.name, number);
    if (number === 1) return tool;
    renamed.push(`${tool.name}_${number}`);
    return { ...tool, name: `${tool.name}_${number}` };
  });
  if (renamed.length > 0) {
    const count = plural(renamed.length, "tool");
    warn(`${source}: its requests give one name to different tools, so ${count} got a number, as in ${renamed[0]}`);
  }
  return pooled;
}
