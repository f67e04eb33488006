import {
  canonicalJson,
  checkFormatVersion,
  getKey,
  groupBy,
  HaftError,
  isObject,
  type Json,
  type JsonObject,
  jsonEqual,
  plural,
  printable,
  sha256,
} from "../base/index.js";
import type { Tool } from "../tools/index.js";
import { instructionsOwner, originOf, type ServerInstructions } from "./origin.js";
import type { Finding } from "./scan.js";

const FORMAT_VERSION = 1;

/** A tool, or a server's instructions, as a model would be shown it. */
type Definition = { name: string; server?: string; definition: JsonObject };

type Pin = Definition & {
  /** The file that it was read from, so that locking that file again forgets the tools that it has lost. */
  source?: string;
  sha256: string;
};

export type Acceptance = { tool: string; field: string; rule_id: string; text: string; reason: string };

/** The content of `haft.lock`. */
export type ToolLock = { format_version: number; tools: Pin[]; accepted: Acceptance[] };

export type LockChange = {
  tool: string;
  server: string | null;
  status: "new" | "changed" | "removed";
  /** A side is absent where the value was added or taken away. */
  differences: { path: string; before?: Json; after?: Json }[];
};

export interface LockOptions {
  servers?: readonly ServerInstructions[] | undefined;
  /** A name for where the tools were read from. */
  source?: string | undefined;
}

export const EMPTY_LOCK: ToolLock = { format_version: FORMAT_VERSION, tools: [], accepted: [] };

/** `lock` with these tools pinned as they are now. The pins of other sources stay, and with `keepsOthers` all do. */
export async function pinTools(
  tools: readonly Tool[],
  lock = EMPTY_LOCK,
  options: LockOptions & { keepsOthers?: boolean } = {},
): Promise<ToolLock> {
  const { source, keepsOthers } = options;
  const others = lock.tools.filter((pin) => keepsOthers || source === undefined || pin.source !== source);
  const pins = new Map(others.map((pin) => [pinKey(pin), pin]));
  for (const { definition, ...identity } of definitions(tools, options)) {
    const pin = { ...identity, ...(source !== undefined && { source }), sha256: await hash(definition), definition };
    pins.set(pinKey(pin), pin);
  }
  return { ...lock, tools: [...pins].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, pin]) => pin) };
}

/** How tools differ from their pins. It compares whole definitions, so it needs no hashing and can be synchronous. */
export function compareWithLock(tools: readonly Tool[], lock: ToolLock, options: LockOptions = {}): LockChange[] {
  const byName = groupBy(lock.tools, (pin) => pin.name);
  const met = new Set<Pin>();
  const changes = definitions(tools, options).flatMap(({ name, server, definition }): LockChange[] => {
    const pins = closestPins(byName.get(name) ?? [], server, options.source);
    const pin = pins.find((candidate) => jsonEqual(candidate.definition, definition)) ?? pins[0];
    if (pin) met.add(pin);
    if (pin && jsonEqual(pin.definition, definition)) return [];
    const found = differences(pin?.definition ?? {}, definition, "");
    return [{ tool: name, server: server ?? null, status: pin ? "changed" : "new", differences: found }];
  });
  const removed = lock.tools
    .filter((pin) => options.source !== undefined && pin.source === options.source && !met.has(pin))
    .map(
      ({ name, server }): LockChange => ({ tool: name, server: server ?? null, status: "removed", differences: [] }),
    );
  return [...changes, ...removed];
}

/**
 * Of the pins under one name, those that a tool is held to: its own source's, and failing that any source's, so that it
 * keeps its pin when it is read from a file one day and from its server the next.
 */
function closestPins(named: readonly Pin[], server: string | undefined, source: string | undefined): Pin[] {
  const ofServer = named.filter((pin) => pin.server === server);
  const possible = ofServer.length > 0 ? ofServer : named.filter((pin) => pin.server === undefined || !server);
  const ofSource = possible.filter((pin) => source !== undefined && pin.source === source);
  return ofSource.length > 0 ? ofSource : possible;
}

/** Throws `tool_changed` if a pinned tool is not as it was. A tool with no pin passes. */
export function enforceLock(tools: readonly Tool[], lock: ToolLock): void {
  const changes = compareWithLock(tools, lock).filter(({ status }) => status === "changed");
  const [first] = changes;
  if (!first) return;
  const more =
    changes.length > 1 ? `, as ${changes.length > 2 ? "have" : "has"} ${plural(changes.length - 1, "other")}` : "";
  const message = `tool ${JSON.stringify(first.tool)} has changed since it was pinned (${first.differences[0]?.path})${more}`;
  throw new HaftError("tool_changed", printable(message), {
    hint: "Review the change with `haft guard TOOLS --check`, and pin it with --lock if you trust it.",
    details: { changes },
  });
}

/** `lock`, accepting these findings for as long as their text stays the same. */
export function acceptFindings(lock: ToolLock, findings: readonly Finding[], reason: string): ToolLock {
  const added = findings.map(({ tool, field, rule_id, text }) => ({ tool, field, rule_id, text, reason }));
  const entries = new Map([...lock.accepted, ...added].map((entry) => [acceptanceKey(entry), entry]));
  return { ...lock, accepted: [...entries.values()] };
}

export function acceptanceKey({ tool, field, rule_id, text }: Omit<Acceptance, "reason">): string {
  return JSON.stringify([tool, field, rule_id, text]);
}

/** Checks the parsed content of a lock file, hashes included. `source` names it in errors. */
export async function readLock(value: Json, source = "the lock"): Promise<ToolLock> {
  const damaged = (problem: string): HaftError =>
    new HaftError("invalid_input", `${source} ${problem}`, {
      hint: "Correct it, or delete it and run `haft guard TOOLS --lock`.",
    });
  if (!isObject(value)) throw damaged("is not a lock file");
  const version = checkFormatVersion(value.format_version, FORMAT_VERSION, source);
  const { tools, accepted = [] } = value;
  if (!Array.isArray(tools) || !Array.isArray(accepted)) throw damaged("needs lists under `tools` and `accepted`");
  for (const [index, pin] of tools.entries()) {
    if (!isObject(pin) || typeof pin.name !== "string" || !isObject(pin.definition)) {
      throw damaged(`has no name or no definition in pin ${index + 1}`);
    }
    if (pin.sha256 !== (await hash(pin.definition))) {
      throw damaged(`has a pin for ${JSON.stringify(pin.name)} that does not match its hash`);
    }
  }
  for (const [index, entry] of accepted.entries()) {
    const missing = ["tool", "field", "rule_id", "text", "reason"].find(
      (key) => !isObject(entry) || typeof entry[key] !== "string" || entry[key] === "",
    );
    if (missing) throw damaged(`has no \`${missing}\` in accepted finding ${index + 1}`);
  }
  return { format_version: version, tools: tools as Pin[], accepted: accepted as Acceptance[] };
}

function definitions(tools: readonly Tool[], { servers = [] }: LockOptions): Definition[] {
  const ofTools = tools.map((tool): Definition => {
    const { title, description, inputSchema, outputSchema, annotations } = tool;
    const shown = { title, description, inputSchema, outputSchema, annotations };
    const entries = [...Object.entries(shown), ["examples", tool.extras?.anthropic?.input_examples] as const];
    const definition = Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
    return { ...originOf(tool), definition };
  });
  const ofServers = servers.flatMap(({ name, instructions }) => {
    return instructions ? [{ name: instructionsOwner(name), server: name, definition: { instructions } }] : [];
  });
  return [...ofTools, ...ofServers];
}

function pinKey({ name, server, source }: Pin): string {
  return JSON.stringify([server ?? "", name, source ?? ""]);
}

function hash(definition: JsonObject): Promise<string> {
  return sha256(canonicalJson(definition));
}

function differences(before: Json | undefined, after: Json | undefined, path: string): LockChange["differences"] {
  if (isObject(before) && isObject(after)) {
    return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
      return differences(getKey(before, key), getKey(after, key), path === "" ? key : `${path}.${key}`);
    });
  }
  if (jsonEqual(before, after)) return [];
  return [{ path, ...(before !== undefined && { before }), ...(after !== undefined && { after }) }];
}
