import { estimateTokens, isHaftError, stringifyJson } from "../../base/index.js";
import {
  failureReason,
  type Model,
  type ModelEvent,
  type ModelRequest,
  type Usage,
  withStream,
} from "../../models/index.js";
import type { Claim, Prices } from "./budget.js";
import type { Limiter, Outcome, Permit } from "./limiter.js";

/** After a 429 that does not say how long to wait. */
const DEFAULT_PAUSE_MS = 500;
/** Providers charge for an image by its size on screen, which its bytes do not tell. */
const IMAGE_CHARACTERS = 4000;

/** The same model, with each of its requests and retries let through by `limiter`. */
export function limitModel(model: Model, limiter: Limiter, prices?: Prices): Model {
  return withStream(model, (request) => streamWithin(model, limiter, request, prices));
}

async function* streamWithin(
  model: Model,
  limiter: Limiter,
  request: ModelRequest,
  prices: Prices | undefined,
): AsyncGenerator<ModelEvent, void> {
  const claim: Claim = { model: model.id, prompt_tokens: promptTokens(request), max_tokens: request.maxTokens, prices };
  // The first wait comes before the client's deadline starts, so a long line does not time a request out.
  let permit: Permit = await limiter.admit(claim, request.signal);
  let tries = 0;
  let characters = 0;
  const estimated = (): Usage => ({
    prompt_tokens: claim.prompt_tokens,
    completion_tokens: characters && estimateTokens(characters),
    cached_tokens: 0,
  });
  const gate = {
    async enter(signal: AbortSignal): Promise<void> {
      if (tries++ === 0) return;
      permit.settle({ usage: null, answered: false });
      permit = await limiter.admit(claim, signal);
    },
    fail: (error: unknown): void => permit.settle(outcomeOf(error, estimated(), characters > 0)),
  };
  try {
    for await (const event of model.stream({ ...request, gate })) {
      if (event.type === "done") permit.settle({ usage: event.reply.usage ?? estimated(), answered: true });
      else if (event.type !== "call_start") characters += ("text" in event ? event.text : event.delta).length;
      yield event;
    }
  } catch (error) {
    gate.fail(error);
    throw error;
  } finally {
    permit.settle({ usage: estimated(), answered: false });
  }
}

/** A request that the server turned down is free. One that was cut short may still be billed. */
function outcomeOf(error: unknown, estimated: Usage, begun: boolean): Outcome {
  if (begun || !isHaftError(error)) return { usage: estimated, answered: false };
  const { status, retry_after_ms: asked } = error.details;
  if (error.code === "endpoint_rate_limited" && failureReason(error) !== "no_credit")
    return { usage: null, answered: false, pause_ms: typeof asked === "number" ? asked : DEFAULT_PAUSE_MS };
  const cutShort = status === undefined && (error.code === "endpoint_timeout" || error.code === "endpoint_failed");
  return { usage: cutShort ? estimated : null, answered: false };
}

function promptTokens({ messages, tools = [] }: ModelRequest): number {
  let characters = 0;
  for (const { name, description, inputSchema } of tools)
    characters += name.length + description.length + stringifyJson(inputSchema).length;
  for (const part of messages.flatMap(({ content }) => content)) {
    for (const piece of part.type === "tool_result" ? part.content : [part]) {
      if (piece.type === "image") characters += IMAGE_CHARACTERS;
      else characters += "text" in piece ? piece.text.length : stringifyJson(piece).length;
    }
  }
  return estimateTokens(characters);
}
