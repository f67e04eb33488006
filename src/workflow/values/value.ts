import { isObject, type Json, type JsonObject, setKey } from "../../base/index.js";

/**
 * A value as workflows see it. Their expressions and placeholders have Python's meaning, in which `1` and `1.0`
 * read differently and keys keep their order. So an integer is a bigint, a number is a float, and an object is a Map.
 */
export type Value = null | boolean | bigint | number | string | Value[] | Tuple | ValueSet | Dict;
export type Dict = Map<Value, Value>;

export class Tuple {
  constructor(readonly items: Value[]) {}
}

export class ValueSet {
  readonly items: Value[];

  constructor(given: Value[]) {
    this.items = given.filter((item, at) => given.findIndex((other) => equals(item, other)) === at);
    // Python walks a set of small integers in their order.
    if (this.items.every((item) => typeof item === "bigint")) this.items.sort((a, b) => Number(a) - Number(b));
  }
}

export function isDict(value: Value | undefined): value is Dict {
  return value instanceof Map;
}

export function isNumeric(value: Value | undefined): value is boolean | bigint | number {
  return typeof value === "bigint" || typeof value === "number" || typeof value === "boolean";
}

/** A number or integer. True counts as 1. */
export function numeric(value: boolean | bigint | number): bigint | number {
  return typeof value === "boolean" ? BigInt(value) : value;
}

/** The elements of a list, tuple or set. */
export function itemsOf(value: Value | undefined): Value[] | undefined {
  if (Array.isArray(value)) return value;
  return value instanceof Tuple || value instanceof ValueSet ? value.items : undefined;
}

/** What a value is, in words for a message. */
export function kindOf(value: Value): string {
  if (value === null) return "null";
  if (typeof value === "string") return "text";
  if (typeof value === "boolean") return "a boolean";
  if (isNumeric(value)) return "a number";
  if (isDict(value)) return "an object";
  return Array.isArray(value) ? "a list" : value instanceof Tuple ? "a tuple" : "a set";
}

export function isTruthy(value: Value): boolean {
  if (isDict(value)) return value.size > 0;
  const items = itemsOf(value);
  return items ? items.length > 0 : Boolean(value) || Number.isNaN(value);
}

export function equals(a: Value, b: Value | undefined): boolean {
  if (a === b) return true;
  if (b === undefined) return false;
  if (isNumeric(a) && isNumeric(b)) return numeric(a) <= numeric(b) && numeric(a) >= numeric(b);
  if (isDict(a) && isDict(b)) return a.size === b.size && [...a].every(([key, item]) => equals(item, lookUp(b, key)));
  const [left, right] = [itemsOf(a), itemsOf(b)];
  if (!left || !right || left.length !== right.length || kindOf(a) !== kindOf(b)) return false;
  if (a instanceof ValueSet) return left.every((item) => right.some((other) => equals(item, other)));
  return left.every((item, at) => equals(item, right[at]));
}

export function lookUp(dict: Dict, key: Value): Value | undefined {
  if (typeof key === "string" || dict.has(key)) return dict.get(key);
  return [...dict].find(([other]) => equals(key, other))?.[1];
}

export function fromJson(json: Json): Value {
  if (Array.isArray(json)) return json.map(fromJson);
  if (isObject(json)) return new Map(Object.entries(json).map(([key, item]) => [key, fromJson(item)]));
  return Number.isSafeInteger(json) ? BigInt(json as number) : json;
}

export function toJson(value: Value): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== "object" || value === null) return value;
  if (!isDict(value)) return (itemsOf(value) ?? []).map(toJson);
  const object: JsonObject = {};
  for (const [key, item] of value) setKey(object, String(key), toJson(item));
  return object;
}

/** Orders text by code point, where `<` orders it by UTF-16 unit. */
export function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
