import { enforceLimit, isObject, type JsonObject, stringifyJson, truncate } from "../../base/index.js";
import { describeValue, invalidTools, type SourceShape, type Warn } from "./shape.js";

/** What the wrappers around a definition say about it. */
interface Surroundings {
  shape?: SourceShape;
  /** The Responses API namespace that it is in. */
  namespace?: string;
  /** The fields of the IR document that it is in. */
  universe?: JsonObject;
  /** The request or test case that offers it. A data set offers one tool many times. */
  request?: JsonObject;
}

export interface Entry extends Surroundings {
  definition: JsonObject;
}

export const SCHEMA_KEYS = [
  "inputSchema",
  "input_schema",
  "parametersJsonSchema",
  "parameters_json_schema",
  "parameters",
] as const;

const GEMINI_LISTS = ["functionDeclarations", "function_declarations"];
const LISTS = ["tools", "functions", "function", ...GEMINI_LISTS];
/** JSON-RPC, a batch request, Gemini's SDK and Bedrock keep the tools one level down. */
const ENVELOPES = ["result", "body", "config", "toolConfig"];
const GEMINI_BUILT_IN =
  /^(google_?search(_?retrieval)?|google_?maps|code_?execution|url_?context|computer_?use|file_?search|retrieval|enterprise_?web_?search)$/i;

/** Every tool definition in `input`, whichever vendors' wrappers are around them. */
export function findEntries(input: unknown, source: string, warn: Warn): Entry[] {
  const entries: Entry[] = [];

  function visit(value: unknown, around: Surroundings, depth: number): void {
    enforceLimit("nesting", depth, source);
    if (Array.isArray(value)) {
      for (const item of value) visit(item, around, depth + 1);
    } else if (!isObject(value)) {
      throw notTools(`${describeValue(value)} where a tool should be`);
    } else if (SCHEMA_KEYS.some((key) => key in value) && !Array.isArray(value.tools)) {
      entries.push({ ...around, definition: value });
    } else if (!visitWrapper(value, around, depth + 1)) {
      visitOther(value, around, depth);
    }
  }

  function visitWrapper(wrapper: JsonObject, around: Surroundings, depth: number): boolean {
    const lists = LISTS.filter((key) =>
      key === "function" ? Array.isArray(wrapper[key]) : isCollection(wrapper[key]),
    );
    for (const key of lists) visit(wrapper[key], { ...around, ...surroundingsOf(wrapper, key) }, depth);
    if (lists.length > 0) {
      for (const key of Object.keys(wrapper)) if (GEMINI_BUILT_IN.test(key)) skip(key);
      if (typeof wrapper.nextCursor === "string" && !Array.isArray(input)) {
        warn(`${source} is one page of a longer list: it has a nextCursor`);
      }
      return true;
    }
    const envelope = "name" in wrapper ? undefined : ENVELOPES.find((key) => isObject(wrapper[key]));
    if (envelope) visit(wrapper[envelope], envelope === "result" ? { ...around, shape: "mcp" } : around, depth);
    return envelope !== undefined;
  }

  function visitOther(value: JsonObject, around: Surroundings, depth: number): void {
    const keys = Object.keys(value);
    if (isObject(value.function) || isObject(value.toolSpec)) entries.push({ ...around, definition: value });
    else if (isBuiltIn(value, depth)) skip(String(value.name ?? value.type));
    else if (keys.length > 0 && keys.every((key) => GEMINI_BUILT_IN.test(key))) keys.forEach(skip);
    else if (keys.length > 0 && Object.values(value).every(isUnnamedDefinition)) {
      for (const name of keys) entries.push({ ...around, definition: { name, ...(value[name] as JsonObject) } });
    } else if (looksLikeDefinition(value, depth)) entries.push({ ...around, definition: value });
    else if ("jsonrpc" in value && "error" in value) {
      throw invalidTools(`${source} is a JSON-RPC error: ${truncate(stringifyJson(value.error), 200)}`, "List again.");
    } else if (!isRequest(value) && value.tools !== null) {
      throw notTools(keys.length > 0 ? `an object with ${truncate(keys.join(", "), 80)}` : "an empty object");
    }
  }

  function skip(name: string): void {
    warn(`${source}: skipped ${JSON.stringify(name)}, a vendor's built-in or free-text tool with no argument schema`);
  }

  function notTools(found: string): Error {
    return invalidTools(
      `${source} does not hold tool definitions: found ${found}`,
      "Give OpenAI, Anthropic, Gemini, MCP or IR tools, as a list or under `tools`.",
    );
  }

  visit(input, {}, 1);
  return entries;
}

function surroundingsOf(wrapper: JsonObject, listKey: string): Surroundings {
  if (GEMINI_LISTS.includes(listKey)) return { shape: "gemini" };
  if (wrapper.type === "namespace") return { namespace: String(wrapper.name) };
  if (isRequest(wrapper)) return { request: wrapper };
  if (!("universe_id" in wrapper)) return {};
  const { tools: _, ...universe } = wrapper;
  return { shape: "ir", universe };
}

function isCollection(value: unknown): boolean {
  return typeof value === "object" && value !== null;
}

function isRequest(value: JsonObject): boolean {
  return ["messages", "question", "contents", "input"].some((key) => key in value) && !("name" in value);
}

/** A lone package.json has a name, a description and a type too, so outside a list more is asked. */
function looksLikeDefinition(value: JsonObject, depth: number): boolean {
  if (!("name" in value || "description" in value)) return false;
  if (depth > 1 || "params" in value || "execute" in value) return true;
  return Object.keys(value).every((key) => ["name", "description", "type", "title", "strict"].includes(key));
}

function isBuiltIn({ type }: JsonObject, depth: number): boolean {
  return depth > 1 && typeof type === "string" && type !== "function";
}

function isUnnamedDefinition(value: unknown): boolean {
  return isObject(value) && SCHEMA_KEYS.some((key) => key in value);
}
