import { asObject, isObject, type JsonObject } from "../../base/index.js";
import { type ContentPart, mapSchemas, standardize, type Tool } from "../../tools/index.js";
import { type Message, type Part, textOf } from "../message.js";
import type { ModelRequest } from "../model.js";
import { unsupportedError } from "../remote.js";
import { replayedArguments, shortHash, type WireNames, wireSchema } from "../wire-tools.js";
import { isHosted, type ServerKind, takesPrefill } from "./servers.js";

export interface Target {
  model: string;
  kind: ServerKind;
  names: WireNames;
  streamText?: boolean;
}

const MOST_LOGPROBS = 20;
const MISTRAL_FAMILY = /mistral|mixtral|ministral|magistral|devstral|codestral|pixtral/i;

/** The body of a chat completion, in the dialect of the kind of server. */
export function writeRequest(request: ModelRequest, target: Target): JsonObject {
  const { model, kind, streamText = true } = target;
  const { maxTokens, temperature, stop, logprobs, jsonSchema, prefill } = request;
  const messages: JsonObject[] = [];
  for (const message of request.messages) messages.push(...writeMessage(message, target));
  if (prefill && !takesPrefill(kind)) throw unsupportedError(model, "a prefill");
  // Servers start a constraint after the prefill, so the reply as a whole would not follow it.
  if (prefill && (request.grammar !== undefined || jsonSchema))
    throw unsupportedError(model, "a prefill together with a grammar or a schema");
  if (prefill) messages.push({ role: "assistant", content: prefill });
  const tools = writeTools(request, target);
  const streams = tools.tools ? !(kind === "llama_server" && logprobs !== undefined) : streamText;
  return {
    model,
    messages,
    ...tools,
    ...(tools.tools && request.parallelCalls === false && { parallel_tool_calls: false }),
    ...(maxTokens !== undefined && { [kind === "openai" ? "max_completion_tokens" : "max_tokens"]: maxTokens }),
    ...(temperature !== undefined && { temperature }),
    ...(stop && stop.length > 0 && { stop: [...stop] }),
    ...(logprobs !== undefined && { logprobs: true, top_logprobs: Math.min(logprobs, MOST_LOGPROBS) }),
    ...(prefill && { continue_final_message: true, add_generation_prompt: false }),
    // llama-server refuses a prefill while the template opens a reasoning block.
    ...writeThinking(request.thinking ?? (prefill && kind === "llama_server" ? false : undefined), target),
    ...writeConstraint(request, target),
    // OpenRouter would otherwise route to a provider that ignores them.
    ...(kind === "openrouter" && (logprobs !== undefined || jsonSchema) && { provider: { require_parameters: true } }),
    ...(streams && { stream: true, stream_options: { include_usage: true } }),
    ...request.extraBody?.openai,
  };
}

function writeThinking(on: boolean | undefined, { kind, model }: Target): JsonObject {
  if (on === undefined) return {};
  if (kind === "openrouter") return { reasoning: { enabled: on } };
  if (kind === "ollama" || isHosted(kind)) return { reasoning_effort: on ? "medium" : "none" };
  return { chat_template_kwargs: { enable_thinking: on, ...(/deepseek|granite/i.test(model) && { thinking: on }) } };
}

function writeConstraint({ grammar, jsonSchema }: ModelRequest, { kind, model }: Target): JsonObject {
  if (grammar !== undefined) {
    if (kind === "vllm") return { structured_outputs: { grammar } };
    if (kind === "llama_server") return { grammar };
    throw unsupportedError(model, "a grammar");
  }
  if (!jsonSchema) return {};
  const { schema } = standardize(jsonSchema);
  const strict = !isHosted(kind) || fitsStrictMode(schema);
  return { response_format: { type: "json_schema", json_schema: { name: "reply", strict, schema } } };
}

const OUTSIDE_STRICT_MODE =
  /^(allOf|oneOf|not|if|patternProperties|propertyNames|prefixItems|uniqueItems|contains|m(in|ax)Properties|dependen.*|unevaluated.*)$/;

/** Hosted vendors refuse `strict` for a schema outside OpenAI's subset. */
function fitsStrictMode(root: JsonObject): boolean {
  let fits = root.type === "object" && !root.anyOf;
  mapSchemas(root, (schema) => {
    const required = Array.isArray(schema.required) ? schema.required : [];
    const hasFields = [schema.type].flat().includes("object") || isObject(schema.properties);
    const allRequired = Object.keys(asObject(schema.properties)).every((name) => required.includes(name));
    if (hasFields && !(allRequired && schema.additionalProperties === false)) fits = false;
    if (schema.type === undefined && !schema.anyOf && !schema.$ref) fits = false;
    if (Object.keys(schema).some((keyword) => OUTSIDE_STRICT_MODE.test(keyword))) fits = false;
    return schema;
  });
  return fits;
}

function writeTools({ tools = [], toolChoice = "auto" }: ModelRequest, { kind, names }: Target): JsonObject {
  const write = (tool: Tool): JsonObject => ({
    type: "function",
    function: {
      name: names.toWire(tool.name),
      description: tool.description,
      parameters: wireSchema(tool),
      ...(tool.extras?.openai?.strict === true && fitsStrictMode(wireSchema(tool)) && { strict: true }),
    },
  });
  // Ollama ignores tool_choice, and three servers ignore or refuse its named form. Offering less has the same effect.
  if (tools.length === 0 || (toolChoice === "none" && kind === "ollama")) return {};
  if (typeof toolChoice === "string") {
    return { tools: tools.map(write), ...(toolChoice !== "auto" && { tool_choice: toolChoice }) };
  }
  if (kind === "ollama" || kind === "llama_server" || kind === "lm_studio") {
    return { tools: tools.filter(({ name }) => name === toolChoice.name).map(write), tool_choice: "required" };
  }
  return {
    tools: tools.map(write),
    tool_choice: { type: "function", function: { name: names.toWire(toolChoice.name) } },
  };
}

function writeMessage({ role, content }: Message, target: Target): JsonObject[] {
  if (role === "assistant") return [writeAssistant(content, target)];
  if (content.every((part) => part.type === "text"))
    return [{ role: role === "system" ? role : "user", content: textOf(content) }];
  const results = content.filter((part) => part.type === "tool_result");
  const messages: JsonObject[] = results.map((result) => {
    const text = result.content.map((part) => (part.type === "text" ? part.text : "[image, shown below]")).join("\n");
    // The API has no error flag.
    const marked = result.is_error && !/^\W*error/i.test(text) ? `Error: ${text}` : text;
    return { role: "tool", tool_call_id: callId(result.call_id, target), content: marked };
  });
  // A tool message cannot hold an image, so a user message follows with them.
  const rest = results.flatMap(({ name, content: parts }): ContentPart[] => {
    const images = parts.filter((part) => part.type === "image");
    return images.length > 0 ? [{ type: "text", text: `From the result of ${name}:` }, ...images] : [];
  });
  rest.push(...content.filter((part) => part.type === "text" || part.type === "image"));
  if (rest.length === 0 && results.length > 0) return messages;
  return [...messages, { role: role === "system" ? role : "user", content: writeContent(rest) }];
}

function writeContent(parts: readonly ContentPart[]): string | JsonObject[] {
  if (parts.every((part) => part.type === "text")) return textOf(parts);
  return parts.map((part): JsonObject => {
    if (part.type === "text") return { type: "text", text: part.text };
    return { type: "image_url", image_url: { url: part.url ?? `data:${part.media_type};base64,${part.data}` } };
  });
}

function writeAssistant(content: readonly Part[], target: Target): JsonObject {
  const reasoning = content.find((part) => part.type === "reasoning");
  const { field, reasoning_details, call_extras } = asObject(reasoning?.vendor?.openai);
  const calls = content
    .filter((part) => part.type === "tool_call")
    .map(({ id, name, arguments_json: json }): JsonObject => {
      const extra = asObject(call_extras)[id];
      return {
        id: callId(id, target),
        type: "function",
        function: { name: target.names.toWire(name), arguments: replayedArguments(json) ? json : "{}" },
        ...(isObject(extra) && { extra_content: extra }),
      };
    });
  return {
    role: "assistant",
    content: textOf(content),
    ...(calls.length > 0 && { tool_calls: calls }),
    // Models that reason between calls need that reasoning back, under the name that it came by.
    ...(calls.length > 0 && reasoning && typeof field === "string" && { [field]: reasoning.text }),
    ...(reasoning_details !== undefined && { reasoning_details }),
  };
}

/** Mistral's templates take only ids of nine letters and digits. */
function callId(id: string, { model }: Target): string {
  return MISTRAL_FAMILY.test(model) && !/^[A-Za-z0-9]{9}$/.test(id) ? shortHash(id) : id;
}
