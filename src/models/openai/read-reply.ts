import {
  asCount,
  asObject,
  asObjects,
  asText,
  enforceLimit,
  HaftError,
  isObject,
  type Json,
  type JsonObject,
} from "../../base/index.js";
import { brokenReplyError, OTHER_PROTOCOL, unreadableReplyError } from "../http/failures.js";
import type { Payload } from "../http/read-body.js";
import type { Part } from "../message.js";
import type { ModelEvent, ModelReply, TokenLogprob, Usage } from "../model.js";
import type { WireNames } from "../wire-tools.js";
import { CallCollector } from "./call-collector.js";
import { isHosted, type ServerKind } from "./servers.js";

export interface ReplyContext {
  url: string;
  kind: ServerKind;
  names: WireNames;
  prefill?: string;
  maxTokens?: number;
  /** Stop sequences that the server would not take, so that they are applied here. */
  stop?: readonly string[];
}

const CUT_OFF = /^(length|max_tokens|model_length)$/i;
const FAILED = /^(error|abort|insufficient_system_resource)$/;
/** vLLM's stand-in for a missing log probability. */
const MISSING_LOGPROB = -9999;
/** An empty reply still costs a few tokens, for the end of the turn and an empty thinking block. */
const TOKENS_IN_EMPTY_REPLY = 8;

/** The events of a chat completion, whether it is streamed or whole. */
export async function* readReply(
  payloads: AsyncIterable<Payload>,
  context: ReplyContext,
): AsyncGenerator<ModelEvent, void> {
  const reply = new Reply(context);
  let complete = false;
  let size = 0;
  for await (const payload of payloads) {
    complete = payload.kind !== "event";
    if (payload.kind === "closed") break;
    for (const event of reply.add(asObject(payload.data), payload.kind === "whole")) {
      size += "text" in event ? event.text.length : "delta" in event ? event.delta.length : 0;
      enforceLimit("replyBytes", size, "the model's reply");
      yield event;
    }
  }
  yield* reply.finish(complete);
}

class Reply {
  readonly #context: ReplyContext;
  readonly #calls: CallCollector;
  readonly #details: JsonObject[] = [];
  readonly #logprobs: TokenLogprob[] = [];
  #text = "";
  #reasoning = "";
  #reasoningField: string | undefined;
  #finishReason = "";
  #usage: Usage | null = null;
  #refused = false;
  #answered = false;
  #wroteText = false;

  constructor(context: ReplyContext) {
    this.#context = context;
    this.#calls = new CallCollector(context.names);
  }

  *add(chunk: JsonObject, whole: boolean): Generator<ModelEvent> {
    this.#usage = readUsage(asObject(chunk.usage)) ?? this.#usage;
    const choice = asObjects(chunk.choices).find(({ index }) => whole || !index);
    if (!choice || (whole && !isObject(choice.message ?? choice.delta))) return;
    const { url } = this.#context;
    this.#finishReason = asText(choice.finish_reason) || this.#finishReason;
    if (FAILED.test(this.#finishReason)) throw brokenReplyError(url, `ended with "${this.#finishReason}"`);
    const delta = asObject(choice.delta ?? choice.message);

    const field = asText(delta.reasoning_content) ? "reasoning_content" : "reasoning";
    if (asText(delta[field])) this.#reasoningField = field;
    const reasoning = asText(delta[field]) + partsText(asObjects(delta.content).flatMap((part) => part.thinking ?? []));
    this.#reasoning += reasoning;
    if (reasoning) yield { type: "reasoning", text: reasoning };
    for (const detail of asObjects(delta.reasoning_details)) this.#addDetail(detail, whole);

    this.#refused ||= asText(delta.refusal) !== "";
    const text = this.#withPrefill(partsText(delta.content) + asText(delta.refusal));
    this.#answered = true;
    this.#text += text;
    if (text) yield { type: "text", text };

    for (const entry of asObjects(delta.tool_calls)) yield* this.#calls.add(entry, whole);
    if (isObject(delta.function_call)) yield* this.#calls.add({ function: delta.function_call }, whole);
    for (const entry of asObjects(asObject(choice.logprobs).content)) {
      const top = asObjects(entry.top_logprobs).map(readLogprob);
      this.#logprobs.push({ ...readLogprob(entry), top: top.filter(({ logprob }) => logprob > MISSING_LOGPROB) });
    }
  }

  *finish(complete: boolean): Generator<ModelEvent> {
    const { url, stop = [] } = this.#context;
    if (!complete && this.#finishReason === "") throw brokenReplyError(url, "ended before the model had finished");
    if (!this.#answered) throw unreadableReplyError(url, "a chat completion with a choice in it");
    const stoppedAt = Math.min(...stop.map((sequence) => this.#text.indexOf(sequence)).filter((at) => at >= 0));
    const finish_reason = Number.isFinite(stoppedAt) ? "stop" : this.#outcome();
    yield* this.#calls.finish(finish_reason !== "stop");

    const text = this.#text.slice(0, stoppedAt);
    const calls = this.#calls.parts();
    const content: Part[] = [...this.#reasoningParts(), ...(text ? [{ type: "text" as const, text }] : []), ...calls];
    if (calls.length === 0 && finish_reason === "stop" && this.#swallowedCall()) {
      throw new HaftError("endpoint_failed", `${url} took a call out of the reply and did not pass it on`, {
        hint: OTHER_PROTOCOL,
        details: { reason: "tool_parser_failed" },
      });
    }
    const logprobs = this.#logprobs.length > 0 && { logprobs: this.#logprobs };
    yield { type: "done", reply: { content, finish_reason, usage: this.#usage, ...logprobs } };
  }

  /** The reply starts with the prefill, once. Some builds of llama-server send it back, in their first piece of text. */
  #withPrefill(piece: string): string {
    const { prefill = "", kind } = this.#context;
    const isEcho = kind === "llama_server" && !this.#wroteText && piece.startsWith(prefill);
    this.#wroteText ||= piece !== "";
    return (this.#answered ? "" : prefill) + (isEcho ? piece.slice(prefill.length) : piece);
  }

  #outcome(): ModelReply["finish_reason"] {
    if (this.#refused || this.#finishReason === "content_filter") return "refused";
    const usedAll = (this.#usage?.completion_tokens ?? 0) >= (this.#context.maxTokens ?? Number.POSITIVE_INFINITY);
    return CUT_OFF.test(this.#finishReason) || (this.#finishReason === "" && usedAll) ? "length" : "stop";
  }

  #swallowedCall(): boolean {
    if (this.#text.trim() !== "") return false;
    if (this.#finishReason === "tool_calls") return true;
    // Hosted models spend tokens on reasoning that they do not show, and an unknown server's figures may be made up.
    const { kind } = this.#context;
    const showsAll = !isHosted(kind) && kind !== "unknown";
    return showsAll && this.#reasoning === "" && (this.#usage?.completion_tokens ?? 0) > TOKENS_IN_EMPTY_REPLY;
  }

  /** OpenRouter streams a block of reasoning in pieces, and wants it back whole. */
  #addDetail(detail: JsonObject, whole: boolean): void {
    const last = this.#details.at(-1);
    const field = detail.type === "reasoning.summary" ? "summary" : "text";
    const continues = last && last.type === detail.type && last.index === detail.index && !("data" in detail);
    if (whole || !continues) return void this.#details.push({ ...detail });
    const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value !== null && value !== ""));
    Object.assign(last, given, { [field]: asText(last[field]) + asText(detail[field]) });
  }

  #reasoningParts(): Part[] {
    const extras = this.#calls.extras();
    const openai: JsonObject = {
      ...(this.#reasoningField && { field: this.#reasoningField }),
      ...(this.#details.length > 0 && { reasoning_details: this.#details }),
      ...(extras && { call_extras: extras }),
    };
    if (this.#reasoning === "" && Object.keys(openai).length === 0) return [];
    return [{ type: "reasoning", text: this.#reasoning, vendor: { openai } }];
  }
}

/** Content is text, or on some servers a list of parts. */
function partsText(content: Json | undefined): string {
  return Array.isArray(content)
    ? content.map((part) => asText(isObject(part) ? part.text : part)).join("")
    : asText(content);
}

function readLogprob({ token, logprob }: JsonObject): { token: string; logprob: number } {
  return { token: asText(token), logprob: typeof logprob === "number" ? logprob : MISSING_LOGPROB };
}

function readUsage(usage: JsonObject): Usage | undefined {
  const prompt = asCount(usage.prompt_tokens);
  if (prompt === undefined) return undefined;
  return {
    prompt_tokens: prompt,
    completion_tokens: asCount(usage.completion_tokens) ?? 0,
    cached_tokens: asCount(asObject(usage.prompt_tokens_details).cached_tokens ?? usage.prompt_cache_hit_tokens) ?? 0,
  };
}
