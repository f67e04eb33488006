import { enforceLimit, truncate } from "../../base/index.js";
import { repr } from "../values/python-text.js";
import {
  compareText,
  equals,
  isDict,
  isNumeric,
  itemsOf,
  kindOf,
  lookUp,
  numeric,
  Tuple,
  type Value,
  ValueSet,
} from "../values/value.js";
import { valueError } from "./errors.js";
import { percentFormat } from "./percent-format.js";

export type Arithmetic = "+" | "-" | "*" | "/" | "//" | "%";
export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not in" | "is" | "is not";

type Sequence = string | Value[] | Tuple;

const isSequence = (value: Value): value is Sequence =>
  typeof value === "string" || Array.isArray(value) || value instanceof Tuple;
const elementsOf = (sequence: Sequence): Value[] => itemsOf(sequence) ?? [...(sequence as string)];
const isWhole = (value: Value | undefined): value is bigint | boolean =>
  typeof value === "bigint" || typeof value === "boolean";

function like(model: Sequence, elements: Value[]): Sequence {
  return typeof model === "string" ? elements.join("") : Array.isArray(model) ? elements : new Tuple(elements);
}

export function calculate(operator: Arithmetic, a: Value, b: Value): Value {
  if (isNumeric(a) && isNumeric(b)) return calculateNumbers(operator, numeric(a), numeric(b));
  if (operator === "%" && typeof a === "string") return percentFormat(a, b);
  if (operator === "+" && typeof a === "string" && typeof b === "string") return a + b;
  if (operator === "+" && isSequence(a) && isSequence(b) && kindOf(a) === kindOf(b))
    return like(a, elementsOf(a).concat(elementsOf(b)));
  if (operator === "*" && isSequence(a) && isWhole(b)) return repeat(a, Number(b));
  if (operator === "*" && isSequence(b) && isWhole(a)) return repeat(b, Number(a));
  if (operator === "-" && a instanceof ValueSet && b instanceof ValueSet)
    return new ValueSet(a.items.filter((item) => !contains(b, item)));
  throw valueError(
    `${operator} cannot take ${kindOf(a)} and ${kindOf(b)}`,
    "Convert one with int(), float() or str().",
  );
}

function calculateNumbers(operator: Arithmetic, a: bigint | number, b: bigint | number): Value {
  if (/[/%]/.test(operator) && Number(b) === 0) throw valueError("division by zero");
  if (operator === "/") return Number(a) / Number(b);
  if (typeof a === "bigint" && typeof b === "bigint") {
    if (operator === "+" || operator === "-" || operator === "*")
      return { "+": a + b, "-": a - b, "*": a * b }[operator];
    const remainder = ((a % b) + b) % b;
    return operator === "%" ? remainder : (a - remainder) / b;
  }
  const [x, y] = [Number(a), Number(b)];
  const remainder = x % y === 0 ? 0 * y : x % y < 0 !== y < 0 ? (x % y) + y : x % y;
  return { "+": x + y, "-": x - y, "*": x * y, "%": remainder, "//": Math.round((x - remainder) / y) + 0 }[operator];
}

function repeat(sequence: Sequence, times: number): Value {
  const elements = elementsOf(sequence);
  const length = elements.length * Math.max(0, times);
  enforceLimit("replyBytes", length, "what * would make");
  return like(
    sequence,
    Array.from({ length }, (_, at) => elements[at % elements.length] ?? null),
  );
}

export function compare(operator: Comparison, a: Value, b: Value): boolean {
  if (operator === "==" || operator === "!=") return equals(a, b) === (operator === "==");
  if (operator === "is" || operator === "is not") return (a === b) === (operator === "is");
  if (operator === "in" || operator === "not in") return contains(b, a) === (operator === "in");
  if (a instanceof ValueSet && b instanceof ValueSet) {
    const [small, large] = operator.startsWith("<") ? [a, b] : [b, a];
    return small.items.every((item) => contains(large, item)) && (operator.endsWith("=") || !equals(a, b));
  }
  const sign = order(a, b);
  return { "<": sign < 0, "<=": sign <= 0, ">": sign > 0, ">=": sign >= 0 }[operator];
}

function order(a: Value, b: Value): number {
  if (isNumeric(a) && isNumeric(b)) return a < b ? -1 : a > b ? 1 : equals(a, b) ? 0 : Number.NaN;
  if (typeof a === "string" && typeof b === "string") return compareText(a, b);
  if (!isSequence(a) || !isSequence(b) || kindOf(a) !== kindOf(b))
    throw valueError(
      `${kindOf(a)} cannot be ordered against ${kindOf(b)}`,
      "Convert one with int(), float() or str().",
    );
  const [left, right] = [elementsOf(a), elementsOf(b)];
  const at = left.findIndex((item, index) => index < right.length && !equals(item, right[index]));
  return at < 0 ? left.length - right.length : order(left[at] ?? null, right[at] ?? null);
}

export function contains(container: Value, wanted: Value): boolean {
  if (typeof container === "string" && typeof wanted === "string") return container.includes(wanted);
  if (isDict(container)) return lookUp(container, wanted) !== undefined;
  const items = itemsOf(container);
  if (!items) throw valueError(`${kindOf(wanted)} cannot be looked for in ${kindOf(container)}`);
  return items.some((item) => equals(item, wanted));
}

export function index(container: Value, key: Value): Value {
  let found: Value | undefined;
  if (isDict(container)) found = lookUp(container, key);
  else if (isSequence(container) && isWhole(key)) found = elementsOf(container).at(Number(key));
  if (found !== undefined) return found;
  const keys = isDict(container) ? truncate([...container.keys()].map(repr).join(", "), 200) : "";
  throw valueError(`${kindOf(container)} has nothing at [${repr(key)}]`, keys ? `Its keys are: ${keys}.` : undefined);
}

export function slice(container: Value, bounds: Value[]): Value {
  if (!isSequence(container)) throw valueError(`${kindOf(container)} cannot be sliced`);
  if (!bounds.every((bound) => bound === null || isWhole(bound))) throw valueError("a slice takes whole numbers");
  const [start, stop, step = 1] = bounds.map((bound) => (bound === null ? undefined : Number(bound)));
  if (step === 0) throw valueError("a slice's step is zero");
  const elements = elementsOf(container);
  const [low, high] = step > 0 ? [0, elements.length] : [-1, elements.length - 1];
  const place = (bound: number | undefined, absent: number): number =>
    bound === undefined ? absent : Math.min(high, Math.max(low, bound < 0 ? bound + elements.length : bound));
  const end = place(stop, step > 0 ? high : low);
  const taken: Value[] = [];
  for (let at = place(start, step > 0 ? low : high); step > 0 ? at < end : at > end; at += step)
    taken.push(elements[at] ?? null);
  return like(container, taken);
}
