import { getKey, isObject, type Json, type JsonObject, setKey } from "../base/index.js";
import { mapSchemas } from "./subschemas.js";
import { schemaOfTypeName } from "./type-names.js";

const NUMERIC = [
  "minItems",
  "maxItems",
  "minLength",
  "maxLength",
  "minProperties",
  "maxProperties",
  "minimum",
  "maximum",
];
/** Keywords as Gemini's Python SDK and Swagger 2 spell them. */
const SPELLINGS = new Map([
  ...["anyOf", "additionalProperties", ...NUMERIC].map(
    (keyword) => [keyword.replace(/[A-Z]/, "_$&").toLowerCase(), keyword] as const,
  ),
  ["type_", "type"],
  ["defs", "$defs"],
  ["x-nullable", "nullable"],
]);

export interface StandardizedSchema {
  schema: JsonObject;
  /** What could not be read faithfully. */
  warnings: string[];
}

const cache = new WeakMap<JsonObject, StandardizedSchema>();

/** Translates vendor dialects into JSON Schema. A schema that is already standard comes back equal. */
export function standardize(given: JsonObject): StandardizedSchema {
  let result = cache.get(given);
  if (!result) {
    const warnings: string[] = [];
    const translate = (original: JsonObject, pointer: string): JsonObject => {
      const copy = respelled(original);
      translateType(copy, (name) => warnings.push(`unknown type ${name} at ${pointer} is read as any value`));
      translateBounds(copy);
      translateRequired(copy);
      return translateNullable(copy);
    };
    result = { schema: isStandard(given) ? given : mapSchemas(given, translate), warnings };
    cache.set(given, result);
  }
  return result;
}

const STANDARD_TYPES = new Set<unknown>(["string", "integer", "number", "boolean", "array", "object", "null"]);
/** Keywords that hold no schema, and that `standardize` leaves alone unless they are null. */
const INERT = new Set(["description", "title", "format", "pattern", "examples", "uniqueItems", "$schema"]);

/** True only for a schema that `standardize` would not change. Most are such, and looking is quicker than copying. */
function isStandard(schema: Json | undefined): boolean {
  if (!isObject(schema)) return typeof schema === "boolean";
  for (const keyword in schema) {
    const value = schema[keyword];
    switch (keyword) {
      case "type":
        if (STANDARD_TYPES.has(value)) continue;
        return false;
      case "default":
      case "const":
        continue;
      case "required":
      case "enum":
        if (Array.isArray(value) && schema.type !== "array") continue;
        return false;
      case "items":
      case "additionalProperties":
        if (isStandard(value)) continue;
        return false;
      case "properties":
      case "anyOf":
        if (typeof value === "object" && value !== null && Object.values(value).every(isStandard)) continue;
        return false;
      default:
        if (INERT.has(keyword) ? value === null : typeof value !== "number" || !NUMERIC.includes(keyword)) return false;
    }
  }
  return true;
}

/** A copy with JSON Schema's own keywords, and without those that an SDK's dump left null. */
function respelled(schema: JsonObject): JsonObject {
  const copy: JsonObject = {};
  for (const [written, value] of Object.entries(schema)) {
    const keyword = SPELLINGS.get(written) ?? written;
    if (value === null && keyword !== "default" && keyword !== "const") continue;
    if (keyword === "ref" && typeof value === "string" && value.startsWith("#/defs/")) copy.$ref = value;
    else if (keyword === written || !Object.hasOwn(schema, keyword)) setKey(copy, keyword, value);
  }
  if (typeof copy.$ref === "string") copy.$ref = copy.$ref.replace(/^#\/defs\//, "#/$$defs/");
  return copy;
}

function translateType(schema: JsonObject, onUnknown: (name: string) => void): void {
  const { type } = schema;
  if (type === undefined) return;
  const meanings = [type].flat().map((name) => schemaOfTypeName(String(name)));
  const [first] = meanings;
  if (!Array.isArray(type) && first?.type !== undefined)
    Object.assign(schema, { ...first, ...schema, type: first.type });
  else if (meanings.length > 0 && meanings.every((meaning) => meaning?.type))
    schema.type = [...new Set(meanings.map((meaning) => meaning?.type ?? null))];
  else {
    if (meanings.includes(undefined)) onUnknown(JSON.stringify(type));
    delete schema.type;
    if (first?.anyOf && meanings.length === 1) schema.anyOf ??= first.anyOf;
  }
  const members = schema.enum;
  if (!Array.isArray(members)) return;
  // Gemini's enums are always strings, even for a numeric type.
  if (type === "INTEGER" || type === "NUMBER") schema.enum = members.map(toNumber);
  // BFCL puts the items' choices on the list, where no value could meet them.
  if (schema.type === "array" && isObject(schema.items) && members.every((member) => typeof member !== "object")) {
    schema.items = { enum: members, ...schema.items };
    delete schema.enum;
  }
}

function translateBounds(schema: JsonObject): void {
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (typeof schema[flag] !== "boolean") continue;
    const value = schema[flag] ? schema[bound] : undefined;
    delete schema[flag];
    if (value === undefined) continue;
    schema[flag] = value;
    delete schema[bound];
  }
  for (const keyword of NUMERIC) {
    const count = schema[keyword];
    if (typeof count === "string") schema[keyword] = toNumber(count);
  }
}

/** Draft 3, and many hand-written schemas, put `required: true` on the property. */
function translateRequired(schema: JsonObject): void {
  if (typeof schema.required === "boolean") delete schema.required;
  const { properties } = schema;
  if (!isObject(properties)) return;
  const flagged = Object.keys(properties).filter((name) => {
    const property = getKey(properties, name);
    return isObject(property) && property.required === true;
  });
  if (flagged.length > 0) {
    schema.required = [...new Set([...(Array.isArray(schema.required) ? schema.required : []), ...flagged])];
  }
}

function translateNullable(schema: JsonObject): JsonObject {
  if (typeof schema.nullable !== "boolean") return schema;
  const { nullable, ...rest } = schema;
  if (!nullable) return rest;
  if (["$ref", "allOf", "anyOf", "oneOf", "const"].some((keyword) => keyword in rest)) {
    const { description, ...inner } = rest;
    return { anyOf: [inner, { type: "null" }], ...(description !== undefined && { description }) };
  }
  if (rest.type !== undefined) rest.type = [...new Set([...[rest.type].flat(), "null"])];
  if (Array.isArray(rest.enum) && !rest.enum.includes(null)) rest.enum = [...rest.enum, null];
  return rest;
}

function toNumber(value: Json): Json {
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}
