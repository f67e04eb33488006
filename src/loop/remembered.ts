import type { Tool } from "../tools/index.js";

const memories = new WeakMap<readonly Tool[], Map<string, unknown>>();

/** What `make` works out from the tools, done once for each `key` if the list is frozen and so cannot change. */
export function remembered<T>(tools: readonly Tool[], key: readonly unknown[], make: () => T): T {
  // A format or protocol given as a value has no text that identifies it.
  if (!Object.isFrozen(tools) || key.some((part) => typeof part === "object")) return make();
  const memory = memories.get(tools) ?? new Map<string, unknown>();
  memories.set(tools, memory);
  const name = JSON.stringify(key);
  if (!memory.has(name)) memory.set(name, make());
  return memory.get(name) as T;
}
