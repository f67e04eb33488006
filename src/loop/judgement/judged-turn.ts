import type { JudgementSettings } from "../../advisor/index.js";
import { type Message, textOf, type Usage } from "../../models/index.js";
import type { ParsedCall } from "../../protocols/index.js";
import type { TurnPlan } from "../plan.js";
import { mustCall } from "../tool-choice.js";
import { addUsage, likelihoodsOf, streamTurn, type Turn, type TurnEvent } from "../turn.js";
import { askWhetherItFits } from "./fit-question.js";
import { observeCalls } from "./observe.js";
import { isInDoubt, verdictOn } from "./verdict.js";

/** A turn whose calls are judged, if the plan says how. Their events wait for the verdict; prose streams as it comes. */
export async function* judgedTurn(
  plan: TurnPlan,
  conversation: readonly Message[],
  /** A tool that is never withheld, since it only finds others. */
  finder?: string,
): AsyncGenerator<TurnEvent, Turn> {
  const events = streamTurn(plan, conversation);
  if (!plan.judgement) return yield* events;
  let next = await events.next();
  try {
    for (; !next.done; next = await events.next()) {
      if (["text", "reasoning", "retract"].includes(next.value.type)) yield next.value;
    }
  } finally {
    if (!next.done) await events.return(undefined as never);
  }
  const turn = await judge(next.value, plan, plan.judgement, conversation, finder);
  for (const call of turn.parsed.calls) {
    const index = call.position;
    yield { type: "call_start", index, name: call.name };
    yield { type: "arguments_delta", index, delta: call.arguments_json };
    yield { type: "call", index, call };
  }
  return turn;
}

async function judge(
  turn: Turn,
  plan: TurnPlan,
  settings: JudgementSettings,
  conversation: readonly Message[],
  finder: string | undefined,
): Promise<Turn> {
  const { model, tools, signal } = plan.options;
  const started = performance.now();
  const request = mustCall(plan.options) ? undefined : openingRequest(conversation);
  const answers = new Map<string, number | undefined>();
  const judged: ParsedCall[] = [];
  let usage: Usage | null = turn.usage;
  for (const observation of observeCalls(turn.parsed.calls, tools, conversation, likelihoodsOf(turn, plan))) {
    const { tool, signals, addsNothing } = observation;
    const isOpen = tool.name !== finder && !(settings.further && addsNothing);
    const asks = request !== undefined && isOpen && settings.fit !== null && isInDoubt(settings.fit, signals);
    if (asks && !answers.has(tool.name)) {
      const answer = await askWhetherItFits(model, tool, request, signal);
      answers.set(tool.name, answer.fits);
      usage = addUsage(usage, answer.usage);
    }
    judged.push(verdictOn(observation, asks ? answers.get(tool.name) : undefined, settings));
  }
  if (judged.length === 0) return turn;
  const calls = judged.filter((call) => call.accepted);
  const rejected = [...turn.parsed.rejected, ...judged.filter((call) => !call.accepted)];
  const ok = turn.parsed.rejected.length === 0 && !turn.parsed.cut_off && calls.every((call) => call.valid);
  const latency_s = Math.round(turn.latency_s * 1000 + performance.now() - started) / 1000;
  return { ...turn, usage, latency_s, parsed: { ...turn.parsed, ok, calls, rejected } };
}

/**
 * The user's request, if the model has not yet replied to anything. Fit is calibrated on such turns: later on, a tool
 * may serve one step of a plan, or a "yes, do that".
 */
function openingRequest(conversation: readonly Message[]): string | undefined {
  if (conversation.some(({ role }) => role === "assistant" || role === "tool")) return undefined;
  const asked = conversation.filter(({ role }) => role === "user").flatMap(({ content }) => content);
  return asked.some((part) => part.type === "image") ? undefined : textOf(asked);
}
