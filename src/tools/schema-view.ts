import { getKey, isObject, type Json, type JsonObject, limit } from "../base/index.js";
import { enumOf, intersect, mergeObjects, unionOf } from "./combine-views.js";
import { standardize } from "./dialects.js";
import { resolveReference, unescapeStep } from "./references.js";
import type { Tool } from "./tool.js";
import {
  ANY,
  alternatives,
  type Constraints,
  type Field,
  NEVER,
  NULL,
  type ObjectView,
  type TypeView,
} from "./type-view.js";

const NUMBER_CONSTRAINTS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const CONSTRAINTS: Record<string, readonly string[]> = {
  integer: NUMBER_CONSTRAINTS,
  number: NUMBER_CONSTRAINTS,
  string: ["minLength", "maxLength", "pattern", "format"],
  array: ["minItems", "maxItems", "uniqueItems"],
  any: [...NUMBER_CONSTRAINTS, "minLength", "maxLength", "pattern", "format"],
};

/** A few references to references can describe billions of fields, so past this many they are cut. */
const MOST_NODES = 10_000;

const views = new WeakMap<JsonObject, TypeView>();
const parameterObjects = new WeakMap<JsonObject, ObjectView>();

/** The one resolved view of a schema, for renderers, coercion, grammars and the guard. */
export function schemaView(schema: JsonObject): TypeView {
  let view = views.get(schema);
  if (!view) {
    view = new ViewBuilder(standardize(schema).schema).buildRoot();
    views.set(schema, view);
  }
  return view;
}

/** A tool's arguments as one object. Where the schema is a union of objects, their fields are merged. */
export function argumentsView({ inputSchema }: Pick<Tool, "inputSchema">): ObjectView {
  let object = parameterObjects.get(inputSchema);
  if (!object) {
    object = mergeObjects(alternatives(schemaView(inputSchema)).filter((type) => type.kind === "object"));
    parameterObjects.set(inputSchema, object);
  }
  return object;
}

class ViewBuilder {
  readonly #root: JsonObject;
  /** The schemas being built, outermost first. */
  readonly #open = new Set<JsonObject>();
  readonly #targets = new Map<JsonObject, TypeView>();
  #nodes = 0;

  constructor(root: JsonObject) {
    this.#root = root;
  }

  buildRoot(): TypeView {
    return this.#target(this.#root);
  }

  #target(schema: JsonObject): TypeView {
    let view = this.#targets.get(schema);
    if (!view) {
      this.#nodes = 0;
      view = this.#build(schema);
      this.#targets.set(schema, view);
    }
    return view;
  }

  #build(schema: Json | undefined): TypeView {
    if (!isObject(schema)) return schema === false ? NEVER : ANY;
    this.#nodes++;
    this.#open.add(schema);
    const parts = [this.#own(schema)];
    if (typeof schema.$ref === "string") parts.push(this.#reference(schema.$ref));
    if (Array.isArray(schema.enum)) parts.push(enumOf(schema.enum));
    if (schema.const !== undefined) parts.push(enumOf([schema.const]));
    if (Array.isArray(schema.allOf)) parts.push(...schema.allOf.map((branch) => this.#build(branch)));
    for (const branches of [schema.anyOf, schema.oneOf]) {
      if (Array.isArray(branches)) parts.push(this.#union(branches, parts[0] as TypeView));
    }
    if (schema.then ?? schema.else ?? schema.dependentSchemas ?? schema.dependencies) {
      parts.push(this.#conditionalFields(schema));
    }
    this.#open.delete(schema);
    return annotated(parts.reduce(intersect), schema);
  }

  #union(branches: readonly Json[], own: TypeView): TypeView {
    // Beside declared fields, a branch such as `{required: ["a"]}` speaks of that object.
    const asObject = own.kind === "object";
    return unionOf(
      branches.map((branch) => this.#build(asObject && isObject(branch) ? { type: "object", ...branch } : branch)),
    );
  }

  /** Properties under `then`, `else` or `dependentSchemas` are declared too, though never required. */
  #conditionalFields(schema: JsonObject): TypeView {
    const dependents = [schema.dependentSchemas, schema.dependencies].filter(isObject).flatMap(Object.values);
    const objects = [schema.then, schema.else, ...dependents]
      .filter(isObject)
      .flatMap((branch) => alternatives(this.#build(branch)).filter((type) => type.kind === "object"));
    const own = isObject(schema.properties) ? schema.properties : {};
    const fields = mergeObjects(objects)
      .fields.filter((field) => !Object.hasOwn(own, field.name))
      .map((field) => ({ ...field, required: false }));
    return fields.length > 0 ? { kind: "object", fields, nullable: true, constraints: {} } : ANY;
  }

  #reference(reference: string): TypeView {
    const target = resolveReference(this.#root, reference);
    if (!isObject(target)) return this.#build(target);
    const name = unescapeStep(reference.split(/[/#]/).at(-1) || String(target.title ?? "Arguments"));
    if (this.#open.has(target) || this.#nodes > MOST_NODES || this.#open.size > limit("nesting")) {
      const nullable = [target.type].flat().includes("null");
      return { kind: "ref", name, nullable, constraints: {}, resolve: () => this.#target(target) };
    }
    const view = this.#build(target);
    return view.kind === "ref" ? view : { ...view, name };
  }

  #own(schema: JsonObject): TypeView {
    if (Array.isArray(schema.type)) return unionOf(schema.type.map((type) => this.#ofType(String(type), schema)));
    return this.#ofType(typeof schema.type === "string" ? schema.type : impliedType(schema), schema);
  }

  #ofType(type: string, schema: JsonObject): TypeView {
    const constraints = constraintsOf(schema, type);
    switch (type) {
      case "object":
        return {
          kind: "object",
          nullable: false,
          constraints,
          fields: this.#fields(schema),
          ...this.#rest(schema),
          ...this.#keys(schema),
        };
      case "array": {
        const tuple = Array.isArray(schema.items) ? schema.items : schema.prefixItems;
        const prefix = Array.isArray(tuple) ? tuple.map((item) => this.#build(item)) : [];
        const items = this.#build(Array.isArray(schema.items) ? schema.additionalItems : schema.items);
        return { kind: "array", nullable: false, constraints, prefix, items };
      }
      case "string":
      case "integer":
      case "number":
      case "boolean":
        return { kind: type, nullable: false, constraints };
      case "null":
        return NULL;
      default:
        return Object.keys(constraints).length > 0 ? { kind: "any", nullable: false, constraints } : ANY;
    }
  }

  #fields(schema: JsonObject): Field[] {
    const properties = isObject(schema.properties) ? schema.properties : {};
    const required = new Set(Array.isArray(schema.required) ? schema.required.map(String) : []);
    // A required name with no schema of its own must still be shown, or no call could be valid.
    const names = new Set([...Object.keys(properties), ...required]);
    return [...names].map((name) => {
      const property = getKey(properties, name);
      const field = { name, type: this.#build(property), required: required.has(name) };
      return property === undefined ? { ...field, implied: true } : field;
    });
  }

  #rest(schema: JsonObject): { rest?: TypeView } {
    const patterns = isObject(schema.patternProperties) ? Object.values(schema.patternProperties) : undefined;
    const others = schema.additionalProperties ?? schema.unevaluatedProperties;
    if (!patterns) return others === undefined ? {} : { rest: this.#build(others) };
    return { rest: unionOf([...patterns, ...(others === undefined ? [] : [others])].map((s) => this.#build(s))) };
  }

  #keys({ propertyNames, patternProperties, additionalProperties, minProperties }: JsonObject): Partial<ObjectView> {
    const patterns =
      isObject(patternProperties) && additionalProperties === false ? Object.keys(patternProperties) : [];
    const names =
      patterns.length > 0 ? { anyOf: patterns.map((pattern) => ({ type: "string", pattern })) } : propertyNames;
    return {
      ...(isObject(names) && { keys: this.#build({ type: "string", ...names }) }),
      ...(typeof minProperties === "number" && { minProperties }),
    };
  }
}

function impliedType(schema: JsonObject): string {
  const has = (...keywords: string[]): boolean => keywords.some((keyword) => schema[keyword] !== undefined);
  if (has("properties", "required", "additionalProperties", "patternProperties", "unevaluatedProperties"))
    return "object";
  return has("items", "prefixItems") ? "array" : "any";
}

function constraintsOf(schema: JsonObject, type: string): Constraints {
  const constraints: JsonObject = {};
  for (const keyword of getKey(CONSTRAINTS, type) ?? []) {
    const value = schema[keyword];
    if (value !== undefined && isBound(keyword, value)) constraints[keyword] = value;
  }
  return constraints;
}

function isBound(keyword: string, value: Json): boolean {
  if (keyword === "pattern" || keyword === "format") return typeof value === "string";
  return keyword === "uniqueItems" ? value === true : typeof value === "number" || typeof value === "bigint";
}

function annotated(bare: TypeView, schema: JsonObject): TypeView {
  // Spreading objects of many shapes is several times slower.
  const view = Object.assign({}, bare);
  if (typeof schema.description === "string" && schema.description !== "") view.description = schema.description;
  if (schema.default !== undefined) view.default = schema.default;
  if (Array.isArray(schema.examples)) view.examples = schema.examples;
  else if (schema.example !== undefined) view.examples = [schema.example];
  return view;
}
