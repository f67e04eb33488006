import { append, canonicalJson, getKey, type Json, stringifyJson } from "../../base/index.js";
import type { TraceCall } from "../../traces/index.js";
import type { GoldCall } from "../gold.js";
import { type Expected, holdsMatcher, matches } from "../matchers.js";
import { numbering } from "./numbering.js";

/** A call reduced to numbers. Two calls have as many matching arguments as they have features in common. */
export interface Item {
  /** Its place in its list. */
  index: number;
  tool: string;
  features: number[];
  keyCount: number;
  /** The same for calls with the same tool, features and number of arguments. */
  signature: number;
  /** False for an expected call that accepts any arguments. */
  checked: boolean;
  failed: boolean;
}

/** Numbers each (argument, expected value), and finds which of them a call has. */
class Features {
  /** By argument, then by value. Lists and objects are kept apart, under their canonical text. */
  readonly #scalars = new Map<string, Map<Json, number>>();
  readonly #containers = new Map<string, Map<Json, number>>();
  readonly #matcherIds = new Map<string, number>();
  readonly #matchers = new Map<string, { id: number; key: string; expected: Expected }[]>();
  #count = 0;

  constructor(readonly strict: boolean) {}

  #define(tool: string, key: string, expected: Expected): number {
    if (!holdsMatcher(expected)) {
      const literals = typeof expected === "object" ? this.#containers : this.#scalars;
      if (!literals.has(key)) literals.set(key, new Map());
      const values = literals.get(key) as Map<Json, number>;
      const value = this.#comparable(expected as Json);
      const known = values.get(value);
      if (known === undefined) values.set(value, this.#count);
      return known ?? this.#count++;
    }
    const name = stringifyJson([tool, key, expected]);
    if (!this.#matcherIds.has(name)) {
      append(this.#matchers, tool, { id: this.#count, key, expected });
      this.#matcherIds.set(name, this.#count++);
    }
    return this.#matcherIds.get(name) as number;
  }

  ofExpected({ tool, args }: GoldCall): number[] {
    return Object.keys(args ?? {}).map((key) => this.#define(tool, key, args?.[key] ?? null));
  }

  ofMade({ tool, args }: TraceCall, keys: readonly string[]): number[] {
    const ids = keys.map((key) => {
      const value = args[key] as Json;
      return (typeof value === "object" ? this.#containers : this.#scalars).get(key)?.get(this.#comparable(value));
    });
    this.#matchers.get(tool)?.forEach(({ id, key, expected }) => {
      if (matches(expected, getKey(args, key))) ids.push(id);
    });
    return ids.includes(undefined) ? ids.filter((id) => id !== undefined) : (ids as number[]);
  }

  /** A map key that is the same for values that match. */
  #comparable(value: Json): Json {
    if (typeof value === "string") return this.strict ? value : value.trim();
    if (typeof value === "object") return canonicalJson(value);
    return Number.isInteger(value) && !Number.isSafeInteger(value) ? BigInt(value) : value;
  }
}

export function toItems(
  gold: readonly GoldCall[],
  trace: readonly TraceCall[],
  strict: boolean,
): { goldItems: Item[]; traceItems: Item[] } {
  const known = new Features(strict);
  const goldItems = gold.map((call, index): Item => {
    const features = known.ofExpected(call);
    const checked = call.args !== null;
    return { index, tool: call.tool, features, keyCount: features.length, signature: 0, checked, failed: false };
  });
  const traceItems = trace.map((call, index): Item => {
    const keys = Object.keys(call.args);
    const features = known.ofMade(call, keys);
    const failed = call.error !== undefined;
    return { index, tool: call.tool, features, keyCount: keys.length, signature: 0, checked: true, failed };
  });
  sign(goldItems.concat(traceItems));
  return { goldItems, traceItems };
}

/** Gives each item the place of the first item like it. A hash finds that item faster than a text key would. */
function sign(items: readonly Item[]): void {
  const toolNumber = numbering<string>();
  const slots = new Int32Array(2 * items.length).fill(-1);
  items.forEach((item, place) => {
    let slot = item.features.reduce(mixIn, mixIn(item.keyCount, -2 - toolNumber(item.tool))) % slots.length;
    while (slots[slot] !== -1 && !isAlike(items[slots[slot] as number] as Item, item)) slot = (slot + 1) % slots.length;
    if (slots[slot] === -1) slots[slot] = place;
    item.signature = slots[slot] as number;
  });
}

function isAlike(a: Item, b: Item): boolean {
  const sameShape = a.tool === b.tool && a.checked === b.checked && a.keyCount === b.keyCount;
  return sameShape && a.features.length === b.features.length && a.features.every((id) => b.features.includes(id));
}

/** A sum, so that the order of the features does not count. */
function mixIn(hash: number, feature: number): number {
  const bits = Math.imul(feature + 1, 0x9e3779b1);
  return (hash + Math.imul(bits ^ (bits >>> 15), 0x85ebca6b)) & 0x1fffffff;
}
