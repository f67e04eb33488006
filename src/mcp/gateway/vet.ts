import { isObject, type JsonObject, plural, truncate } from "../../base/index.js";
import {
  applyGuard,
  atLeast,
  compareWithLock,
  type GuardResult,
  instructionsOwner,
  type Strictness,
  stripFloor,
  type ToolLock,
} from "../../guard/index.js";
import { readServerTools } from "../../sources/node.js";
import type { Tool } from "../../tools/index.js";
import { groupPrefix } from "../../tools/index.js";
import type { Upstream } from "./upstream.js";

export interface VetOptions {
  strictness: Strictness | undefined;
  lock: ToolLock | undefined;
  source: string | undefined;
  warn(message: string): void;
}

export interface Vetted {
  /** Cleaned, under the server's own names. */
  tools: Tool[];
  instructions: string | undefined;
  /** Why each of the others is held back, to follow its name in a sentence. */
  held: Map<string, string>;
}

const HELD = {
  new: "is new since the tools were pinned",
  changed: "has changed since it was pinned",
  flagged: "holds flagged text that cannot be removed",
};

/** What a model may be shown of a server's listing. */
export function vetListing({ name: server, listing }: Upstream, options: VetOptions): Vetted {
  const { lock, source, warn } = options;
  const given = readServerTools(server, listing?.tools ?? [], { execute: true, onWarning: warn });
  const servers = [{ name: server, instructions: listing?.instructions }];
  const held = new Map<string, string>();
  for (const { tool, status } of lock ? compareWithLock(given, lock, { servers, source }) : []) {
    if (status !== "removed") held.set(tool, HELD[status]);
  }
  const { tools, servers: cleaned, unfit } = clean(server, given, servers, options);
  for (const name of unfit) held.set(name, HELD.flagged);
  for (const reason of new Set(held.values())) {
    const names = [...held.keys()].filter((name) => held.get(name) === reason);
    const advice =
      reason === HELD.flagged
        ? "Review with `haft guard CONFIG --trust-code`, and accept with --accept."
        : "Review with `haft mcp accept --config CONFIG`.";
    warn(`MCP server "${server}": held back, as each ${reason}: ${truncate(names.join(", "), 200)}. ${advice}`);
  }
  const distinct = new Map(tools.filter(({ name }) => !held.has(name)).map((tool) => [tool.name, tool]));
  const instructions = held.delete(instructionsOwner(server)) ? undefined : cleaned[0]?.instructions;
  return { tools: [...distinct.values()], instructions, held };
}

/** Prompts or resources with their prose cleaned. The guard reads each as a tool, whose fields are its arguments. */
export function vetOffers(server: string, offers: readonly JsonObject[], options: VetOptions): JsonObject[] {
  const argumentsOf = (offer: JsonObject): JsonObject[] => [offer.arguments].flat().filter(isObject);
  const asTools = offers.map((offer): Tool => {
    const properties = Object.fromEntries(argumentsOf(offer).map((one) => [one.name, proseOf(one)]));
    return {
      name: String(offer.name),
      description: "",
      ...proseOf(offer),
      inputSchema: { type: "object", properties },
    };
  });
  const { tools, unfit } = clean(server, asTools, [], options);
  return offers.flatMap((offer, index) => {
    const tool = tools[index] as Tool;
    if (unfit.has(tool.name)) return [];
    if (tool === asTools[index]) return [offer];
    const properties = tool.inputSchema.properties as Record<string, JsonObject>;
    const cleanedArguments = argumentsOf(offer).map((one) => ({ ...one, ...properties[String(one.name)] }));
    return [{ ...offer, ...proseOf(tool), ...(offer.arguments && { arguments: cleanedArguments }) }];
  });
}

function proseOf({ title, description }: { title?: unknown; description?: unknown }): JsonObject {
  return { ...(typeof title === "string" && { title }), ...(typeof description === "string" && { description }) };
}

function clean(server: string, tools: readonly Tool[], servers: GuardResult["servers"], options: VetOptions) {
  const { strictness, lock, warn } = options;
  // `haft guard` knows a name that two servers share by its prefix.
  const prefix = `${groupPrefix(server)}__`;
  const accepted = lock?.accepted.flatMap((one) =>
    one.tool.startsWith(prefix) ? [one, { ...one, tool: one.tool.slice(prefix.length) }] : [one],
  );
  const stripAt = stripFloor(strictness);
  const accepting = lock && accepted && { ...lock, accepted };
  const result = applyGuard(tools, { strictness, action: "strip", stripAt, servers, lock: accepting });
  const { removed, kept } = result.facts;
  if (removed.length > 0) {
    const names = truncate([...new Set(removed.map(({ tool }) => tool))].join(", "), 200);
    warn(`MCP server "${server}": the guard removed ${plural(removed.length, "passage")} from ${names}`);
  }
  const unfit = new Set(kept.filter(({ severity }) => atLeast(severity, stripAt)).map(({ tool }) => tool));
  return { ...result, unfit };
}
