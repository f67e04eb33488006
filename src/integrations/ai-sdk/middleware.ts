import type { LanguageModelMiddleware } from "ai";
import type { Profile } from "../../advisor/index.js";
import type { Json, JsonObject } from "../../base/index.js";
import { type AnswerEvent, Answerer, type AnswerOptions, type Ask, Toolsets } from "../../proxy/index.js";
import { readPrompt } from "./prompt.js";
import { toResult, toStream } from "./result.js";
import { type Extras, sdkModel } from "./sdk-model.js";
import type { SdkModel, SdkParams } from "./sdk-types.js";

export interface HaftMiddlewareOptions extends AnswerOptions {
  /** What `ab-test` measured on the model. It is used when no format or protocol is given. */
  profile?: Profile;
}

/**
 * For `wrapLanguageModel`: gives any model valid tool calls. It never runs a tool, so the SDK's own loop, approvals
 * and callbacks work as before.
 */
export function haftMiddleware(options: HaftMiddlewareOptions = {}): LanguageModelMiddleware {
  const { profile, protocol, recording, without = [] } = options;
  // The SDK's models give no probabilities, so asking one whether a tool fits would be a request for nothing.
  const answerer = new Answerer({ ...options, without: [...without, "fit"] });
  const toolsets = new Toolsets();
  const hasNativeTools = (protocol ?? profile?.protocol) === "native";
  const passes = ({ tools = [], prompt }: SdkParams): boolean =>
    !recording && tools.length === 0 && (hasNativeTools || prompt.every(({ role }) => role !== "tool"));

  function answer(model: SdkModel, params: SdkParams, streams: boolean, signal: AbortSignal | undefined): Answer {
    const ask = readParams(params, toolsets);
    const extras: Extras = { warnings: [], calls: [] };
    const asked = sdkModel({ model, params, streams, hasNativeTools, extras });
    const events = answerer.answer(ask, { upstream: () => ({ model: asked, profile }), signal, callIdPrefix: "call_" });
    return { ask, events, extras };
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate({ model, params, doGenerate }) {
      if (passes(params)) return doGenerate();
      const { events, extras } = answer(model, params, false, params.abortSignal);
      for await (const event of events) if (event.type === "done") return toResult(event.reply, extras);
      throw new Error("the answer ended without a reply");
    },
    async wrapStream({ model, params, doStream }) {
      if (passes(params)) return doStream();
      const left = new AbortController();
      const signal = params.abortSignal ? AbortSignal.any([params.abortSignal, left.signal]) : left.signal;
      const { ask, events, extras } = answer(model, params, true, signal);
      return { stream: await toStream(events, [...ask.warnings, ...ask.toolset.warnings], extras, left) };
    },
  };
}

interface Answer {
  ask: Ask;
  events: AsyncGenerator<AnswerEvent, void>;
  extras: Extras;
}

function readParams(params: SdkParams, toolsets: Toolsets): Ask {
  const { tools = [], toolChoice = { type: "auto" }, responseFormat: format } = params;
  const warnings: string[] = [];
  const toolset = toolsets.read(tools as Json[], "sdk", () =>
    tools.map((tool) => {
      if (tool.type !== "function") return { hosted: tool.name };
      const { name, description = "", inputSchema } = tool;
      return { definition: { name, description, parameters: inputSchema as JsonObject } };
    }),
  );
  return {
    messages: readPrompt(params.prompt, warnings),
    toolset,
    toolChoice: toolChoice.type === "tool" ? { name: toolChoice.toolName } : toolChoice.type,
    parallelCalls: true,
    sampling: { maxTokens: params.maxOutputTokens, temperature: params.temperature, stop: params.stopSequences },
    answerSchema: format?.type === "json" ? ((format.schema ?? {}) as JsonObject) : undefined,
    warnings,
  };
}
