import type { JudgementSettings } from "../../advisor/index.js";
import { isHaftError } from "../../base/index.js";
import { type Message, textOf, type Usage } from "../../models/index.js";
import { mustCall, type ParsedCall } from "../../protocols/index.js";
import type { TurnPlan } from "../plan.js";
import { addUsage, likelihoodsOf, streamTurn, type Turn, type TurnEvent, withoutCallEvents } from "../turn.js";
import { askWhetherItFits } from "./fit-question.js";
import { observeCalls } from "./observe.js";
import { isInDoubt, verdictOn } from "./verdict.js";

interface Context {
  /** A tool that is never withheld, since it only finds others. */
  finder: string | undefined;
  /** How many of the last replies held only invalid calls. */
  corrections: number;
}

/** A turn whose calls are judged, if the plan says how. Their events wait for the verdict; prose streams as it comes. */
export async function* judgedTurn(
  plan: TurnPlan,
  conversation: readonly Message[],
  context: Context,
): AsyncGenerator<TurnEvent, Turn> {
  if (!plan.judgement) return yield* streamTurn(plan, conversation);
  const written = yield* withoutCallEvents(streamTurn(plan, conversation));
  if (written.parsed.calls.length === 0) return written;
  const turn = await judge(written, plan, plan.judgement, conversation, context);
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
  { finder, corrections }: Context,
): Promise<Turn> {
  const { model, tools, signal } = plan.options;
  const started = performance.now();
  const request = mustCall(plan.options) ? undefined : openingRequest(conversation, corrections);
  const answers = new Map<string, number | undefined>();
  const judged: ParsedCall[] = [];
  let usage: Usage | null = turn.usage;
  for (const observation of observeCalls(turn.parsed.calls, tools, conversation, likelihoodsOf(turn, plan))) {
    const { tool, signals, addsNothing } = observation;
    const isOpen = tool.name !== finder && !(settings.further && addsNothing);
    const asks = request !== undefined && isOpen && settings.fit !== null && isInDoubt(settings.fit, signals);
    if (asks && !answers.has(tool.name)) {
      const answer = await askWhetherItFits(model, tool, request, signal).catch(unanswered);
      answers.set(tool.name, answer.fits);
      usage = addUsage(usage, answer.usage);
    }
    const fits = asks ? answers.get(tool.name) : undefined;
    judged.push(tool.name === finder ? observation.call : verdictOn(observation, fits, settings));
  }
  const calls = judged.filter((call) => call.accepted);
  const rejected = [...turn.parsed.rejected, ...judged.filter((call) => !call.accepted)];
  const ok = turn.parsed.rejected.length === 0 && !turn.parsed.cut_off && calls.every((call) => call.valid);
  const latency_s = Math.round(turn.latency_s * 1000 + performance.now() - started) / 1000;
  return { ...turn, usage, latency_s, parsed: { ...turn.parsed, ok, calls, rejected } };
}

/** The call is already paid for, so it stands if the question fails. */
function unanswered(error: unknown): { fits: undefined; usage: null } {
  if (!isHaftError(error) || !/^(endpoint_|context_exceeded)/.test(error.code)) throw error;
  return { fits: undefined, usage: null };
}

/**
 * The user's request, while nothing has been done about it. Fit is calibrated on such turns: later on, a tool may
 * serve one step of a plan, or a "yes, do that".
 */
function openingRequest(conversation: readonly Message[], corrections: number): string | undefined {
  if (conversation.filter(({ role }) => role === "assistant").length > corrections) return undefined;
  const asked = conversation.filter(({ role }) => role === "user").flatMap(({ content }) => content);
  return asked.some((part) => part.type === "image") ? undefined : textOf(asked);
}
