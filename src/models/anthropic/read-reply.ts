import {
  asCount,
  asObject,
  asObjects,
  asText,
  enforceLimit,
  type JsonObject,
  stringifyJson,
  tryParseJson,
} from "../../base/index.js";
import { brokenReplyError, unreadableReplyError } from "../http/failures.js";
import type { Payload } from "../http/read-body.js";
import type { Part } from "../message.js";
import type { ModelEvent, ModelReply, Usage } from "../model.js";
import { newCallId, type WireNames } from "../wire-tools.js";

/** `paused`: the server wants the reply so far sent back, to go on with it. */
export type MessageEvent = ModelEvent | { type: "paused"; reply: ModelReply };

const FINISH_REASONS = new Map<string, ModelReply["finish_reason"]>([
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["pause_turn", "length"],
  ["refusal", "refused"],
  ["schema_enforcement_failed", "refused"],
]);

/** The events of a message, whether it is streamed or whole. */
export async function* readReply(
  payloads: AsyncIterable<Payload>,
  url: string,
  names: WireNames,
): AsyncGenerator<MessageEvent, void> {
  const reply = new Reply(names);
  for await (const payload of payloads) {
    if (payload.kind === "closed") break;
    const data = asObject(payload.data);
    if (payload.kind === "whole" && !Array.isArray(data.content)) throw unreadableReplyError(url, "a message");
    yield* payload.kind === "whole" ? reply.addMessage(data) : reply.addEvent(data);
    if (data.type === "message_stop") break;
  }
  if (reply.stopReason === "") throw brokenReplyError(url, "ended before the model had finished");
  yield* reply.finish();
}

interface Block {
  fields: JsonObject;
  /** The input of a call, as it was streamed. */
  json: string;
  /** Its place among the calls that are ours to run. */
  callIndex?: number;
}

class Reply {
  stopReason = "";
  readonly #names: WireNames;
  readonly #blocks = new Map<unknown, Block>();
  readonly #counts = new Map<string, number>();
  #calls = 0;
  #size = 0;

  constructor(names: WireNames) {
    this.#names = names;
  }

  *addMessage(message: JsonObject): Generator<ModelEvent> {
    for (const [index, fields] of asObjects(message.content).entries()) yield* this.#open(index, fields);
    this.#count(asObject(message.usage));
    this.stopReason = asText(message.stop_reason) || "end_turn";
  }

  *addEvent(event: JsonObject): Generator<ModelEvent> {
    const delta = asObject(event.delta);
    const block = this.#blocks.get(event.index);
    if (event.type === "content_block_start") yield* this.#open(event.index, asObject(event.content_block));
    if (event.type === "content_block_delta" && block) yield* this.#extend(block, delta);
    if (event.type === "message_delta") this.stopReason = asText(delta.stop_reason) || this.stopReason;
    this.#count(asObject(event.usage ?? asObject(event.message).usage));
  }

  *finish(): Generator<MessageEvent> {
    const finish_reason = FINISH_REASONS.get(this.stopReason) ?? "stop";
    const blocks = [...this.#blocks.values()];
    for (const block of blocks) {
      if (block.callIndex === undefined || block.json !== "") continue;
      // The call that a limit cut into can arrive as a well-formed object with fields missing.
      if (finish_reason === "length" && block === blocks.at(-1)) continue;
      block.json = stringifyJson(block.fields.input ?? {});
      yield { type: "arguments_delta", index: block.callIndex, delta: block.json };
    }
    const reply = { content: blocks.flatMap((block) => this.#toParts(block)), finish_reason, usage: this.#usage() };
    yield { type: this.stopReason === "pause_turn" ? "paused" : "done", reply };
  }

  *#open(index: unknown, fields: JsonObject): Generator<ModelEvent> {
    const block: Block = { fields, json: "" };
    this.#blocks.set(index, block);
    if (fields.type === "text" && fields.text) yield { type: "text", text: asText(fields.text) };
    if (fields.type === "thinking" && fields.thinking) yield { type: "reasoning", text: asText(fields.thinking) };
    if (fields.type !== "tool_use") return;
    fields.id = asText(fields.id) || newCallId();
    block.callIndex = this.#calls++;
    yield {
      type: "call_start",
      index: block.callIndex,
      id: fields.id,
      name: this.#names.fromWire(asText(fields.name)),
    };
  }

  *#extend(block: Block, delta: JsonObject): Generator<ModelEvent> {
    const field = ["text", "thinking", "signature", "partial_json"].find((name) => asText(delta[name]) !== "");
    if (!field) return;
    const text = asText(delta[field]);
    this.#size += text.length;
    enforceLimit("replyBytes", this.#size, "the model's reply");
    if (field === "partial_json") {
      block.json += text;
      if (block.callIndex !== undefined) yield { type: "arguments_delta", index: block.callIndex, delta: text };
      return;
    }
    block.fields[field] = asText(block.fields[field]) + text;
    if (field !== "signature") yield { type: field === "text" ? "text" : "reasoning", text };
  }

  #toParts({ fields, json }: Block): Part[] {
    if (fields.type === "text") return fields.text ? [{ type: "text", text: asText(fields.text) }] : [];
    if (fields.type === "tool_use") {
      const name = this.#names.fromWire(asText(fields.name));
      return [{ type: "tool_call", id: asText(fields.id), name, arguments_json: json }];
    }
    // Thinking, and the steps of tools that the server runs itself, go back exactly as they came.
    const anthropic = json === "" ? fields : { ...fields, input: tryParseJson(json) ?? {} };
    return [{ type: "reasoning", text: asText(fields.thinking), vendor: { anthropic } }];
  }

  #count(usage: JsonObject): void {
    for (const [name, value] of Object.entries(usage)) {
      const count = asCount(value);
      if (count !== undefined) this.#counts.set(name, count);
    }
  }

  #usage(): Usage | null {
    if (this.#counts.size === 0) return null;
    const count = (name: string): number => this.#counts.get(name) ?? 0;
    const cached = count("cache_read_input_tokens");
    return {
      prompt_tokens: count("input_tokens") + count("cache_creation_input_tokens") + cached,
      completion_tokens: count("output_tokens"),
      cached_tokens: cached,
    };
  }
}
