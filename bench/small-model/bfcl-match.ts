import { isObject, type Json, type JsonObject, jsonEqual } from "../../dist/base/index.js";
import type { ToolCall } from "../../dist/tools/index.js";

// The matching rules of the Berkeley Function Calling Leaderboard, for its Python categories.
// One difference: numbers are compared by value, since JavaScript cannot tell 5.0 from 5.

export interface BfclFunction {
  name: string;
  parameters: { properties: JsonObject; required?: string[] };
}

/** For each key, every value that is right. Among them, "" means that the key may be left out. */
type Allowed = Record<string, Json[]>;
export type GroundTruth = Record<string, Allowed>[];

/** As many calls as expected, in any order, each matching a different expected one. */
export function matchesBfcl(calls: readonly ToolCall[], truth: GroundTruth, functions: BfclFunction[]): boolean {
  if (calls.length !== truth.length) return false;
  const unmatched = [...calls];
  return truth.flatMap(Object.entries<Allowed>).every(([name, allowed]) => {
    const { properties = {}, required = [] } = functions.find((each) => each.name === name)?.parameters ?? {};
    const at = unmatched.findIndex(
      (call) =>
        call.name === name &&
        required.every((key) => Object.hasOwn(call.arguments, key)) &&
        Object.keys(call.arguments).every((key) => Object.hasOwn(properties, key)) &&
        keysMatch(call.arguments, allowed, argumentMatches),
    );
    return at >= 0 && unmatched.splice(at, 1).length === 1;
  });
}

function keysMatch(given: JsonObject, allowed: Allowed, matches: (value: Json, right: Json) => boolean): boolean {
  const options = (key: string): Json[] => [allowed[key] ?? []].flat();
  return (
    Object.entries(given).every(([key, value]) => options(key).some((right) => matches(value, right))) &&
    Object.keys(allowed).every((key) => Object.hasOwn(given, key) || options(key).includes(""))
  );
}

function argumentMatches(value: Json, right: Json): boolean {
  if (isObject(value) && isObject(right)) return keysMatch(value, right as Allowed, plainMatches);
  if (!Array.isArray(value)) return plainMatches(value, right);
  const items = right === "" ? [] : right;
  if (!Array.isArray(items) || items.length !== value.length) return false;
  return value.every((item, at) => (isObject(item) ? argumentMatches : plainMatches)(item, items[at] ?? null));
}

function plainMatches(value: Json, right: Json): boolean {
  if (typeof value !== "string" || typeof right !== "string") return jsonEqual(value, right);
  return standardize(value) === standardize(right);
}

function standardize(text: string): string {
  return text
    .replace(/[ ,./\-_*^]/g, "")
    .toLowerCase()
    .replaceAll("'", '"');
}
