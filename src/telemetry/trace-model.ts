import { tryParseJson } from "../base/index.js";
import {
  isRemoteModel,
  type Model,
  type ModelReply,
  type ModelRequest,
  type Part,
  textOf,
  withStream,
} from "../models/index.js";
import { type Attributes, contentAttribute, recordError, SPAN_KIND, type Telemetry } from "./tracer.js";

/** The same model, with a `chat` span for each request. */
export function traceModel(model: Model, telemetry: Telemetry): Model {
  const identity = modelAttributes(model);
  return withStream(model, async function* (request) {
    const kind = isRemoteModel(model) ? SPAN_KIND.client : SPAN_KIND.internal;
    const attributes = { "gen_ai.operation.name": "chat", ...identity, ...requestAttributes(request, telemetry) };
    const span = telemetry.tracer.startSpan(`chat ${model.id}`, { kind, attributes });
    try {
      for await (const event of model.stream(request)) {
        if (event.type === "done") span.setAttributes(replyAttributes(event.reply, telemetry));
        yield event;
      }
    } catch (error) {
      recordError(span, telemetry, error);
      throw error;
    } finally {
      span.end();
    }
  });
}

export function modelAttributes(model: Model): Attributes {
  const name = { "gen_ai.request.model": model.id };
  if (!isRemoteModel(model)) return { ...name, "gen_ai.provider.name": "haft" };
  const { hostname, port, protocol } = new URL(model.baseUrl);
  return {
    ...name,
    // The conventions name the API that is spoken, and `server.address` says who speaks it.
    "gen_ai.provider.name": hostname.endsWith("anthropic.com") ? "anthropic" : "openai",
    "server.address": hostname,
    "server.port": Number(port || (protocol === "https:" ? 443 : 80)),
  };
}

function requestAttributes({ messages, maxTokens, temperature }: ModelRequest, telemetry: Telemetry): Attributes {
  return {
    "gen_ai.request.max_tokens": maxTokens,
    "gen_ai.request.temperature": temperature,
    "gen_ai.input.messages": contentAttribute(telemetry, () =>
      messages.map(({ role, content }) => ({ role, parts: content.map(conventionalPart) })),
    ),
  };
}

function replyAttributes({ content, finish_reason: reason, usage }: ModelReply, telemetry: Telemetry): Attributes {
  const finish_reason = reason === "refused" ? "content_filter" : reason;
  return {
    "gen_ai.response.finish_reasons": [finish_reason],
    "gen_ai.usage.input_tokens": usage?.prompt_tokens,
    "gen_ai.usage.output_tokens": usage?.completion_tokens,
    "gen_ai.usage.cache_read.input_tokens": usage?.cached_tokens,
    "gen_ai.output.messages": contentAttribute(telemetry, () => [
      { role: "assistant", parts: content.map(conventionalPart), finish_reason },
    ]),
  };
}

export function conventionalPart(part: Part): object {
  switch (part.type) {
    case "text":
    case "reasoning":
      return { type: part.type, content: part.text };
    case "tool_call": {
      const args = tryParseJson(part.arguments_json) ?? part.arguments_json;
      return { type: "tool_call", id: part.id, name: part.name, arguments: args };
    }
    case "tool_result":
      return { type: "tool_call_response", id: part.call_id, response: textOf(part.content) };
    case "image":
      // An image's bytes would pass what collectors take in one request.
      return { type: "image" };
  }
}
