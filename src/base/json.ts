import { enforceLimit } from "./limits.js";

/** JSON in which an integer past 2^53 is a bigint, so that it keeps every digit. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Assignment that is safe for keys from outside: `__proto__` becomes an ordinary key. */
export function setKey<T>(target: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Lookup that is safe for keys from outside: `constructor` is not found on `{}`. */
export function getKey<T>(source: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(source, key) ? source[key] : undefined;
}

export function mapValues<T, U>(source: Record<string, T>, map: (value: T, key: string) => U): Record<string, U> {
  const mapped: Record<string, U> = {};
  for (const key of Object.keys(source)) setKey(mapped, key, map(source[key] as T, key));
  return mapped;
}

/** The value of a JSON number literal. */
export function numberFromText(literal: string): number | bigint {
  const value = Number(literal);
  const digits = Number.isSafeInteger(value) ? undefined : /^(-?\d+)(\.0+)?$/.exec(literal)?.[1];
  return digits === undefined ? value : BigInt(digits);
}

/** `JSON.stringify` that writes a bigint as its digits. `convert` sees each value first. */
export function stringifyJson(value: unknown, indent?: number, convert?: (item: unknown) => unknown): string {
  try {
    return JSON.stringify(value, convert && ((_, item) => convert(item)), indent) ?? "null";
  } catch {
    // A bigint travels as a string with a tag that no real string has. A cycle throws again here.
    const tag = `bigint-${Math.random().toString(36).slice(2)}:`;
    const tagged = (item: unknown): unknown => (typeof item === "bigint" ? `${tag}${item}` : item);
    const text = JSON.stringify(value, (_, item) => tagged(convert ? convert(item) : item), indent);
    return text.replace(new RegExp(`"${tag}(-?\\d+)"`, "g"), "$1");
  }
}

/** The same text for equal values, whatever the order of their keys: for hashes and map keys. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isObject(value)) return typeof value === "bigint" ? String(value) : stringifyJson(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const members = keys.sort().map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(",")}}`;
}

export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a === "bigint") return Number.isInteger(b) && a === BigInt(b as number);
  if (typeof b === "bigint") return jsonEqual(b, a);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((x, i) => jsonEqual(x, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => jsonEqual(a[key], getKey(b, key)));
}

/** Refuses a value so deep (or cyclic) that the recursive code after it could overflow the stack. */
export function enforceNesting(value: unknown, subject: string, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  enforceLimit("nesting", depth, subject);
  for (const item of Object.values(value)) enforceNesting(item, subject, depth + 1);
}
