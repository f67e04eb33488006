import { asObject, asObjects, isObject, type JsonObject } from "../../base/index.js";
import { standardize, type Tool } from "../../tools/index.js";
import { type Quirk, without } from "../adapter.js";
import { type Message, type Part, textOf } from "../message.js";
import type { ModelRequest } from "../model.js";
import { unsupportedError } from "../remote.js";
import { replayedArguments, shortHash, type WireNames, wireSchema } from "../wire-tools.js";

/** The API requires a cap, and every model takes this one. */
const DEFAULT_MAX_TOKENS = 4096;
const SMALLEST_THINKING_BUDGET = 1024;
/** The API refuses a field that it does not know, and `defer_loading` would hide a tool that Haft has chosen. */
const TOOL_OPTIONS = new Set(["strict", "cache_control", "input_examples", "eager_input_streaming"]);

export function writeRequest(request: ModelRequest, model: string, names: WireNames): JsonObject {
  const { tools = [], toolChoice = "auto", temperature, stop = [], thinking, jsonSchema } = request;
  if (request.grammar !== undefined) throw unsupportedError(model, "a grammar");
  if (request.logprobs !== undefined) throw unsupportedError(model, "logprobs");
  if (request.prefill) throw unsupportedError(model, "a prefill");
  const system = writeSystem(request.messages, names);
  const single = request.parallelCalls === false && toolChoice !== "none";
  const choice = { ...writeToolChoice(toolChoice, names), ...(single && { disable_parallel_tool_use: true }) };
  // The API refuses a stop sequence that is only white space.
  const stops = stop.filter((sequence) => sequence.trim() !== "");
  return {
    model,
    max_tokens: request.maxTokens ?? DEFAULT_MAX_TOKENS,
    ...(system && { system }),
    messages: writeMessages(request.messages, names),
    ...(tools.length > 0 && { tools: tools.map((tool) => writeTool(tool, names)) }),
    ...(tools.length > 0 && (toolChoice !== "auto" || single) && { tool_choice: choice }),
    ...(temperature !== undefined && !thinking && { temperature }),
    ...(stops.length > 0 && { stop_sequences: stops }),
    ...(thinking !== undefined && { thinking: { type: thinking ? "adaptive" : "disabled" } }),
    ...(jsonSchema && { output_config: { format: { type: "json_schema", schema: standardize(jsonSchema).schema } } }),
    stream: true,
    ...request.extraBody?.anthropic,
  };
}

/** One text, unless a message has several parts or a cache mark, which only blocks can keep. */
function writeSystem(messages: readonly Message[], names: WireNames): string | JsonObject[] {
  const system = messages.filter(({ role }) => role === "system");
  const isPlain = system.every(({ content }) => content.length < 2 && !content[0]?.cache_control);
  if (isPlain) return system.map(({ content }) => textOf(content)).join("\n\n");
  return system.flatMap(({ content }) => content.flatMap((part) => writeMarkedPart(part, names)));
}

function writeTool(tool: Tool, names: WireNames): JsonObject {
  const { name, description, extras } = tool;
  const options = Object.entries(extras?.anthropic ?? {}).filter(([key]) => TOOL_OPTIONS.has(key));
  return { name: names.toWire(name), description, input_schema: wireSchema(tool), ...Object.fromEntries(options) };
}

function writeToolChoice(choice: NonNullable<ModelRequest["toolChoice"]>, names: WireNames): JsonObject {
  if (typeof choice === "object") return { type: "tool", name: names.toWire(choice.name) };
  return { type: choice === "required" ? "any" : choice };
}

/** Roles alternate, and a user message has all its results ahead of any text. */
function writeMessages(messages: readonly Message[], names: WireNames): JsonObject[] {
  const turns: { role: string; content: JsonObject[] }[] = [];
  for (const message of messages.filter(({ role }) => role !== "system")) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = message.content.flatMap((part) => writeMarkedPart(part, names));
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  const rank = (block: JsonObject): number => (block.type === "tool_result" ? 0 : 1);
  return turns.map(({ role, content }) => ({ role, content: content.sort((a, b) => rank(a) - rank(b)) }));
}

function writeMarkedPart(part: Part, names: WireNames): JsonObject[] {
  const { cache_control } = part;
  return writePart(part, names).map((block) => (cache_control ? { ...block, cache_control } : block));
}

function writePart(part: Part, names: WireNames): JsonObject[] {
  switch (part.type) {
    case "text":
      return part.text.trim() === "" ? [] : [{ type: "text", text: part.text }];
    case "image":
      if (part.url) return [{ type: "image", source: { type: "url", url: part.url } }];
      return [{ type: "image", source: { type: "base64", media_type: part.media_type, data: part.data } }];
    case "reasoning":
      // Another model's reasoning has no signature, and would be refused.
      return isObject(part.vendor?.anthropic) ? [part.vendor.anthropic] : [];
    case "tool_call": {
      const input = replayedArguments(part.arguments_json) ?? {};
      return [{ type: "tool_use", id: callId(part.id), name: names.toWire(part.name), input }];
    }
    case "tool_result": {
      const blocks = part.content.flatMap((inner) => writePart(inner, names));
      // An error must say something.
      const content = blocks.length === 0 && part.is_error ? "The tool failed." : blocks;
      return [{ type: "tool_result", tool_use_id: callId(part.call_id), content, is_error: part.is_error }];
    }
  }
}

function callId(id: string): string {
  return /^[\w-]+$/.test(id) ? id : `toolu_${shortHash(id)}`;
}

function thinkingType(body: JsonObject): unknown {
  return asObject(body.thinking).type;
}

function forcesCall(body: JsonObject): boolean {
  return ["any", "tool"].includes(String(asObject(body.tool_choice).type));
}

/** The first that explains a refusal is tried, so the more particular come first. */
export const QUIRKS: readonly Quirk[] = [
  {
    // Thinking blocks are bound to the tools and messages before them, which change when tools are selected anew.
    explains: (complaint) => /bound to a different conversation|invalid .?signature/i.test(complaint),
    mend(body) {
      const messages = asObjects(body.messages).map((message) => ({
        ...message,
        content: asObjects(message.content).filter(({ type }) => type !== "thinking" && type !== "redacted_thinking"),
      }));
      body.messages = messages.filter(({ content }) => content.length > 0);
    },
    passing: true,
  },
  {
    explains: (complaint, body) => forcesCall(body) && /tool_choice/.test(complaint),
    mend(body) {
      if (forcesCall(body)) delete body.tool_choice;
    },
  },
  {
    explains: (complaint, body) => "temperature" in body && /temperature/.test(complaint) && !/range/.test(complaint),
    mend: (body) => delete body.temperature,
  },
  {
    // Older models think only to a budget, which must be less than the cap.
    explains: (complaint, body) => thinkingType(body) === "adaptive" && /adaptive/.test(complaint),
    mend(body) {
      if (thinkingType(body) !== "adaptive") return;
      const budget = Math.max(SMALLEST_THINKING_BUDGET, Math.floor(Number(body.max_tokens) / 2));
      body.thinking = { type: "enabled", budget_tokens: budget };
      if (Number(body.max_tokens) <= budget) body.max_tokens = Number(body.max_tokens) + budget;
    },
  },
  {
    explains: (complaint, body) => thinkingType(body) === "disabled" && /thinking/i.test(complaint),
    mend(body) {
      if (thinkingType(body) === "disabled") delete body.thinking;
    },
  },
  ...["top_p", "top_k", "stream"].map(without),
];
