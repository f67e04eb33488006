import { truncate } from "../../base/index.js";
import type { Lookup } from "../placeholders.js";
import { lengthOf, repr, strip, toText } from "../values/python-text.js";
import { isDict, isNumeric, isTruthy, itemsOf, kindOf, numeric, type Value } from "../values/value.js";
import { valueError } from "./errors.js";
import { calculate, compare, contains } from "./operators.js";
import { fixed, roundWhole } from "./rounding.js";

interface Builtin {
  takes: [least: number, most: number];
  apply(args: Value[], results: Lookup): Value;
}

const DIGITS = String.raw`\d+(?:_\d+)*`;
const FLOAT = new RegExp(String.raw`^[+-]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`, "i");

function taking(least: number, most: number, apply: (...args: Value[]) => Value): Builtin {
  return { takes: [least, most], apply: (args) => apply(...args) };
}

export const FUNCTIONS = new Map<string, Builtin>(
  Object.entries({
    len: taking(1, 1, (x) => BigInt(typeof x === "string" ? lengthOf(x) : walk(x, "len").length)),
    abs: taking(1, 1, (x) => {
      const value = number(x, "abs");
      return typeof value === "number" ? Math.abs(value) : value < 0n ? -value : value;
    }),
    min: taking(1, Number.POSITIVE_INFINITY, (...args) => extreme("<", args, "min")),
    max: taking(1, Number.POSITIVE_INFINITY, (...args) => extreme(">", args, "max")),
    sum: taking(1, 2, (x, start = 0n) => sum(walk(x, "sum"), start)),
    round: taking(1, 2, (x, digits = null) => round(number(x, "round"), digits)),
    int: taking(0, 2, (x = 0n, base = 10n) => (typeof x === "string" ? readWhole(x, Number(base)) : whole(x))),
    float: taking(0, 1, (x = 0) => (typeof x === "string" ? readFloat(x) : Number(number(x, "float")))),
    str: taking(0, 1, (x = "") => toText(x)),
    bool: taking(0, 1, (x = false) => isTruthy(x)),
    lower: taking(1, 1, (x) => toText(x).toLowerCase()),
    upper: taking(1, 1, (x) => toText(x).toUpperCase()),
    strip: taking(1, 1, (x) => strip(toText(x))),
    startswith: taking(2, 2, (x, prefix) => toText(x).startsWith(toText(prefix))),
    endswith: taking(2, 2, (x, suffix) => toText(x).endsWith(toText(suffix))),
    contains: taking(2, 2, contains),
    default: taking(2, 2, (x, fallback) => x ?? fallback),
    is_empty: taking(1, 1, (x) => !isNumeric(x) && !isTruthy(x)),
    defined: { takes: [1, 1], apply: ([path = null], results) => results.find(toText(path)) !== undefined },
  } satisfies Record<string, Builtin>),
);

function walk(value: Value, name: string): Value[] {
  const items = typeof value === "string" ? [...value] : isDict(value) ? [...value.keys()] : itemsOf(value);
  if (!items) throw valueError(`${name}() cannot take ${kindOf(value)}`);
  return items;
}

function number(value: Value, name: string): bigint | number {
  if (isNumeric(value)) return numeric(value);
  throw valueError(`${name}() cannot take ${kindOf(value)}`);
}

function extreme(beats: "<" | ">", args: Value[], name: string): Value {
  const items = args.length > 1 ? args : walk(args[0] ?? null, name);
  if (items.length === 0) throw valueError(`${name}() was given nothing to choose from`);
  return items.reduce((best, item) => (compare(beats, item, best) ? item : best));
}

/** Floats are added with Neumaier's correction, as in Python, so that ten times 0.1 is 1. */
function sum(items: Value[], start: Value): Value {
  let [total, lost] = [start, 0];
  for (const item of items) {
    const next = calculate("+", total, item);
    const [a, b] = [Number(total), Number(item)];
    if (typeof next === "number" && Number.isFinite(next))
      lost += Math.abs(a) >= Math.abs(b) ? a - next + b : b - next + a;
    total = next;
  }
  return typeof total === "number" ? total + lost : total;
}

function round(value: bigint | number, digits: Value): Value {
  if (typeof digits === "number") throw valueError("round() takes a whole number of digits");
  const decimals = digits === null ? 0 : Number(number(digits, "round"));
  if (typeof value === "bigint") return roundWhole(value, Math.max(0, -decimals));
  const rounded = Number.isFinite(value) ? Number(fixed(value, decimals)) : value;
  return digits === null ? whole(rounded) : rounded;
}

function whole(given: Value): bigint {
  const value = number(given, "int");
  if (typeof value === "bigint") return value;
  if (Number.isFinite(value)) return BigInt(Math.trunc(value));
  throw valueError(`${repr(value)} has no whole part`);
}

function readWhole(text: string, base: number): bigint {
  const bare = base === 16 ? strip(text).replace(/0x/i, "") : strip(text);
  const [, sign, written = ""] = /^([+-]?)([\da-z]+(?:_[\da-z]+)*)$/i.exec(bare) ?? [];
  const digits = [...written.replaceAll("_", "")].map((digit) => Number.parseInt(digit, base));
  if (digits.length === 0 || digits.some(Number.isNaN)) throw notANumber(text, "a whole number");
  return digits.reduce((value, digit) => value * BigInt(base) + BigInt(digit), 0n) * (sign === "-" ? -1n : 1n);
}

function readFloat(given: string): number {
  const text = strip(given);
  if (FLOAT.test(text)) return Number(text.replaceAll("_", ""));
  if (/^[+-]?(inf|infinity|nan)$/i.test(text)) return Number(text.replace(/inf.*/i, "Infinity"));
  throw notANumber(given, "a number");
}

function notANumber(text: string, wanted: string): Error {
  return valueError(
    `${repr(truncate(text, 60))} is not ${wanted}`,
    "If a model wrote it, give its step an output_schema.",
  );
}
