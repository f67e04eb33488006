import { HaftError, type JsonObject } from "../../base/index.js";
import type { Model, ModelEvent, ModelReply, ModelRequest, Part, ReasoningPart } from "../../models/index.js";
import { writePrompt } from "./prompt.js";
import { withProviderOptions } from "./provider-options.js";
import type { SdkModel, SdkParams, SdkResult, SdkStreamPart, SdkToolCall } from "./sdk-types.js";

/** What the provider said beside its words, which the turn has no place for. */
export interface Extras extends Pick<SdkResult, "warnings" | "providerMetadata"> {
  /** Its native calls, of every attempt. Their metadata can be a signature that it needs back. */
  calls: SdkToolCall[];
}

export interface SdkCall {
  model: SdkModel;
  /** Whatever the turn does not set, such as `topP` and `headers`, goes on from these. */
  params: SdkParams;
  streams: boolean;
  hasNativeTools: boolean;
  /** Filled in as the replies come. */
  extras: Extras;
}

const FINISH_REASONS: Record<string, ModelReply["finish_reason"]> = { length: "length", "content-filter": "refused" };

/** One call to a model of the SDK, as the `Model` that the turn asks. The provider's errors pass through as they are. */
export function sdkModel(call: SdkCall): Model {
  return {
    id: call.model.modelId,
    supports: async (capability) => capability === "images" || (capability === "native_tools" && call.hasNativeTools),
    contextWindow: async () => undefined,
    stream: (request) => readParts(partsOf(call, toParams(request, call)), call),
  };
}

function toParams(request: ModelRequest, { params, extras }: SdkCall): SdkParams {
  const { messages, tools, toolChoice = "auto", maxTokens, temperature, stop, signal } = request;
  const given = new Map(params.tools?.map((tool) => [tool.name, tool]));
  const choice =
    typeof toolChoice === "string" ? { type: toolChoice } : { type: "tool" as const, toolName: toolChoice.name };
  return {
    ...params,
    prompt: withProviderOptions(writePrompt(messages), params.prompt, extras.calls),
    tools: tools?.map(({ name, description, inputSchema }) => {
      return { ...given.get(name), type: "function" as const, name, description, inputSchema };
    }),
    toolChoice: tools && choice,
    // A constraint on the reply would leave no way to write a call.
    responseFormat: params.tools?.length ? undefined : params.responseFormat,
    ...{ maxOutputTokens: maxTokens, temperature, stopSequences: stop && [...stop], abortSignal: signal },
  };
}

/** The reply as stream parts, in whichever way the caller asked for it. */
async function* partsOf({ model, streams }: SdkCall, params: SdkParams): AsyncGenerator<SdkStreamPart, void> {
  if (!streams) {
    const { content, warnings, ...finish } = await model.doGenerate(params);
    yield { type: "stream-start", warnings };
    for (const [at, part] of content.entries()) {
      if (part.type !== "text" && part.type !== "reasoning") yield part;
      else yield { ...part, type: `${part.type}-delta`, id: String(at), delta: part.text };
    }
    return yield { ...finish, type: "finish" };
  }
  const reader = (await model.doStream(params)).stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

async function* readParts(parts: AsyncIterable<SdkStreamPart>, call: SdkCall): AsyncGenerator<ModelEvent, void> {
  const thoughts = new Map<string, ReasoningPart>();
  const calls: Part[] = [];
  let text = "";
  for await (const part of parts) {
    if (part.type === "error") throw part.error;
    if (part.type === "stream-start") call.extras.warnings = part.warnings;
    if (part.type === "text-delta") {
      text += part.delta;
      yield { type: "text", text: part.delta };
    }
    if (part.type === "reasoning-start" || part.type === "reasoning-delta" || part.type === "reasoning-end") {
      const thought = thoughts.get(part.id) ?? { type: "reasoning", text: "" };
      thoughts.set(part.id, thought);
      if (part.providerMetadata) thought.vendor = { sdk: part.providerMetadata as JsonObject };
      if (part.type !== "reasoning-delta") continue;
      thought.text += part.delta;
      yield { type: "reasoning", text: part.delta };
    }
    if (part.type === "tool-call") {
      calls.push({ type: "tool_call", id: part.toolCallId, name: part.toolName, arguments_json: part.input });
      call.extras.calls.push(part);
    }
    if (part.type !== "finish") continue;
    if (part.finishReason.unified === "error") break;
    call.extras.providerMetadata = part.providerMetadata;
    const { inputTokens, outputTokens } = part.usage;
    const { total: prompt_tokens = 0, cacheRead: cached_tokens = 0 } = inputTokens;
    const reply: ModelReply = {
      content: [...thoughts.values(), ...(text ? [{ type: "text" as const, text }] : []), ...calls],
      finish_reason: FINISH_REASONS[part.finishReason.unified] ?? "stop",
      usage: { prompt_tokens, completion_tokens: outputTokens.total ?? 0, cached_tokens },
    };
    return yield { type: "done", reply };
  }
  throw new HaftError("endpoint_failed", `the reply of ${call.model.modelId} ended before the model had finished`, {
    hint: "Try again, or read the server's log.",
  });
}
