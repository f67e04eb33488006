import { enforceNesting, isObject, type JsonObject, setKey } from "../../base/index.js";
import { defineTool } from "../define-tool.js";
import type { Tool } from "../tool.js";
import { isFieldMap, readInputSchema } from "./check-schema.js";
import { type Entry, SCHEMA_KEYS } from "./find-entries.js";
import { readIrTool } from "./read-ir.js";
import { describeValue, invalidTools, type SourceShape, schemasFromMcp, type Warn } from "./shape.js";

const OUTPUT_KEYS = [
  "outputSchema",
  "output_schema",
  "responseJsonSchema",
  "response_json_schema",
  "response",
  "returns",
];

export interface DefinitionContext {
  /** How messages name the input, and the definition's place in it, from 1. */
  source: string;
  position: number;
  from: SourceShape | undefined;
  warn: Warn;
}

export function readDefinition(entry: Entry, context: DefinitionContext): Tool {
  const { source, position, from, warn } = context;
  const definition = unwrap(entry.definition);
  const { name, description } = definition;
  if (typeof name !== "string" || name.trim() === "") {
    const problem = typeof name === "string" || name === undefined ? "no name" : `${describeValue(name)} for a name`;
    throw invalidTools(`${source}: tool ${position} has ${problem}`, "Give every tool a `name` that is text.");
  }
  const subject = `${source}: tool ${JSON.stringify(name)}`;
  if (typeof description === "object" && description !== null) {
    throw invalidTools(`${subject} has ${describeValue(description)} for a description`, "Write it as text.");
  }
  if (isLive(definition)) return readLiveTool(definition);

  const ownShape = shapeOf(definition, entry);
  if (from && ownShape && ownShape !== from && !(from === "gemini" && ownShape === "openai")) {
    warn(`${subject} is in the ${ownShape} shape, not ${from}, and is read as that`);
  }
  const shape = ownShape ?? entry.shape ?? from ?? "openai";
  if (shape === "ir") return readIrTool(definition, entry.universe, subject, warn);
  return readVendorTool(definition, entry, shape, subject, warn);
}

/** The shape that a definition, or else its wrapper, shows. */
export function entryShape(entry: Entry): SourceShape | undefined {
  return shapeOf(unwrap(entry.definition), entry) ?? entry.shape;
}

/** The definition inside OpenAI's or Bedrock's wrapper. */
function unwrap(entry: JsonObject): JsonObject {
  if (isObject(entry.function)) return entry.function;
  if (!isObject(entry.toolSpec)) return entry;
  const { inputSchema, ...rest } = entry.toolSpec;
  return { ...rest, input_schema: (isObject(inputSchema) && inputSchema.json) || null };
}

function shapeOf(definition: JsonObject, entry: Entry): SourceShape | undefined {
  if ("inputSchema" in definition) return "mcp";
  if ("input_schema" in definition) return entry.shape === "mcp" ? "mcp" : "anthropic";
  if ("parametersJsonSchema" in definition || "parameters_json_schema" in definition) return "gemini";
  if ("parameters" in definition) return entry.shape === "gemini" ? "gemini" : "openai";
  return "params" in definition ? "ir" : undefined;
}

function readVendorTool(definition: JsonObject, entry: Entry, shape: SourceShape, subject: string, warn: Warn): Tool {
  const schemaKey = SCHEMA_KEYS.find((key) => definition[key] !== undefined && definition[key] !== null);
  const tool: { -readonly [Key in keyof Tool]: Tool[Key] } = {
    name: definition.name as string,
    description: String(definition.description ?? ""),
    inputSchema: readInputSchema(schemaKey && definition[schemaKey], subject, warn),
  };
  if (shape === "mcp") schemasFromMcp.add(tool.inputSchema);
  const extras: Record<string, JsonObject> = {};
  const keep = (home: string, key: string, value: JsonObject[string]): void => {
    const fields = Object.hasOwn(extras, home) ? (extras[home] as JsonObject) : {};
    setKey(fields, key, value);
    setKey(extras, home, fields);
  };
  const isResponses = shape === "openai" && definition.type === "function" && definition === entry.definition;

  for (const key of Object.keys(definition)) {
    const value = definition[key];
    if (key === "name" || key === "description" || key === schemaKey || value === undefined) continue;
    if ((key === "type" && value === "function") || (value === null && isSchemaKey(key))) continue;
    enforceNesting(value, subject);
    if (key === "title" && typeof value === "string") tool.title = value;
    else if (key === "annotations" && isObject(value)) tool.annotations = value;
    else if (OUTPUT_KEYS.includes(key) && isObject(value) && !tool.outputSchema) tool.outputSchema = value;
    else if (key === "extras" && isObject(value) && Object.values(value).every(isObject)) {
      for (const [home, fields] of Object.entries(value)) setKey(extras, home, { ...(fields as JsonObject) });
    } else if (key === "needsApproval" && value === true) tool.needsApproval = value;
    else if (key === "timeoutMs" && typeof value === "number") tool.timeoutMs = value;
    else {
      if (!schemaKey && isObject(value) && (isObject(value.properties) || isFieldMap(value))) {
        warn(`${subject} has a schema under ${JSON.stringify(key)}, which is not read; name it "parameters"`);
      }
      keep(isResponses && key !== "strict" ? "responses" : shape, key, value);
    }
  }
  if (definition === entry.definition.function) {
    for (const [key, value] of Object.entries(entry.definition)) {
      if (key !== "type" && key !== "function") keep("openai_wrapper", key, value);
    }
  }
  if (entry.namespace !== undefined) keep("responses", "namespace", entry.namespace);
  if (Object.keys(extras).length > 0) tool.extras = extras;
  return tool;
}

function isSchemaKey(key: string): boolean {
  return (SCHEMA_KEYS as readonly string[]).includes(key);
}

/** A value from running code: it holds functions, which no file can. */
function isLive(definition: Record<string, unknown>): boolean {
  const { execute, needsApproval, validator, inputSchema, parameters } = definition;
  if (typeof execute === "function" || typeof needsApproval === "function") return true;
  return isValidator(validator) || isValidator(inputSchema ?? parameters);
}

function isValidator(value: unknown): boolean {
  if (typeof (value as Tool["validator"])?.["~standard"]?.validate !== "function") return false;
  // Zod hides a validator on the JSON Schema that it writes, which is still plain data.
  return Object.getPrototypeOf(value) !== Object.prototype || Object.keys(value as object).includes("~standard");
}

/** A `Tool` as it is, or one with a schema library's value for a schema, as the AI SDK writes them. */
function readLiveTool(definition: Record<string, unknown>): Tool {
  const { inputSchema, parameters, input_schema, input, outputSchema, ...rest } = definition;
  const given = inputSchema ?? parameters ?? input_schema ?? input;
  // The AI SDK's `jsonSchema()` wraps the schema.
  const schema = isObject(given) && isObject(given.jsonSchema) ? given.jsonSchema : given;
  const isTool =
    schema === inputSchema && isObject(schema) && !isValidator(schema) && typeof rest.description === "string";
  if (isTool) return definition as unknown as Tool;
  return defineTool({ ...rest, input: schema, output: outputSchema } as Parameters<typeof defineTool>[0]);
}
