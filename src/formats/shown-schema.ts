import { type Json, type JsonObject, setKey } from "../base/index.js";
import { mapSchemas, type RefView, resolveReference, standardize, type TypeView } from "../tools/index.js";
import { compact } from "./shared/text.js";
import type { Kept } from "./tool-view.js";

const words = (list: string): string[] => list.split(/\s+/);

/** Every keyword that can change what a schema accepts, limits aside. */
const STRUCTURE = new Set(
  words(`type enum const properties required additionalProperties patternProperties propertyNames
  unevaluatedProperties dependentRequired dependentSchemas dependencies items prefixItems additionalItems contains
  unevaluatedItems allOf anyOf oneOf not if then else $ref $defs definitions $id $anchor $dynamicRef $dynamicAnchor`),
);

const OPTIONAL_KEYWORDS = {
  descriptions: words("description examples deprecated"),
  defaults: ["default"],
  constraints: words(`minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format
    minItems maxItems uniqueItems minContains maxContains minProperties maxProperties contentEncoding contentMediaType`),
};

const OPTION_OF = new Map(
  Object.entries(OPTIONAL_KEYWORDS).flatMap(([option, names]) => names.map((name) => [name, option as keyof Kept])),
);

/**
 * The JSON Schema that a format prints. It is the tool's own wherever it can be, less titles and vendor keywords,
 * since a view holds no `not` or `if`. Renamed fields have to be written out from the view.
 */
export function shownSchema(given: JsonObject, view: TypeView, kept: Kept, renamed: boolean): JsonObject {
  return (renamed ? undefined : trimmed(given, kept)) ?? schemaFromView(view);
}

/** Undefined when a reference points at something that was trimmed away. */
function trimmed(given: JsonObject, kept: Kept): JsonObject | undefined {
  const isKept = (keyword: string): boolean => {
    const option = OPTION_OF.get(keyword);
    return option === undefined ? STRUCTURE.has(keyword) : kept[option];
  };
  const references: string[] = [];
  const schema = mapSchemas(standardize(given).schema, (part) => {
    if (typeof part.$ref === "string") references.push(part.$ref);
    const shown: JsonObject = {};
    for (const [key, value] of Object.entries(part)) if (isKept(key) && !isEmpty(key, value)) shown[key] = value;
    return shown;
  });
  return references.every((reference) => resolveReference(schema, reference) !== undefined) ? schema : undefined;
}

function isEmpty(keyword: string, value: Json): boolean {
  if (keyword === "required") return Array.isArray(value) && value.length === 0;
  return (keyword === "description" && value === "") || (keyword === "default" && value === null);
}

/** JSON Schema for a view, with recursive types under `$defs`. */
function schemaFromView(view: TypeView): JsonObject {
  const references = new Map<string, RefView>();
  const schema = write(view, references);
  const definitions: JsonObject = {};
  // Writing a definition may add more, which the iteration then reaches.
  for (const [name, reference] of references) setKey(definitions, name, write(reference.resolve(), references));
  return references.size > 0 ? { ...schema, $defs: definitions } : schema;
}

function write(type: TypeView, references: Map<string, RefView>): JsonObject {
  const shape = writeShape(type, references);
  const { constraints, description, default: fallback } = type;
  return compact({ ...(type.nullable ? orNull(shape) : shape), ...constraints, description, default: fallback });
}

function orNull(shape: JsonObject): JsonObject {
  if (Array.isArray(shape.enum)) return { enum: [...shape.enum, null] };
  if (typeof shape.type === "string") return { ...shape, type: [shape.type, "null"] };
  return { anyOf: [...(Array.isArray(shape.anyOf) ? shape.anyOf : [shape]), { type: "null" }] };
}

function writeShape(type: TypeView, references: Map<string, RefView>): JsonObject {
  const inner = (part: TypeView): Json => (part.kind === "never" ? false : write(part, references));
  switch (type.kind) {
    case "any":
      return {};
    case "never":
      return { not: {} };
    case "enum":
      return { ...(type.values.every((value) => typeof value === "string") && { type: "string" }), enum: type.values };
    case "union":
      return { anyOf: type.options.map(inner) };
    case "ref":
      if (!references.has(type.name)) references.set(type.name, type);
      return { $ref: `#/$defs/${type.name}` };
    case "array":
      return compact({
        type: "array",
        prefixItems: type.prefix.length > 0 ? type.prefix.map(inner) : undefined,
        items: inner(type.items),
      });
    case "object": {
      const required = type.fields.filter((field) => field.required).map((field) => field.name);
      return compact({
        type: "object",
        properties: Object.fromEntries(type.fields.map((field) => [field.name, inner(field.type)])),
        required: required.length > 0 ? required : undefined,
        additionalProperties: type.rest && inner(type.rest),
      });
    }
    default:
      return { type: type.kind };
  }
}
