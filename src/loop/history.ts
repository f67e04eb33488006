import { round, stringifyJson } from "../base/index.js";
import { study } from "../evidence/index.js";
import type { Message, Part, ToolResultPart } from "../models/index.js";
import type { ParsedCall, ParseResult } from "../protocols/index.js";
import type { Execution, Step } from "./records.js";
import type { Turn } from "./turn.js";

/** Every call of a reply that gets a result or a correction, in the order written. */
export function callsOf(parsed: ParseResult): ParsedCall[] {
  return [...parsed.calls, ...parsed.rejected.filter((call) => !call.withheld_by)].sort(
    (a, b) => a.position - b.position,
  );
}

/** The endpoint's ids, else ours: nine letters and digits, as Mistral's templates demand, and unique in the conversation. */
export function callIds(parsed: ParseResult, messages: readonly Message[]): string[] {
  const earlier = messages.reduce(
    (count, { content }) => count + content.filter((part) => part.type === "tool_result").length,
    0,
  );
  return callsOf(parsed).map((call, at) => call.id || `call${String(earlier + at + 1).padStart(5, "0")}`);
}

export function toStep(index: number, { reply, parsed, finish_reason, usage, latency_s }: Turn): Step {
  const { prompt_tokens = 0, completion_tokens = 0, cached_tokens = 0 } = usage ?? {};
  const prices = study.cost.data.prices.frontier_api;
  const perMillion =
    (prompt_tokens - cached_tokens) * prices.input_per_m +
    cached_tokens * prices.cached_input_per_m +
    completion_tokens * prices.output_per_m;
  return {
    index,
    reply,
    parsed,
    executed: [],
    finish_reason,
    prompt_tokens,
    completion_tokens,
    cached_tokens,
    latency_s,
    cost: round(perMillion / 1e6, 9),
  };
}

/** The reply as it goes into the conversation: its calls repaired, and without the reasoning in its text. */
export function assistantMessage({ content, parsed, reply }: Turn, ids: readonly string[]): Message {
  const reasoning = content.filter((part) => part.type === "reasoning");
  const calls = callsOf(parsed);
  // A correction makes sense only beside the broken text itself.
  const keepsText = calls.some((call) => !call.accepted && call.id === undefined);
  const text = (keepsText ? reply.replace(parsed.reasoning, "") : parsed.text).trim();
  const parts = calls.flatMap(({ id, name, arguments_json }, at): Part[] =>
    keepsText && id === undefined ? [] : [{ type: "tool_call", id: ids[at] ?? "", name, arguments_json }],
  );
  return {
    role: "assistant",
    content: [...reasoning, ...(text === "" ? [] : [{ type: "text" as const, text }]), ...parts],
  };
}

export function toolMessage(executed: readonly Execution[], showsImages: boolean): Message {
  return { role: "tool", content: executed.map((execution) => resultPart(execution, showsImages)) };
}

function resultPart({ id, name, ok, result, error, images = [] }: Execution, showsImages: boolean): ToolResultPart {
  const said = error ?? (typeof result === "string" ? result : stringifyJson(result));
  const unseen =
    images.length > 0 && !showsImages ? "[the tool also returned an image, which this model cannot see]" : "";
  const text = [said, unseen].filter(Boolean).join("\n");
  return {
    type: "tool_result",
    call_id: id,
    name,
    content: [
      ...(text === "" && images.length > 0 ? [] : [{ type: "text" as const, text }]),
      ...(showsImages ? images : []),
    ],
    is_error: !ok,
  };
}
