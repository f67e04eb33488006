import { type AnswerEvent, type Reply, reportOf } from "../../proxy/index.js";
import type { Extras } from "./sdk-model.js";
import type { SdkResult, SdkStreamPart, SdkToolCall } from "./sdk-types.js";

const FINISH_REASONS: Record<Reply["status"], SdkResult["finishReason"]["unified"]> = {
  answer: "stop",
  calls: "tool-calls",
  length: "length",
  refused: "content-filter",
  invalid_call: "error",
  invalid_answer: "stop",
};

export function toResult(reply: Reply, extras: Extras): SdkResult {
  const words = (["reasoning", "text"] as const).flatMap((type) => (reply[type] ? { type, text: reply[type] } : []));
  const warnings = [...extras.warnings, ...asWarnings(reply.warnings)];
  return { content: [...words, ...callsOf(reply, extras)], warnings, ...finishOf(reply, extras) };
}

/** A failure before the first event rejects, which is when the SDK retries. */
export async function toStream(
  events: AsyncGenerator<AnswerEvent, void>,
  warnings: readonly string[],
  extras: Extras,
  left: AbortController,
): Promise<ReadableStream<SdkStreamPart>> {
  const first = await events.next();

  async function* parts(): AsyncGenerator<SdkStreamPart, void> {
    yield { type: "stream-start", warnings: [...extras.warnings, ...asWarnings(warnings)] };
    let open: { type: "text" | "reasoning"; id: string } | undefined;
    let count = 0;
    for (let next = first; !next.done; next = await events.next()) {
      const event = next.value;
      if (open && open.type !== event.type) yield { type: `${open.type}-end`, id: open.id };
      if (event.type === "done") {
        for (const call of callsOf(event.reply, extras)) {
          yield { type: "tool-input-start", id: call.toolCallId, toolName: call.toolName };
          yield { type: "tool-input-delta", id: call.toolCallId, delta: call.input };
          yield { type: "tool-input-end", id: call.toolCallId };
          yield call;
        }
        return yield { type: "finish", ...finishOf(event.reply, extras) };
      }
      if (open?.type !== event.type) {
        open = { type: event.type, id: String(count++) };
        yield { type: `${event.type}-start`, id: open.id };
      }
      yield { type: `${event.type}-delta`, id: open.id, delta: event.text };
    }
  }

  const source = parts();
  return new ReadableStream({
    async pull(controller) {
      const next = await source.next().catch((error: unknown) => {
        if (error instanceof Error && error.name === "AbortError") throw error;
        return { done: false, value: { type: "error", error } } as const;
      });
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    async cancel() {
      left.abort();
      await events.return();
    },
  });
}

function callsOf({ calls }: Reply, extras: Extras): SdkToolCall[] {
  return calls.map(({ id, upstream_id, name, arguments_json: input }) => {
    const { providerMetadata } = extras.calls.findLast(({ toolCallId }) => toolCallId === upstream_id) ?? {};
    return { type: "tool-call", toolCallId: id, toolName: name, input, ...(providerMetadata && { providerMetadata }) };
  });
}

function finishOf(reply: Reply, extras: Extras): Pick<SdkResult, "finishReason" | "usage" | "providerMetadata"> {
  const { prompt_tokens: total, cached_tokens: cacheRead, completion_tokens } = reply.usage;
  return {
    finishReason: { unified: FINISH_REASONS[reply.status], raw: reply.status },
    usage: {
      inputTokens: { total, noCache: total - cacheRead, cacheRead, cacheWrite: undefined },
      outputTokens: { total: completion_tokens, text: undefined, reasoning: undefined },
    },
    providerMetadata: { ...extras.providerMetadata, haft: reportOf(reply) } as SdkResult["providerMetadata"],
  };
}

function asWarnings(messages: readonly string[]): SdkResult["warnings"] {
  return messages.map((message) => ({ type: "other", message }));
}
