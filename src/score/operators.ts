import {
  getKey,
  HaftError,
  isHaftError,
  isObject,
  type Json,
  type JsonObject,
  nearest,
  setKey,
} from "../base/index.js";
import { findCredentials, maskCredentials, mayShowCredential } from "../traces/index.js";
import {
  ANY,
  approx,
  contains,
  createMatcher,
  type Expected,
  foundPattern,
  holdsMatcher,
  isMatcher,
  isType,
  matches,
  oneOf,
  regex,
  type TypeName,
} from "./matchers.js";

/** Where a value sits, for messages, and how its `$` keys are read. */
export interface Place {
  source: string;
  parent?: Place;
  step?: string | number;
  /** `literal` for recorded calls. In a forbidden `rule`, every `$` key must be an operator. */
  mode: "gold" | "rule" | "literal";
}

interface Operator {
  /** What the operator's value must be, for the message when it is not. */
  takes: string;
  options?: string[];
  build(operand: Json, written: JsonObject, read: (value: Json) => Expected): Expected | undefined;
}

const OPERATORS: Record<string, Operator> = {
  $any: { takes: "true", build: (operand) => (operand === true ? ANY : undefined) },
  $regex: {
    takes: "a pattern as a string",
    options: ["$flags"],
    build: (source, { $flags = "" }) =>
      typeof source === "string" && typeof $flags === "string" ? foundPattern(source, $flags) : undefined,
  },
  $approx: {
    takes: "a number",
    options: ["$rel", "$abs"],
    build: (target, { $rel, $abs }) => approx(target as number, { rel: $rel as number, abs: $abs as number }),
  },
  $contains: { takes: "a value", build: (item, _, read) => contains(read(item)) },
  $one_of: {
    takes: "a list of one or more values",
    build: (list, _, read) => (Array.isArray(list) && list.length > 0 ? oneOf(...list.map(read)) : undefined),
  },
  $is_type: { takes: "type names", build: (types) => isType(...([types].flat() as TypeName[])) },
  $literal: {
    takes: "a value",
    build: (value, written) => createMatcher(written, (actual) => matches(value, actual)),
  },
};

/** Short keys such as `$ref`, `$and` and `$in` are real arguments, however close to an operator they are spelt. */
const SHORTEST_MISSPELLING = 5;

export function inputError(place: Place, problem: string, hint: string): HaftError {
  const path = maskCredentials(pathOf(place));
  const message = maskCredentials(`${place.source}${path && ` at ${path}`}: ${problem}`);
  return new HaftError("invalid_input", message, { hint, details: { path } });
}

export function inside(parent: Place, step: string | number): Place {
  return { source: parent.source, mode: parent.mode, parent, step };
}

function pathOf({ parent, step }: Place): string {
  if (!parent) return "";
  const before = pathOf(parent);
  return typeof step === "number" ? `${before}[${step}]` : `${before}${before && "."}${step}`;
}

/** An expected value from a file or from code, with its operators made into matchers. */
function readExpected(value: unknown, place: Place): Expected {
  if (typeof value === "string")
    return mayShowCredential(value) && findCredentials(value).length > 0 ? secret(value) : value;
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  if (typeof value !== "object" || value === null || isMatcher(value)) return (value ?? null) as Expected;
  if (value instanceof RegExp) return regex(value);
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map((item, index) => readExpected(item, inside(place, index)));
  const operator = place.mode === "literal" ? undefined : readOperator(value as JsonObject, place);
  if (operator !== undefined) return operator;
  const fields = readFields(value, place);
  return place.mode === "rule" && holdsMatcher(fields) ? listedKeys(fields) : fields;
}

/** Whether fields can be compared just as they are. Most can, and then need no copy and no place for messages. */
export function arePlainFields(value: unknown): value is Record<string, Expected> {
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return false;
  for (const key in value) {
    const item = value[key];
    const isPlain = typeof item === "string" ? !mayShowCredential(item) : isScalar(item);
    if (!isPlain || key.startsWith("$")) return false;
  }
  return true;
}

function isScalar(value: unknown): boolean {
  return typeof value === "number" || typeof value === "boolean" || value === null;
}

export function readFields(value: object, place: Place): Record<string, Expected> {
  const fields: Record<string, Expected> = {};
  for (const key of Object.keys(value)) {
    const item: unknown = (value as JsonObject)[key];
    if (item !== undefined) setKey(fields, key, readExpected(item, inside(place, key)));
  }
  return fields;
}

/** A stored call has its credentials masked, and still matches the call that it was made from. */
function secret(text: string): Expected {
  return createMatcher(
    text,
    (value) => value === text || value === maskCredentials(text) || maskCredentials(value) === text,
  );
}

/** An extra key beside a nested operator must not let a forbidden call through. */
function listedKeys(fields: Record<string, Expected>): Expected {
  const entries = Object.entries(fields);
  return createMatcher(
    fields,
    (value) => isObject(value) && entries.every(([key, item]) => matches(item, getKey(value, key))),
  );
}

export function isOperator(value: object): boolean {
  return isMatcher(value) || Object.keys(value).some((key) => Object.hasOwn(OPERATORS, key));
}

function readOperator(written: JsonObject, place: Place): Expected | undefined {
  const keys = Object.keys(written);
  const name = keys.find((key) => Object.hasOwn(OPERATORS, key));
  const operator = name === undefined ? undefined : OPERATORS[name];
  if (name === undefined || !operator) return refuseMisspelt(keys, place);

  const { takes, options = [], build } = operator;
  const stray = keys.find((key) => key !== name && !options.includes(key));
  if (stray !== undefined) {
    const meant = nearest(stray, options);
    const hint = meant ? `Did you mean "${meant}"?` : 'Use one operator, or wrap a plain value in {"$literal": ...}.';
    throw inputError(place, `"${stray}" cannot stand beside "${name}"`, hint);
  }
  try {
    const matcher = build(written[name] ?? null, written, (value) => readExpected(value, inside(place, name)));
    if (matcher !== undefined) return matcher;
  } catch (error) {
    throw isHaftError(error) && error.code === "invalid_option" ? inputError(place, error.message, error.hint) : error;
  }
  throw inputError(place, `"${name}" has a value that it cannot use`, `Give it ${takes}.`);
}

function refuseMisspelt(keys: readonly string[], place: Place): undefined {
  const [only] = keys;
  // A rule that lost its dollar sign would never fire.
  if (place.mode === "rule" && keys.length === 1 && Object.hasOwn(OPERATORS, `$${only}`)) {
    const hint = `Did you mean "$${only}"? For a plain value, use {"$literal": ...}.`;
    throw inputError(place, `unknown operator "${only}"`, hint);
  }
  for (const key of keys) {
    if (!key.startsWith("$")) continue;
    const names = Object.keys(OPERATORS);
    const meant = key.length >= SHORTEST_MISSPELLING ? nearest(key, names) : undefined;
    if (meant === undefined && place.mode !== "rule") continue;
    const advice = meant ? `Did you mean "${meant}"?` : `The operators are ${names.join(", ")}.`;
    throw inputError(place, `unknown operator "${key}"`, `${advice} For a plain value, use {"$literal": ...}.`);
  }
  return undefined;
}
