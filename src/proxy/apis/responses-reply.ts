import { type JsonObject, tryParseJson } from "../../base/index.js";
import type { Usage } from "../../models/index.js";
import type { Failure } from "../http/failure.js";
import { type Delta, newId, type Reply, type ReplyCall, reportOf } from "../turn/ask.js";
import type { Toolset } from "../turn/toolset.js";
import { namedEvent, type ReplyWriter, unixTime } from "./api.js";
import { openaiError } from "./errors.js";
import { freeformInput } from "./openai.js";

interface Context {
  model: string;
  /** The request's fields that the last event repeats, and those that every event does. */
  echoed: JsonObject;
  choice: JsonObject;
  toolset: Toolset;
  keep: ((id: string, output: JsonObject[]) => void) | undefined;
  isCodex: boolean;
}

/** A message or a piece of reasoning. Either is an item with one part of text, under other names. */
interface Passage {
  type: Delta["type"];
  id: string;
  text: string;
}

const NAMES = {
  text: { id: "msg_", part: "content_part", text: "output_text", index: "content_index" },
  reasoning: { id: "rs_", part: "reasoning_summary_part", text: "reasoning_summary_text", index: "summary_index" },
};
const INCOMPLETE: Partial<Record<Reply["status"], string>> = { length: "max_output_tokens", refused: "content_filter" };

export class ResponsesWriter implements ReplyWriter {
  readonly #context: Context;
  readonly #id = newId("resp_");
  readonly #createdAt = unixTime();
  readonly #output: JsonObject[] = [];
  #passage: Passage | undefined;
  #sequence = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  whole(reply: Reply): JsonObject {
    for (const type of ["reasoning", "text"] as const) {
      if (reply[type] !== "") this.#output.push(itemOf({ type, id: newId(NAMES[type].id), text: reply[type] }));
    }
    for (const call of reply.calls) this.#output.push(this.#callItem(call));
    return this.#conclude(reply);
  }

  open(): string {
    return this.#event("response.created", { response: this.#response("in_progress") }) + this.heartbeat();
  }

  delta({ type, text }: Delta): string {
    const before = this.#passage?.type === type ? "" : this.#endPassage() + this.#startPassage(type);
    if (this.#passage) this.#passage.text += text;
    return before + this.#passageEvent(`${NAMES[type].text}.delta`, { delta: text, logprobs: [] });
  }

  /** OpenAI's SDK replaces what it has gathered with this response, so it must hold the output so far. */
  heartbeat(): string {
    const output = [...this.#output, ...(this.#passage ? [itemOf(this.#passage, "in_progress")] : [])];
    return this.#event("response.in_progress", { response: { ...this.#response("in_progress"), output } });
  }

  finish(reply: Reply): string {
    const events = this.#endPassage() + reply.calls.map((call) => this.#callEvents(this.#callItem(call))).join("");
    const response = this.#conclude(reply);
    return events + this.#event(`response.${response.status}`, { response });
  }

  fail(failure: Failure): string {
    const error = openaiError(failure);
    const summary = { code: error.code ?? "invalid_prompt", message: error.message ?? "" };
    return (
      this.#event("error", { ...summary, param: error.param ?? null, error }) +
      this.#event("response.failed", { response: { ...this.#response("failed"), error: summary } })
    );
  }

  /** Codex knows a full window only from `response.failed`, and takes any 400 for a fault in the request. */
  failsInStream({ cause }: Failure): boolean {
    return this.#context.isCodex && cause === "context";
  }

  #startPassage(type: Delta["type"]): string {
    this.#passage = { type, id: newId(NAMES[type].id), text: "" };
    const item = { ...itemOf(this.#passage, "in_progress"), [type === "text" ? "content" : "summary"]: [] };
    const added = this.#event("response.output_item.added", { output_index: this.#output.length, item });
    return added + this.#passageEvent(`${NAMES[type].part}.added`, { part: partOf(this.#passage) });
  }

  #endPassage(): string {
    const passage = this.#passage;
    if (!passage) return "";
    const events =
      this.#passageEvent(`${NAMES[passage.type].text}.done`, { text: passage.text, logprobs: [] }) +
      this.#passageEvent(`${NAMES[passage.type].part}.done`, { part: partOf(passage) });
    this.#passage = undefined;
    return events + this.#itemDone(itemOf(passage));
  }

  #passageEvent(name: string, fields: JsonObject): string {
    const { id = "", type = "text" } = this.#passage ?? {};
    const place = { item_id: id, output_index: this.#output.length, [NAMES[type].index]: 0 };
    return this.#event(`response.${name}`, { ...place, ...fields });
  }

  #callItem(call: ReplyCall): JsonObject {
    const { name = call.name, namespace, kind } = this.#context.toolset.origins.get(call.name) ?? {};
    const common = { call_id: call.id, status: "completed" };
    if (kind === "tool_search") {
      const args = tryParseJson(call.arguments_json) ?? {};
      return { id: newId("tsc_"), type: "tool_search_call", ...common, execution: "client", arguments: args };
    }
    const named = { ...common, name, ...(namespace && { namespace }) };
    if (kind === "custom") return { id: newId("ctc_"), type: "custom_tool_call", ...named, input: freeformInput(call) };
    return { id: newId("fc_"), type: "function_call", ...named, arguments: call.arguments_json };
  }

  #callEvents(item: JsonObject): string {
    const output_index = this.#output.length;
    const added = (start: JsonObject): string =>
      this.#event("response.output_item.added", { output_index, item: { ...item, status: "in_progress", ...start } });
    if (item.type === "tool_search_call") return added({}) + this.#itemDone(item);
    const field = item.type === "custom_tool_call" ? "input" : "arguments";
    const { id: item_id = "", name = "", [field]: value = "" } = item;
    return (
      added({ [field]: "" }) +
      this.#event(`response.${item.type}_${field}.delta`, { item_id, output_index, delta: value }) +
      this.#event(`response.${item.type}_${field}.done`, { item_id, output_index, name, [field]: value }) +
      this.#itemDone(item)
    );
  }

  #itemDone(item: JsonObject): string {
    return this.#event("response.output_item.done", { output_index: this.#output.push(item) - 1, item });
  }

  #conclude(reply: Reply): JsonObject {
    const { echoed, keep } = this.#context;
    const reason = INCOMPLETE[reply.status];
    keep?.(this.#id, this.#output);
    return {
      ...this.#response(reason ? "incomplete" : "completed"),
      ...echoed,
      incomplete_details: reason ? { reason } : null,
      usage: usageOf(reply.usage),
      haft: reportOf(reply),
    };
  }

  /** The tools and instructions can be most of a request, so only the last event repeats them. */
  #response(status: string): JsonObject {
    const { model, choice } = this.#context;
    return {
      ...{ id: this.#id, object: "response", created_at: this.#createdAt, status, model, output: this.#output },
      ...{ error: null, incomplete_details: null, usage: null, tools: [], tool_choice: "auto" },
      ...{ parallel_tool_calls: true, ...choice },
    };
  }

  #event(type: string, fields: JsonObject): string {
    return namedEvent(type, { sequence_number: this.#sequence++, ...fields });
  }
}

function partOf({ type, text }: Passage): JsonObject {
  return type === "text" ? { type: "output_text", text, annotations: [] } : { type: "summary_text", text };
}

function itemOf(passage: Passage, status = "completed"): JsonObject {
  const { type, id } = passage;
  if (type === "reasoning") return { id, type, summary: [partOf(passage)] };
  return { id, type: "message", role: "assistant", status, content: [partOf(passage)] };
}

function usageOf({ prompt_tokens, completion_tokens, cached_tokens }: Usage): JsonObject {
  return {
    input_tokens: prompt_tokens,
    input_tokens_details: { cached_tokens },
    output_tokens: completion_tokens,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: prompt_tokens + completion_tokens,
  };
}
