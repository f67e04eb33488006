import { type JsonObject, stringifyJson } from "../../base/index.js";
import type { Message, Part } from "../../models/index.js";
import type { ContentPart } from "../../tools/index.js";
import type { Ask } from "../turn/ask.js";
import { roughTokens } from "../turn/sizes.js";
import type { ToolEntry, Toolsets } from "../turn/toolset.js";
import type { Api } from "./api.js";
import { imageAt, leftOut } from "./content.js";
import type { Fields } from "./fields.js";
import { MessagesWriter, UNSIGNED } from "./messages-reply.js";

/** Anthropic's Messages API. */
export function messagesApi(toolsets: Toolsets): Api {
  return {
    upstream: "anthropic",
    read(body, model) {
      const ask = readRequest(body, toolsets);
      const writer = new MessagesWriter(model, roughTokens(ask), ask.thinking !== false);
      return { ask, writer, callIdPrefix: "toolu_" };
    },
  };
}

function readRequest(body: Fields, toolsets: Toolsets): Ask {
  const warnings: string[] = [];
  const system: Message = { role: "system", content: readBlocks(body, "system", warnings) };
  const choice = body.object("tool_choice");
  const thinking = body.object("thinking");
  const sampling = body.pick("top_p", "top_k");
  const format = body.object("output_config")?.object("format") ?? body.object("output_format");
  return {
    messages: [system, ...body.objects("messages").flatMap((message) => readMessage(message, warnings))],
    toolset: toolsets.read(body.list("tools"), "anthropic", () => body.objects("tools").map(toEntry)),
    toolChoice: readChoice(choice),
    parallelCalls: choice?.boolean("disable_parallel_tool_use") !== true,
    thinking: thinking && thinking.text("type") !== "disabled",
    sampling: {
      maxTokens: body.count("max_tokens"),
      temperature: body.number("temperature"),
      stop: body.texts("stop_sequences"),
      extraBody: {
        openai: sampling,
        anthropic: { ...sampling, ...body.pick("thinking", "metadata"), ...cacheMark(body) },
      },
    },
    answerSchema: format?.object("schema")?.json,
    warnings,
  };
}

function toEntry(tool: Fields): ToolEntry {
  const type = tool.text("type") ?? "custom";
  if (type !== "custom") return { hosted: type };
  const fields = tool.pick("name", "description", "input_schema", "strict", "input_examples");
  return { definition: { input_schema: null, ...fields, ...cacheMark(tool) } };
}

function readChoice(choice: Fields | undefined): Ask["toolChoice"] {
  if (!choice) return "auto";
  const type = choice.requiredText("type");
  if (type === "auto" || type === "none") return type;
  if (type === "any") return "required";
  if (type === "tool") return { name: choice.requiredText("name") };
  throw choice.invalid("type", "must be auto, any, tool or none");
}

/** Its other fields need beta headers, which only a forwarded request carries. */
function cacheMark(block: Fields): { cache_control?: JsonObject } {
  const mark = block.object("cache_control");
  return mark ? { cache_control: mark.pick("type", "ttl") } : {};
}

function readMessage(message: Fields, warnings: string[]): Message[] {
  const role = message.requiredText("role");
  if (role !== "user" && role !== "assistant" && role !== "system")
    throw message.invalid("role", "must be user or assistant");
  const parts = readBlocks(message, "content", warnings);
  const results = parts.filter((part) => part.type === "tool_result");
  if (results.length === 0) return [{ role, content: parts }];
  const rest = parts.filter((part) => part.type !== "tool_result");
  return [{ role: "tool", content: results }, ...(rest.length > 0 ? [{ role, content: rest } as const] : [])];
}

function readBlocks(holder: Fields, key: string, warnings: string[]): Part[] {
  if (!Array.isArray(holder.json[key])) return [{ type: "text", text: holder.text(key) ?? "" }];
  return holder.objects(key).map((block) => Object.assign(readBlock(block, warnings), cacheMark(block)));
}

function readBlock(block: Fields, warnings: string[]): Part {
  switch (block.requiredText("type")) {
    case "thinking":
    case "redacted_thinking": {
      const isSigned = block.text("data") ?? (block.text("signature") || UNSIGNED) !== UNSIGNED;
      const text = block.text("thinking") ?? "";
      return { type: "reasoning", text, ...(isSigned && { vendor: { anthropic: block.json } }) };
    }
    case "tool_use": {
      const [id, name] = [block.requiredText("id"), block.requiredText("name")];
      return { type: "tool_call", id, name, arguments_json: stringifyJson(block.json.input ?? {}) };
    }
    case "tool_result": {
      const content = Array.isArray(block.json.content)
        ? block.objects("content").map((inner) => readContent(inner, warnings))
        : [{ type: "text" as const, text: block.text("content") ?? "" }];
      const is_error = block.boolean("is_error") ?? false;
      return { type: "tool_result", call_id: block.requiredText("tool_use_id"), name: "", content, is_error };
    }
    default:
      return readContent(block, warnings);
  }
}

function readContent(block: Fields, warnings: string[]): ContentPart {
  const type = block.requiredText("type");
  if (type === "text") return { type, text: block.requiredText("text") };
  if (type === "tool_reference") return { type: "text", text: `${block.requiredText("tool_name")} can now be called.` };
  if (type !== "image" && type !== "document") return leftOut(type, warnings);
  const source = block.requiredObject("source");
  const kind = `${source.requiredText("type")} ${type}`;
  if (kind === "text document") return { type: "text", text: source.requiredText("data") };
  if (kind === "url image") return imageAt(source.requiredText("url"));
  if (kind !== "base64 image") return leftOut(type, warnings);
  return { type: "image", media_type: source.requiredText("media_type"), data: source.requiredText("data") };
}
