import { type Json, type JsonObject, setKey } from "../../base/index.js";
import {
  ANY,
  allowsNull,
  alternatives,
  type Constraints,
  type ObjectView,
  type RefView,
  type Tool,
  type TypeView,
} from "../../tools/index.js";
import { type CallChoice, callableTools, mustCall, noValidCallError } from "./tool-choice.js";
import { argumentShapes, restOf } from "./values.js";

export interface ReplySchemaOptions extends CallChoice {
  /**
   * Keeps to OpenAI's strict subset, where every field is required and null stands for an optional one left out.
   * A map or an untyped value has no such form: it stays as it is, and the schema as a whole is then not strict.
   */
  strict?: boolean;
}

/** Servers built on llama.cpp refuse a schema with a larger count, or with a pattern that is not this plain. */
const LARGEST_COUNT = 1000;
const PLAIN_PATTERN = /^\^(?:\[[\w .,:@/+-]+\]|[\w ,:@/+*?{}|)-]|\((?!\?))*\$$/;

/** The JSON Schema of a whole reply in the protocol `json_reply`, for servers that enforce a schema but no grammar. */
export function compileReplySchema(tools: readonly Tool[], options: ReplySchemaOptions = {}): JsonObject {
  const writer = new SchemaWriter(options.strict ?? false);
  const calls = callableTools(tools, options).map((tool) =>
    closedObject({ name: { type: "string", enum: [tool.name] }, arguments: writer.arguments(tool) }),
  );
  if (mustCall(options) && calls.length === 0) throw noValidCallError(options);
  const list = {
    type: "array",
    items: anyOf(calls),
    ...(mustCall(options) && { minItems: 1 }),
    ...(options.parallelCalls === false && { maxItems: 1 }),
  };
  // Calls come first, so that the model decides before it starts to talk.
  const reply = closedObject({
    ...(calls.length > 0 && { calls: list }),
    ...(!mustCall(options) && { answer: { type: "string" } }),
  });
  const $defs = writer.definitions();
  return Object.keys($defs).length > 0 ? { ...reply, $defs } : reply;
}

function closedObject(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

function anyOf(options: JsonObject[]): JsonObject {
  return options.length === 1 ? (options[0] as JsonObject) : { anyOf: options };
}

/** Writes types back as schemas, in the few keywords that every server reads alike. */
class SchemaWriter {
  readonly #strict: boolean;
  readonly #targets = new Map<TypeView, string>();

  constructor(strict: boolean) {
    this.#strict = strict;
  }

  arguments(tool: Tool): JsonObject {
    return anyOf(argumentShapes(tool).map((shape) => this.#object(shape, shape.rest)));
  }

  /** The recursive types met so far, and those met in writing them. */
  definitions(): JsonObject {
    const definitions: JsonObject = {};
    for (const [target, name] of this.#targets) definitions[name] = this.#anyOf(alternatives(target), target.nullable);
    return definitions;
  }

  #of(type: TypeView, orNull = false): JsonObject {
    return this.#anyOf(type.kind === "union" ? type.options : [type], orNull || allowsNull(type));
  }

  #anyOf(types: readonly TypeView[], orNull: boolean): JsonObject {
    if (types.some((type) => type.kind === "any")) return {};
    const options = types.filter(({ kind }) => kind !== "null" && kind !== "never").map((type) => this.#notNull(type));
    return anyOf(orNull || options.length === 0 ? [...options, { type: "null" }] : options);
  }

  #notNull(type: TypeView): JsonObject {
    const limits = this.#limits(type.constraints);
    switch (type.kind) {
      case "enum":
        return anyOf(enumsByType(type.values));
      case "object":
        return this.#object(type, restOf(type));
      case "ref":
        return this.#reference(type);
      case "array": {
        const { prefix, items } = type;
        const most = Math.min(type.constraints.maxItems ?? Infinity, prefix.length);
        const closed = items.kind === "never" && { maxItems: most };
        // Servers disagree on tuples, so each place takes the type of any.
        const each = [...prefix, items].flatMap((item) => (item.kind === "union" ? item.options : [item]));
        return { type: "array", items: this.#anyOf(each, [...prefix, items].some(allowsNull)), ...limits, ...closed };
      }
      default:
        return { type: type.kind, ...limits };
    }
  }

  #object({ fields }: ObjectView, rest: TypeView | undefined): JsonObject {
    const shown = fields.filter((field) => field.type.kind !== "never");
    const properties: JsonObject = {};
    for (const { name, type, required, implied } of shown)
      setKey(properties, name, this.#of(implied ? (rest ?? ANY) : type, this.#strict && !required));
    const required = shown.filter((field) => field.required || this.#strict).map((field) => field.name);
    // Strict mode can afford to drop further keys beside declared ones, but not a whole map.
    const isClosed = !rest || rest.kind === "never" || (this.#strict && shown.length > 0);
    const others = isClosed ? false : rest.kind === "any" || this.#of(rest);
    return { type: "object", properties, required, additionalProperties: others };
  }

  #reference(type: RefView): JsonObject {
    const target = type.resolve();
    const name = this.#targets.get(target) ?? `${type.name.replace(/\W/g, "_")}_${this.#targets.size + 1}`;
    this.#targets.set(target, name);
    return { $ref: `#/$defs/${name}` };
  }

  #limits({ pattern, format, uniqueItems, multipleOf, ...bounds }: Constraints): JsonObject {
    const kept = Object.entries(bounds).filter(([keyword, bound]) =>
      /Length|Items/.test(keyword) ? bound <= LARGEST_COUNT : Math.abs(Number(bound)) < Number.MAX_SAFE_INTEGER,
    );
    return { ...Object.fromEntries(kept), ...(pattern !== undefined && PLAIN_PATTERN.test(pattern) && { pattern }) };
  }
}

/** Strict mode wants a `type` beside every `enum`. */
function enumsByType(values: readonly Json[]): JsonObject[] {
  const typeOf = (value: Json): string =>
    Array.isArray(value) ? "array" : typeof value === "bigint" ? "number" : typeof value;
  return [...new Set(values.map(typeOf))].map((type) => ({ type, enum: values.filter((v) => typeOf(v) === type) }));
}
