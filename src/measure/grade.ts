import {
  canonicalJson,
  getKey,
  isObject,
  type Json,
  jsonEqual,
  plural,
  stringifyJson,
  truncate,
} from "../base/index.js";
import type { ParseResult } from "../protocols/index.js";
import { childPath, normalizeArguments, type Tool, type ToolCall } from "../tools/index.js";
import type { Grade } from "./sample.js";

/** Grades two readings of one reply against the calls that were expected. */
export function gradeReply(
  readings: { strict: ParseResult; lenient: ParseResult },
  expected: readonly ToolCall[],
  tools: readonly Tool[],
): Grade {
  const { strict, lenient } = readings;
  const mistake = findMistake(strict, expected, tools);
  const allValid = ({ calls, rejected }: ParseResult): boolean =>
    rejected.length === 0 && calls.every(({ valid }) => valid);
  return {
    correct: mistake === "",
    // The turn runs only valid calls, where the strict grade forgives what normalising can mend.
    correct_lenient: allValid(lenient) && (lenient === strict ? mistake : findMistake(lenient, expected, tools)) === "",
    mistake,
    parse_strict: strict.parsed_strict,
    hallucinated: strict.hallucinated.length > 0,
    // Where no call is right, the only valid reply is one with none.
    schema_valid: expected.length === 0 ? mistake === "" : strict.calls.length > 0 && allValid(strict),
  };
}

/** Whether two lists hold the same calls, in any order. */
export function sameCalls(made: readonly ToolCall[], expected: readonly ToolCall[], tools: readonly Tool[]): boolean {
  return made.length === expected.length && mismatch(made, expected, tools) === "";
}

/** The first thing wrong with a reply, or nothing. Calls may come in any order. */
function findMistake(reply: ParseResult, expected: readonly ToolCall[], tools: readonly Tool[]): string {
  const [rejected] = reply.rejected;
  if (reply.cut_off) return "the reply was cut off";
  if (rejected) return truncate(`${rejected.name || "a call"}: ${rejected.reason}`, 200);
  if (reply.calls.length === 0 && expected.length > 0) {
    return reply.format_compliant ? "no call was made" : `the call is written as ${reply.matched_syntax}, not as asked`;
  }
  if (reply.calls.length !== expected.length)
    return `expected ${plural(expected.length, "call")}, got ${reply.calls.length}`;
  return mismatch(reply.calls, expected, tools);
}

function mismatch(calls: readonly ToolCall[], expected: readonly ToolCall[], tools: readonly Tool[]): string {
  const spare = calls.map((call) => comparable(call, tools));
  const unmatched = expected.flatMap((call) => {
    const wanted = comparable(call, tools);
    const at = spare.findIndex((made) => made.tool === wanted.tool && jsonEqual(made.args, wanted.args));
    if (at >= 0) spare.splice(at, 1);
    return at >= 0 ? [] : [wanted];
  });
  const [wanted] = unmatched;
  if (!wanted) return "";
  const made = spare.find(({ tool }) => tool === wanted.tool);
  return made ? difference(wanted.args, made.args, "") : `expected ${wanted.name}, got ${spare[0]?.name}`;
}

function comparable(
  { name, arguments: args }: ToolCall,
  tools: readonly Tool[],
): { name: string; tool: string; args: Json } {
  const tool = tools.find((each) => each.name === name);
  return tool ? { name, tool: identity(tool), args: normalizeArguments(tool, args) } : { name, tool: name, args };
}

const identities = new WeakMap<Tool, string>();

/** Twins, which differ in nothing but their names, are one tool. With no description, a name is all that tells them apart. */
function identity(tool: Tool): string {
  const known =
    identities.get(tool) ?? (tool.description.trim() ? canonicalJson([tool.description, tool.inputSchema]) : tool.name);
  identities.set(tool, known);
  return known;
}

function difference(wanted: Json | undefined, made: Json | undefined, path: string): string {
  if (isObject(wanted) && isObject(made)) {
    const key =
      Object.keys({ ...wanted, ...made }).find((each) => !jsonEqual(getKey(wanted, each), getKey(made, each))) ?? "";
    return difference(getKey(wanted, key), getKey(made, key), childPath(path, truncate(key, 80)));
  }
  if (made === undefined) return `${path} is missing`;
  if (wanted === undefined) return `${path} was not asked for`;
  return `${path} should be ${truncate(stringifyJson(wanted), 80)}, not ${truncate(stringifyJson(made), 80)}`;
}
