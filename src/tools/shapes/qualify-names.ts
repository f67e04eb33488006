import type { Tool } from "../tool.js";

/** A group's name as it stands before `__`. The gateway must spell it the same, as it shares lock files with `guard`. */
export function groupPrefix(group: string): string {
  return group.replace(/[^\p{L}\p{N}_-]+/gu, "_");
}

/** Renames a tool to `group__name` where another group (a server, a namespace) has a tool of the same name. */
export function qualifySharedNames(tools: readonly Tool[], groupOf: (index: number) => string | undefined): Tool[] {
  const firstGroup = new Map<string, string | undefined>();
  const shared = new Set<string>();
  for (const [index, { name }] of tools.entries()) {
    if (!firstGroup.has(name)) firstGroup.set(name, groupOf(index));
    else if (firstGroup.get(name) !== groupOf(index)) shared.add(name);
  }
  return tools.map((tool, index) => {
    const group = shared.has(tool.name) ? groupOf(index) : undefined;
    return group === undefined ? tool : { ...tool, name: `${groupPrefix(group)}__${tool.name}` };
  });
}
