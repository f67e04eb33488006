import { nearest, plural } from "../../base/index.js";
import type { Results } from "../results.js";
import { isNumeric, isTruthy, kindOf, numeric, Tuple, type Value, ValueSet } from "../values/value.js";
import { valueError } from "./errors.js";
import { FUNCTIONS } from "./functions.js";
import { calculate, compare, index, slice } from "./operators.js";
import type { Expression } from "./parse.js";

/** JSON's spellings, which stand unless a result has the name. */
export const JSON_CONSTANTS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export function evaluate(node: Expression, results: Results): Value {
  const part = (at: number): Value => evaluate(node.parts[at] as Expression, results);
  const parts = (): Value[] => node.parts.map((_, at) => part(at));
  switch (node.kind) {
    case "literal":
      return node.value;
    case "name":
      return valueOfName(node.name, results);
    case "call":
      return callFunction(node.name, parts(), results);
    case "list":
      return parts();
    case "tuple":
      return new Tuple(parts());
    case "set":
      return new ValueSet(parts());
    case "dict":
      return new Map(parts().flatMap((key, at, all) => (at % 2 === 0 ? [[key, all[at + 1] ?? null] as const] : [])));
    case "and":
    case "or": {
      let value = part(0);
      for (let at = 1; at < node.parts.length && isTruthy(value) === (node.kind === "and"); at++) value = part(at);
      return value;
    }
    case "not":
      return !isTruthy(part(0));
    case "choice":
      return part(isTruthy(part(0)) ? 1 : 2);
    case "index":
      return index(part(0), part(1));
    case "slice": {
      const [container = null, ...bounds] = parts();
      return slice(container, bounds);
    }
    case "sign": {
      const value = part(0);
      if (!isNumeric(value)) throw valueError(`${kindOf(value)} cannot have a sign`);
      return node.negative ? -numeric(value) : numeric(value);
    }
    case "arithmetic":
      return calculate(node.operator, part(0), part(1));
    case "comparison": {
      let right = part(0);
      return node.operators.every((operator, at) => {
        const left = right;
        right = part(at + 1);
        return compare(operator, left, right);
      });
    }
  }
}

function valueOfName(name: string, results: Results): Value {
  const found = results.named(name);
  const value = found === undefined ? JSON_CONSTANTS.get(name) : found;
  if (value !== undefined) return value;
  const meant = nearest(name, results.names());
  throw valueError(
    `there is no result named ${name}`,
    meant ? `Did you mean ${meant}?` : `Give it with --arg ${name}=VALUE, or test for it with defined('${name}').`,
  );
}

function callFunction(name: string, args: Value[], results: Results): Value {
  const builtin = FUNCTIONS.get(name);
  if (!builtin || results.named(name) !== undefined)
    throw valueError(`${name} is both a function and a result`, "Give the result another name.");
  const [least, most] = builtin.takes;
  if (args.length < least || args.length > most)
    throw valueError(`${name}() cannot take ${plural(args.length, "argument")}`);
  return builtin.apply(args, results);
}
