import { isObject, type Json, type JsonObject, setKey } from "../base/index.js";
import { checkValue, fits, likelyAlternatives } from "./check-value.js";
import { hasKind } from "./combine-views.js";
import { type ConversionOptions, conversions, saysNothing } from "./conversions.js";
import { childPath, fieldNamed, fieldSpelled } from "./fields.js";
import { schemaView } from "./schema-view.js";
import type { Tool } from "./tool.js";
import { allowsNull, alternatives, itemType, type ObjectView, type TypeView } from "./type-view.js";

export interface CoerceOptions extends ConversionOptions {
  /** False respells keys and leaves every value as it is. */
  values?: boolean;
  /** Even then, drops null from an optional field that cannot be null. */
  nullOmits?: boolean;
  /** Gives null to a required field that is missing and may be null. */
  fillsNull?: boolean;
}

export interface Coerced<Value = Json> {
  value: Value;
  /** Each is a kind, a colon and a path, such as `string_to_number:days`. */
  repairs: string[];
}

/** A value is converted at most this many times, as in unquoting and then reading a number. */
const MOST_CONVERSIONS = 3;

/**
 * Gives keys the schema's spelling, and converts values that fail the schema where they have one plain reading.
 * A value that fits is never changed, and one with no such reading is left for validation to refuse.
 */
export function coerceArguments(
  tool: Pick<Tool, "inputSchema" | "extras">,
  args: JsonObject,
  options: CoerceOptions = {},
): Coerced<JsonObject> {
  const type = schemaView(tool.inputSchema);
  // OpenAI's strict mode has no optional field, so SDKs write one as required and nullable.
  const isStrict = tool.extras?.openai?.strict === true && options.values !== false;
  return coerceValue(type, args, "", isStrict ? { fillsNull: true, ...options } : options) as Coerced<JsonObject>;
}

export function coerceValue(type: TypeView, value: Json, path: string, options: CoerceOptions): Coerced {
  const repairs: string[] = [];
  return { value: coerce(type, value, path, { options, repairs, conversionsLeft: MOST_CONVERSIONS }), repairs };
}

interface Pass {
  options: CoerceOptions;
  repairs: string[];
  conversionsLeft: number;
}

function coerce(type: TypeView, value: Json, path: string, pass: Pass): Json {
  if (type.kind === "object" && isObject(value)) return coerceFields(type, value, path, pass);
  if (type.kind === "array" && Array.isArray(value)) {
    return value.map((item, index) => coerce(itemType(type, index), item, childPath(path, index), pass));
  }
  const isContainer = typeof value === "object" && value !== null;
  if (isContainer && (type.kind === "union" || type.kind === "ref")) {
    const sameKind = coerceAsClosest(type, value, path, pass);
    if (sameKind !== undefined) return sameKind;
  }
  if (pass.options.values === false || pass.conversionsLeft === 0 || fits(type, value)) return value;
  if (allowsNull(type) && typeof value === "string" && /^\s*(null|none)\s*$/i.test(value)) {
    pass.repairs.push(`string_to_null:${path}`);
    return null;
  }
  for (const option of alternatives(type)) {
    for (const [repair, converted] of conversions(option, value, pass.options)) {
      const trial: Pass = { ...pass, repairs: [`${repair}:${path}`], conversionsLeft: pass.conversionsLeft - 1 };
      const result = coerce(option, converted, path, trial);
      // A value of the right kind stands even with a fault inside, so that the correction names that fault.
      const changedKind = repair.startsWith("string_to_") && hasKind(result, option.kind);
      if (changedKind || fits(option, result)) return adopt(result, trial, pass);
    }
  }
  return value;
}

/** Tries each option of the value's kind, and keeps the result with the fewest faults, then the fewest repairs. */
function coerceAsClosest(type: TypeView, value: Json, path: string, pass: Pass): Json | undefined {
  const likely = likelyAlternatives(type, value);
  const trials = likely.map((option) => {
    const trial: Pass = { ...pass, repairs: [] };
    const result = coerce(option, value, path, trial);
    const faults = likely.length > 1 ? checkValue(option, result).length + undeclaredCount(option, result) : 0;
    return { result, trial, faults };
  });
  const [best] = trials.sort((a, b) => a.faults - b.faults || a.trial.repairs.length - b.trial.repairs.length);
  return best && adopt(best.result, best.trial, pass);
}

function undeclaredCount(type: TypeView, value: Json): number {
  if (type.kind !== "object" || type.rest || type.fields.length === 0 || !isObject(value)) return 0;
  return Object.keys(value).filter((key) => !fieldNamed(type, key)).length;
}

function adopt(result: Json, trial: Pass, pass: Pass): Json {
  for (const repair of trial.repairs) pass.repairs.push(repair);
  return result;
}

function coerceFields(type: ObjectView, value: JsonObject, path: string, outer: Pass): JsonObject {
  let pass = outer.conversionsLeft === MOST_CONVERSIONS ? outer : { ...outer, conversionsLeft: MOST_CONVERSIONS };
  // A stray key may be a missing field, misspelt or misplaced.
  if (pass.options.fillsNull && Object.keys(value).some((key) => !fieldSpelled(type, key)))
    pass = { ...pass, options: { ...pass.options, fillsNull: false } };
  const result: JsonObject = {};
  for (const written of Object.keys(value)) {
    const member = value[written] as Json;
    const spelled = fieldSpelled(type, written);
    const taken =
      spelled &&
      spelled.name !== written &&
      (Object.hasOwn(value, spelled.name) || Object.hasOwn(result, spelled.name));
    const field = taken ? undefined : spelled;
    const key = field?.name ?? written;
    const at = childPath(path, key);
    if (key !== written) pass.repairs.push(`respelled:${at}`);
    const memberType = field?.type ?? type.rest;
    const mayDrop = pass.options.values !== false || (pass.options.nullOmits && member === null);
    if (mayDrop && field && !field.required && saysNothing(member) && !fits(field.type, member)) {
      pass.repairs.push(`dropped_empty:${at}`);
    } else {
      setKey(result, key, memberType ? coerce(memberType, member, at, pass) : member);
    }
  }
  if (pass.options.fillsNull) fillNulls(type, result, path, pass.repairs);
  return result;
}

function fillNulls({ fields }: ObjectView, value: JsonObject, path: string, repairs: string[]): void {
  for (const { name, type, required } of fields) {
    if (!required || !type.nullable || Object.hasOwn(value, name)) continue;
    setKey(value, name, null);
    repairs.push(`filled_null:${childPath(path, name)}`);
  }
}
