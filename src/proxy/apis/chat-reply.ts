import { type JsonObject, stringifyJson } from "../../base/index.js";
import type { Usage } from "../../models/index.js";
import type { Failure } from "../http/failure.js";
import { type Delta, newId, type Reply, type ReplyCall, reportOf } from "../turn/ask.js";
import type { Toolset } from "../turn/toolset.js";
import { type ReplyWriter, unixTime } from "./api.js";
import { failureEvent } from "./errors.js";
import { freeformInput } from "./openai.js";

const FINISH_REASONS: Partial<Record<Reply["status"], string>> = {
  calls: "tool_calls",
  length: "length",
  refused: "content_filter",
};
const DONE = "data: [DONE]\n\n";

export class ChatWriter implements ReplyWriter {
  readonly #head: JsonObject;
  readonly #toolset: Toolset;
  readonly #sendsUsage: boolean;

  constructor(model: string, toolset: Toolset, sendsUsage: boolean) {
    this.#head = { id: newId("chatcmpl-"), object: "chat.completion.chunk", created: unixTime(), model };
    this.#toolset = toolset;
    this.#sendsUsage = sendsUsage;
  }

  whole(reply: Reply): JsonObject {
    const { text, reasoning, calls } = reply;
    const message = {
      role: "assistant",
      content: text === "" && calls.length > 0 ? null : text,
      refusal: null,
      ...(reasoning !== "" && { reasoning_content: reasoning }),
      ...(calls.length > 0 && { tool_calls: calls.map((call) => this.#call(call)) }),
    };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: FINISH_REASONS[reply.status] ?? "stop" }];
    return { ...this.#head, object: "chat.completion", choices, usage: usageOf(reply.usage), haft: reportOf(reply) };
  }

  open(): string {
    return this.#chunk({ role: "assistant", content: "" });
  }

  delta({ type, text }: Delta): string {
    return this.#chunk(type === "text" ? { content: text } : { reasoning_content: text });
  }

  heartbeat(): string {
    return this.#chunk({});
  }

  finish(reply: Reply): string {
    return [
      ...reply.calls.map((call, index) => this.#chunk({ tool_calls: [{ index, ...this.#call(call) }] })),
      this.#chunk({}, FINISH_REASONS[reply.status] ?? "stop", { haft: reportOf(reply) }),
      this.#sendsUsage ? event({ ...this.#head, choices: [], usage: usageOf(reply.usage) }) : "",
      DONE,
    ].join("");
  }

  fail(failure: Failure): string {
    return failureEvent(failure, false);
  }

  #call(call: ReplyCall): JsonObject {
    const { id, name, arguments_json } = call;
    if (this.#toolset.origins.get(name)?.kind === "custom")
      return { id, type: "custom", custom: { name, input: freeformInput(call) } };
    return { id, type: "function", function: { name, arguments: arguments_json } };
  }

  #chunk(delta: JsonObject, finish_reason: string | null = null, more?: JsonObject): string {
    return event({ ...this.#head, choices: [{ index: 0, delta, finish_reason }], ...more });
  }
}

function event(data: JsonObject): string {
  return `data: ${stringifyJson(data)}\n\n`;
}

function usageOf({ prompt_tokens, completion_tokens, cached_tokens }: Usage): JsonObject {
  const total_tokens = prompt_tokens + completion_tokens;
  return { prompt_tokens, completion_tokens, total_tokens, prompt_tokens_details: { cached_tokens } };
}
