import * as z from "zod";
import { getKey, isObject, nearest, stringifyJson, truncate } from "../base/index.js";
import { ApiError, type FieldProblem } from "./api-error.js";

const LONGEST_ECHO = 200;
const MOST_PROBLEMS = 20;

function numberFromWords(value: unknown): unknown {
  return typeof value === "string" && /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i.test(value)
    ? Number(value)
    : value;
}

function booleanFromWords(value: unknown): unknown {
  if (typeof value !== "string" && typeof value !== "number") return value;
  if (/^(1|t|true|y|yes|on)$/i.test(String(value))) return true;
  return /^(0|f|false|n|no|off)$/i.test(String(value)) ? false : value;
}

/** Numbers and switches may be sent as text, as forms and query strings have them. */
export function numeric<Schema extends z.ZodNumber>(schema: Schema): z.ZodType<number> {
  return z.preprocess(numberFromWords, schema);
}

export function count(most?: number): z.ZodType<number> {
  return numeric(most === undefined ? z.int().min(1) : z.int().min(1).max(most));
}

export const yesNo: z.ZodType<boolean> = z.preprocess(booleanFromWords, z.boolean());

/** The value as `schema` reads it, or a 422 that lists what is wrong in the terms of FastAPI, which clients know. */
export function readFields<Fields>(schema: z.ZodType<Fields>, value: unknown, part: "body" | "query"): Fields {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, MOST_PROBLEMS).flatMap((issue) => {
    const path = issue.path as (string | number)[];
    const input = path.reduce((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], value);
    const loc = [part, ...path];
    if (issue.code !== "unrecognized_keys") return { loc, input: echo(input), ...describe(issue, input) };
    const known = path.length === 0 && schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
    return issue.keys.slice(0, MOST_PROBLEMS).map((key) => {
      const meant = nearest(key, known);
      return {
        type: "extra_forbidden",
        loc: [...loc, truncate(key, LONGEST_ECHO)],
        msg: meant ? `There is no such field. Did you mean "${meant}"?` : "There is no such field.",
        input: echo(isObject(input) ? getKey(input, key) : null),
      };
    });
  });
  throw invalid(...problems);
}

export function invalid(...problems: FieldProblem[]): ApiError {
  return new ApiError(422, "validation_error", problems);
}

function describe(issue: z.core.$ZodIssue, input: unknown): Pick<FieldProblem, "type" | "msg" | "ctx"> {
  const msg = issue.message;
  if (input === undefined) return { type: "missing", msg: "This field is required." };
  const lengths = { field_type: "List", actual_length: Array.isArray(input) ? input.length : undefined };
  switch (issue.code) {
    case "invalid_type":
      return { type: wrongType(issue.expected, input), msg };
    case "invalid_value":
      return {
        type: "literal_error",
        msg,
        ctx: { expected: issue.values.map((one) => `'${String(one)}'`).join(", ") },
      };
    case "too_small":
      if (issue.origin === "array") return { type: "too_short", msg, ctx: { ...lengths, min_length: issue.minimum } };
      if (issue.inclusive) return { type: "greater_than_equal", msg, ctx: { ge: issue.minimum } };
      return { type: "greater_than", msg, ctx: { gt: issue.minimum } };
    case "too_big":
      if (issue.origin === "array") return { type: "too_long", msg, ctx: { ...lengths, max_length: issue.maximum } };
      return { type: "less_than_equal", msg, ctx: { le: issue.maximum } };
    default:
      return { type: "value_error", msg };
  }
}

function wrongType(expected: string, input: unknown): string {
  if (expected === "int") return "int_from_float";
  const scalar = { boolean: "bool", number: "int" }[expected];
  if (scalar) return `${scalar}_${typeof input === "string" ? "parsing" : "type"}`;
  return { array: "list_type", object: "model_attributes_type", record: "dict_type" }[expected] ?? `${expected}_type`;
}

/** An error must not be as large as its request, so long text is cut, and a large list or object emptied. */
function echo(input: unknown = null): unknown {
  if (typeof input === "string") return truncate(input, LONGEST_ECHO);
  if (stringifyJson(input).length <= LONGEST_ECHO) return input;
  return Array.isArray(input) ? [] : {};
}
