import { type Message, toMessage } from "../models/index.js";
import { answerOnlyMessages, spokenOnly } from "./conversation.js";
import type { TurnPlan } from "./plan.js";
import { addUsage, streamTurn, type Turn, type TurnEvent, withoutCallEvents } from "./turn.js";

const NO_TOOL =
  "You have no tool for this request. Answer briefly from what you know. If it needs an action or live data, say that you cannot do that.";

/** Asks with no tools shown, so that the model can only answer. */
export function answerTurn(plan: TurnPlan, conversation: readonly Message[]): AsyncGenerator<TurnEvent, Turn> {
  const toolless = { ...plan, system: "", options: { ...plan.options, tools: [] } };
  const sinceRequest = conversation.slice(
    Math.max(
      0,
      conversation.findLastIndex(({ role }) => role === "user"),
    ),
  );
  const messages = sinceRequest.some(({ role }) => role === "tool")
    ? answerOnlyMessages(conversation)
    : [toMessage({ role: "system", content: NO_TOOL }), ...spokenOnly(conversation)];
  return streamTurn(toolless, messages);
}

/** Whether a reply leaves the user with nothing: its calls were all withheld, or it only declares that there are none. */
export function saysNothing({ parsed, finish_reason }: Turn): boolean {
  const { calls, rejected, text, no_call_declared } = parsed;
  if (finish_reason !== "stop" || calls.length > 0 || rejected.some((call) => !call.withheld_by)) return false;
  return rejected.length > 0 || (no_call_declared && text.trim() === "");
}

/** The same turn, with an answer in words. */
export async function* withAnswer(
  turn: Turn,
  plan: TurnPlan,
  conversation: readonly Message[],
): AsyncGenerator<TurnEvent, Turn> {
  // Words before a withheld call announce it, and would mislead.
  if (turn.parsed.text.trim() !== "") yield { type: "retract" };
  const { parsed, finish_reason, usage, latency_s, warnings } = yield* withoutCallEvents(
    answerTurn(plan, conversation),
  );
  return {
    ...turn,
    parsed: { ...turn.parsed, text: parsed.text },
    finish_reason,
    usage: addUsage(turn.usage, usage),
    latency_s: Math.round((turn.latency_s + latency_s) * 1000) / 1000,
    warnings: [...turn.warnings, ...warnings],
  };
}
