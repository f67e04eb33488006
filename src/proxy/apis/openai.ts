import { getKey, isObject, type Json, type JsonObject, stringifyJson, tryParseJson } from "../../base/index.js";
import type { ContentPart } from "../../tools/index.js";
import type { Ask, ReplyCall } from "../turn/ask.js";
import type { Origin, ToolEntry, Toolsets } from "../turn/toolset.js";
import { imageAt, leftOut } from "./content.js";
import { Fields } from "./fields.js";

// What chat completions and Responses have in common. The first nests what the second writes flat.

const SEARCH = "tool_search";
/** Where OpenAI puts tools that name no namespace. Prompts speak of these by their own names. */
const DEFAULT_NAMESPACE = "functions";
/** How the text that OpenAI encrypts begins. */
const CIPHERTEXT = /^gAAAAA[\w=-]+$/;

/** The fields of a tool, a call or a choice, in either API. */
export function inner(entry: Fields): Fields {
  const type = entry.text("type") ?? "function";
  return isObject(getKey(entry.json, type)) ? entry.requiredObject(type) : entry;
}

/** The one name by which the model knows a tool in a namespace. */
export function flatName(fields: Fields, namespace = fields.text("namespace")): string {
  const name = fields.requiredText("name");
  if (!namespace || namespace === DEFAULT_NAMESPACE) return name;
  return `${namespace}${namespace.endsWith("__") ? "" : "__"}${name}`;
}

/** `found` holds the tools that reached the conversation later, through the client's own search. */
export function readToolFields(
  body: Fields,
  toolsets: Toolsets,
  found: readonly Fields[] = [],
): Pick<Ask, "toolset" | "toolChoice" | "parallelCalls"> {
  const { toolChoice, allowed } = readChoice(body);
  const context = ["openai", found.map(({ json }) => json), allowed ?? null];
  const toolset = toolsets.read(body.list("tools"), context, () => {
    const entries = body.objects("tools").flatMap((tool) => toEntries(tool));
    const names = new Set(entries.map(nameOf));
    const later = found
      .flatMap((tool) => toEntries(tool))
      .filter((entry) => !names.has(nameOf(entry)) && names.add(nameOf(entry)));
    return [...entries, ...later].filter((entry) => !allowed || allowed.includes(nameOf(entry)));
  });
  return { toolset, toolChoice, parallelCalls: body.boolean("parallel_tool_calls") ?? true };
}

function nameOf(entry: ToolEntry): string {
  return "hosted" in entry ? entry.hosted : String(entry.definition.name);
}

function toEntries(tool: Fields, namespace?: string): ToolEntry[] {
  const type = tool.text("type") ?? "function";
  if (type === "namespace") return tool.objects("tools").flatMap((one) => toEntries(one, tool.requiredText("name")));
  if (type === SEARCH && tool.text("execution") === "client") {
    const definition = { name: SEARCH, parameters: null, ...tool.pick("description", "parameters") };
    return [{ definition, origin: { name: SEARCH, kind: SEARCH } }];
  }
  if (type !== "function" && type !== "custom") return [{ hosted: type }];
  const fields = inner(tool);
  const origin: Origin = { name: fields.requiredText("name"), namespace, kind: type };
  const rest = type === "custom" ? freeform(fields) : fields.pick("description", "parameters", "strict");
  return [{ definition: { name: flatName(fields, namespace), parameters: null, ...rest }, origin }];
}

/** A tool that takes free text becomes a function of one string. A regex is checked; a Lark grammar is only shown. */
function freeform(tool: Fields): JsonObject {
  const format = tool.object("format");
  const grammar = format?.text("type") === "grammar" ? inner(format) : undefined;
  const definition = grammar?.text("definition");
  const input: JsonObject = { type: "string", description: "The tool's whole input, as plain text." };
  if (definition && grammar?.text("syntax") === "regex") input.pattern = `^(?:${definition})$`;
  else if (definition) input.description = `The tool's whole input, as text in this Lark grammar:\n${definition}`;
  return { ...tool.pick("description"), parameters: { type: "object", properties: { input }, required: ["input"] } };
}

function readChoice(body: Fields): { toolChoice: Ask["toolChoice"]; allowed?: string[] } {
  const given = body.json.tool_choice ?? "auto";
  if (given === "auto" || given === "none" || given === "required") return { toolChoice: given };
  if (!isObject(given)) throw body.invalid("tool_choice", "must be auto, none, required or an object");
  const choice = new Fields(given, "tool_choice");
  const type = choice.text("type") ?? "function";
  if (type === "function" || type === "custom") return { toolChoice: { name: flatName(inner(choice)) } };
  if (type !== "allowed_tools") return { toolChoice: { name: type } };
  const subset = inner(choice);
  const allowed = subset.objects("tools").map(inner);
  return {
    toolChoice: subset.text("mode") === "required" ? "required" : "auto",
    allowed: allowed.map((tool) => (tool.text("name") ? flatName(tool) : tool.requiredText("type"))),
  };
}

/** The arguments of an earlier call, a freeform one's included, as JSON text. */
export function argumentsOf(call: Fields): string {
  const { input, arguments: args } = call.json;
  if (typeof input === "string") return stringifyJson({ input });
  return typeof args === "string" ? args : stringifyJson(args ?? {});
}

export function freeformInput({ arguments_json }: ReplyCall): Json {
  return (tryParseJson(arguments_json) as JsonObject).input ?? "";
}

export function readContent(holder: Fields, key: string, warnings: string[]): ContentPart[] {
  if (!Array.isArray(holder.json[key])) return [{ type: "text", text: holder.text(key) ?? "" }];
  return holder.objects(key).map((part): ContentPart => {
    const type = part.text("type") ?? "text";
    if (type.endsWith("text")) return { type: "text", text: part.requiredText("text") };
    if (type === "refusal") return { type: "text", text: part.requiredText("refusal") };
    // Codex marks what one agent tells another as encrypted, though only OpenAI encrypts it.
    const marked = part.text("encrypted_content");
    if (marked !== undefined && !CIPHERTEXT.test(marked)) return { type: "text", text: marked };
    const url = isObject(part.json.image_url) ? part.requiredObject("image_url").text("url") : part.text("image_url");
    return url ? imageAt(url) : leftOut(type, warnings);
  });
}

export function readAnswerSchema(format: Fields | undefined): JsonObject | undefined {
  const type = format?.text("type");
  if (!format || (type !== "json_schema" && type !== "json_object")) return undefined;
  return inner(format).object("schema")?.json ?? { type: "object" };
}

/** No effort is a switch that every server has a word for. Any other goes on as it is. */
export function readEffort(effort: string | undefined): { thinking?: false; extra?: JsonObject } {
  if (effort === undefined) return {};
  return effort === "none" ? { thinking: false } : { extra: { reasoning_effort: effort } };
}
