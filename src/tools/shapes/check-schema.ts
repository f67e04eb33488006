import { enforceLimit, isObject, type Json, type JsonObject, stringifyJson } from "../../base/index.js";
import { standardize } from "../dialects.js";
import { resolveReference } from "../references.js";
import { mapSchemas } from "../subschemas.js";
import { schemaWarnings } from "../validate.js";
import { describeValue, invalidTools, type Warn } from "./shape.js";

const STANDARD_TYPES = new Set<unknown>(["string", "integer", "number", "boolean", "array", "object", "null"]);
const NEVER_TEXT = new Set(["required", "enum", "items", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]);
const NEEDS_BACKTRACKING = /\(\?<?[=!]|\\[1-9k]/;

/** The argument schema of the tool that `subject` names, refused if no call could be checked against it. */
export function readInputSchema(given: Json | undefined, subject: string, warn: Warn): JsonObject {
  if (given === undefined || given === null || given === true || (Array.isArray(given) && given.length === 0)) {
    return { type: "object", properties: {} };
  }
  const hint = 'Give a JSON Schema such as {"type": "object", "properties": {...}}.';
  if (!isObject(given)) throw invalidTools(`${subject} has ${describeValue(given)} for its schema`, hint);
  let schema = given;
  if (isFieldMap(given)) {
    warn(`${subject} lists its parameters without a schema around them; they are read as its properties`);
    schema = { type: "object", properties: given };
  }
  // The quick scan cannot tell a keyword from data, so what it suspects gets the exact and slower walk.
  const suspect = scan(schema, subject, 1);
  if (schema.type !== undefined && schema.type !== "object" && !allowsObject(schema)) {
    throw invalidTools(`${subject} takes ${stringifyJson(schema.type)}, not an object of named arguments`, hint);
  }
  if (suspect) inspect(schema, subject, warn);
  return schema;
}

/** `{city: {type: "string"}}`, as xLAM and many hand-written files have it. */
export function isFieldMap(schema: JsonObject): boolean {
  if (typeof schema.type === "string" || "properties" in schema) return false;
  const fields = Object.entries(schema);
  const isField = ([key, field]: [string, Json]): boolean =>
    isObject(field) &&
    !/^(\$|(additional|unevaluated)Properties$|propertyNames$|not$)/.test(key) &&
    (typeof field.type === "string" || typeof field.description === "string");
  return fields.length > 0 && fields.every(isField);
}

function allowsObject(schema: JsonObject): boolean {
  return [standardize(schema).schema.type].flat().includes("object");
}

function scan(value: JsonObject | Json[], subject: string, depth: number): boolean {
  enforceLimit("nesting", depth, subject);
  let suspect = false;
  for (const key in value) {
    const item = (value as JsonObject)[key];
    if (key === "$ref" || (key === "properties" && !holdsSchemas(item))) suspect = true;
    else if (key === "type" && !isObject(item) && !isStandardType(item)) suspect = true;
    else if (typeof item === "string" && NEVER_TEXT.has(key)) suspect = true;
    else if (key === "pattern" && typeof item === "string" && NEEDS_BACKTRACKING.test(item)) suspect = true;
    if (typeof item === "object" && item !== null && scan(item, subject, depth + 1)) suspect = true;
  }
  return suspect;
}

function isStandardType(type: Json | undefined): boolean {
  return Array.isArray(type) ? type.every((one) => STANDARD_TYPES.has(one)) : STANDARD_TYPES.has(type);
}

function holdsSchemas(properties: Json | undefined): boolean {
  return isObject(properties) && Object.values(properties).every((one) => isObject(one) || typeof one === "boolean");
}

function inspect(root: JsonObject, subject: string, warn: Warn): void {
  for (const warning of schemaWarnings(root)) warn(`${subject}: ${warning}`);
  let hasInnerDocuments = false;
  mapSchemas(root, (schema, pointer) => {
    const { $ref, properties } = schema;
    hasInnerDocuments ||= schema !== root && typeof schema.$id === "string";
    if (properties !== undefined && !holdsSchemas(properties) && stringifyJson(properties) !== "[]") {
      warn(`${subject}: the properties at ${pointer} are not all schemas; those that are not accept any value`);
    }
    for (const keyword of NEVER_TEXT) {
      if (typeof schema[keyword] === "string")
        warn(`${subject}: "${keyword}" at ${pointer} cannot be text and is not checked`);
    }
    if (typeof $ref !== "string" || resolveReference(root, $ref) !== undefined) return schema;
    if (!$ref.startsWith("#")) warn(`${subject}: ${$ref} at ${pointer} is never fetched and is read as any value`);
    // Under an inner `$id`, a pointer starts from that document and not from the root.
    else if (!hasInnerDocuments) {
      throw invalidTools(
        `${subject} refers to ${$ref} at ${pointer}, which is not in its schema`,
        "Add that definition to the tool's own schema, or correct the reference.",
      );
    }
    return schema;
  });
}
