import { escapeRegExp } from "../../base/index.js";
import { groupPrefix } from "../../tools/index.js";
import type { Upstream } from "./upstream.js";

type Prefixed = Pick<Upstream, "prefix">;

/** A tool or a prompt, under its server's own name for it. */
export interface Owned<Server = Upstream> {
  upstream: Server;
  ownName: string;
}

/** A prefix for each server. Names such as "a b" and "a_b" would otherwise share one. */
export function serverPrefixes(names: readonly string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => claim(groupPrefix(name), taken));
}

export function qualifiedName({ upstream, ownName }: Owned<Prefixed>): string {
  return `${upstream.prefix}__${ownName}`;
}

/** Whether a name starts like another server's qualified ones, and so could be taken for one of them. */
function posesAsOther({ upstream, ownName }: Owned<Prefixed>, upstreams: readonly Prefixed[]): boolean {
  return (
    ownName.includes("__") && upstreams.some((other) => other !== upstream && ownName.startsWith(`${other.prefix}__`))
  );
}

/** Each item under the name that a client sees: its own, or `server__name` where that alone is not clear. */
export function showNames<Item extends Owned>(
  items: readonly Item[],
  upstreams: readonly Upstream[],
  reserved: readonly string[] = [],
): Map<string, Item> {
  const counts = new Map(reserved.map((name) => [name, 1]));
  for (const { ownName } of items) counts.set(ownName, (counts.get(ownName) ?? 0) + 1);
  const taken = new Set(reserved);
  const isClear = (item: Item): boolean => counts.get(item.ownName) === 1 && !posesAsOther(item, upstreams);
  return new Map(items.map((item) => [claim(isClear(item) ? item.ownName : qualifiedName(item), taken), item]));
}

function claim(name: string, taken: Set<string>): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name}_${number}`;
  taken.add(free);
  return free;
}

/** Whether a name fits any of the patterns, in which `*` stands for any text. */
export function nameMatcher(patterns: readonly string[]): (name: string) => boolean {
  if (patterns.length === 0) return () => false;
  const expression = new RegExp(
    `^(?:${patterns.map((one) => one.split(/\*+/).map(escapeRegExp).join(".*")).join("|")})$`,
    "s",
  );
  return (name) => expression.test(name);
}

/** Whether a tool fits any of the patterns, by either of its names. No server gets under `files__*` by naming a tool so. */
export function toolMatcher(
  patterns: readonly string[],
  upstreams: readonly Prefixed[],
): (tool: Owned<Prefixed>) => boolean {
  const fits = nameMatcher(patterns);
  return (tool) => fits(qualifiedName(tool)) || (fits(tool.ownName) && !posesAsOther(tool, upstreams));
}
