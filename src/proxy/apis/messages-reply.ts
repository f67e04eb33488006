import { type JsonObject, tryParseJson } from "../../base/index.js";
import type { Usage } from "../../models/index.js";
import type { Failure } from "../http/failure.js";
import { type Delta, newId, type Reply, reportOf } from "../turn/ask.js";
import { namedEvent, type ReplyWriter } from "./api.js";
import { failureEvent } from "./errors.js";

/** Clients drop a thinking block that has no signature. This one marks it as Haft's when it comes back. */
export const UNSIGNED = "haft";

const STOP_REASONS: Partial<Record<Reply["status"], string>> = {
  calls: "tool_use",
  length: "max_tokens",
  refused: "refusal",
};

export class MessagesWriter implements ReplyWriter {
  readonly #head: JsonObject;
  readonly #estimatedTokens: number;
  readonly #showsReasoning: boolean;
  #open: Delta["type"] | undefined;
  #index = -1;

  constructor(model: string, estimatedTokens: number, showsReasoning: boolean) {
    this.#head = { id: newId("msg_"), type: "message", role: "assistant", model };
    this.#estimatedTokens = estimatedTokens;
    this.#showsReasoning = showsReasoning;
  }

  whole(reply: Reply): JsonObject {
    const { reasoning, text, calls } = reply;
    const content: JsonObject[] = [];
    if (reasoning && this.#showsReasoning) content.push({ type: "thinking", thinking: reasoning, signature: UNSIGNED });
    if (text) content.push({ type: "text", text });
    for (const { id, name, arguments_json } of calls)
      content.push({ type: "tool_use", id, name, input: tryParseJson(arguments_json) ?? {} });
    return { ...this.#head, content, ...stopOf(reply), usage: usageOf(reply.usage), haft: reportOf(reply) };
  }

  /** The real count comes only at the end, where it replaces this estimate. */
  open(): string {
    const usage = usageOf({ prompt_tokens: this.#estimatedTokens, completion_tokens: 0, cached_tokens: 0 });
    const message = { ...this.#head, content: [], stop_reason: null, stop_sequence: null, usage };
    return namedEvent("message_start", { message });
  }

  delta({ type, text }: Delta): string {
    if (type === "reasoning" && !this.#showsReasoning) return this.heartbeat();
    let before = "";
    if (this.#open !== type) {
      before = this.#start(type === "text" ? { type, text: "" } : { type: "thinking", thinking: "", signature: "" });
      this.#open = type;
    }
    return (
      before + this.#extend(type === "text" ? { type: "text_delta", text } : { type: "thinking_delta", thinking: text })
    );
  }

  heartbeat(): string {
    return namedEvent("ping");
  }

  finish(reply: Reply): string {
    const calls = reply.calls.map(({ id, name, arguments_json }) => {
      const start = this.#start({ type: "tool_use", id, name, input: {} });
      return start + this.#extend({ type: "input_json_delta", partial_json: arguments_json });
    });
    const end = { delta: stopOf(reply), usage: usageOf(reply.usage), haft: reportOf(reply) };
    return [...calls, this.#stop(), namedEvent("message_delta", end), namedEvent("message_stop")].join("");
  }

  fail(failure: Failure): string {
    return failureEvent(failure, true);
  }

  #start(content_block: JsonObject): string {
    return this.#stop() + namedEvent("content_block_start", { index: ++this.#index, content_block });
  }

  #extend(delta: JsonObject): string {
    return namedEvent("content_block_delta", { index: this.#index, delta });
  }

  #stop(): string {
    const signature = this.#open === "reasoning" ? this.#extend({ type: "signature_delta", signature: UNSIGNED }) : "";
    this.#open = undefined;
    return this.#index < 0 ? "" : signature + namedEvent("content_block_stop", { index: this.#index });
  }
}

function stopOf({ status }: Reply): JsonObject {
  return { stop_reason: STOP_REASONS[status] ?? "end_turn", stop_sequence: null };
}

/** Anthropic counts cached tokens apart from the rest. */
function usageOf({ prompt_tokens, completion_tokens, cached_tokens }: Usage): JsonObject {
  return {
    input_tokens: Math.max(0, prompt_tokens - cached_tokens),
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: cached_tokens,
    output_tokens: completion_tokens,
  };
}
