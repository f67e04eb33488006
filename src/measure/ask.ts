import { type ErrorCode, errorMessage, HaftError, isHaftError, sleep } from "../base/index.js";
import { AIDS, planTurn, type Turn, type TurnPlan, takeTurn } from "../loop/index.js";
import { failureReason, isRemoteModel, type Model } from "../models/index.js";
import { NATIVE } from "./arms.js";
import { gradeReply } from "./grade.js";
import type { AbTestPlan, PlannedTask } from "./plan.js";
import type { Arm, Sample } from "./sample.js";
import { readStrictly } from "./strict-reading.js";

export interface Attempt {
  sample: Sample;
  failure?: HaftError;
}

/** Sends one request and grades its reply. A request that fails is a result too. */
export type Ask = (arm: Arm, task: PlannedTask, signal: AbortSignal) => Promise<Attempt>;

/** Failures that the same request would meet again, so they count against its arm. */
const LASTING: readonly ErrorCode[] = ["endpoint_refused", "context_exceeded", "limit_exceeded"];

/** Checks that the model can be reached, and writes each arm's prompt once. */
export async function prepareAsking(plan: AbTestPlan, preparing: AbortSignal): Promise<Ask> {
  const { model, tools, settings } = plan;
  await checkModel(model, plan.arms, preparing);
  const common = {
    model,
    tools,
    signal: preparing,
    maxTokens: settings.max_tokens,
    thinking: settings.thinking ?? undefined,
  };
  const turns = new Map<Arm, TurnPlan>();
  for (const arm of plan.arms) {
    const turn = await planTurn({
      ...common,
      // An arm is what the model does unaided, as in the study.
      without: AIDS,
      format: arm.arm === NATIVE ? undefined : arm.format_id,
      protocol: arm.protocol_id,
    });
    turns.set(arm, turn);
    // Long prompts take a while to write, and a server must answer others in between.
    await sleep(0);
    // What a format hides of generated tools is part of what is measured, and nothing that the user can mend.
    if (settings.source === "examples") for (const warning of turn.warnings) plan.onWarning?.(warning);
  }

  const warned = new Set<Arm>();
  return async (arm, task, signal) => {
    const asked = { ...arm, instance_id: task.id, request: task.request, expected: task.calls };
    try {
      const turn = await takeTurn(turns.get(arm) as TurnPlan, [{ role: "user", content: task.request }], { signal });
      if (turn.warnings.length > 0 && !warned.has(arm)) {
        warned.add(arm);
        for (const warning of turn.warnings) plan.onWarning?.(`${arm.arm}: ${warning}`);
      }
      return { sample: { ...asked, ...judged(turn, arm, task, plan) } };
    } catch (error) {
      const failure = asFailure(error);
      const lasting = LASTING.includes(failure.code) || failureReason(failure) === "tool_parser_failed";
      return { sample: { ...asked, ...UNANSWERED, error: failure.message, transient: !lasting }, failure };
    }
  };
}

type Result = Omit<Sample, keyof Arm | "instance_id" | "request" | "expected">;

const UNANSWERED: Omit<Result, "error" | "transient"> = {
  reply: "",
  correct: false,
  correct_lenient: false,
  mistake: "the request failed",
  parse_strict: false,
  hallucinated: false,
  schema_valid: false,
  prompt_tokens: 0,
  completion_tokens: 0,
  truncated: false,
};

function judged(
  turn: Turn,
  { protocol_id: protocol }: Arm,
  task: PlannedTask,
  { tools, settings }: AbTestPlan,
): Result {
  const nativeCalls = turn.content.filter((part) => part.type === "tool_call");
  const cutOff = turn.finish_reason === "length";
  const strict = readStrictly(turn.reply, turn.parsed, { tools, protocol, rule: settings.rule, cutOff, nativeCalls });
  return {
    reply: [turn.reply, ...nativeCalls.map((call) => `${call.name} ${call.arguments_json}`)].filter(Boolean).join("\n"),
    ...gradeReply({ strict, lenient: turn.parsed }, task.calls, tools),
    prompt_tokens: turn.usage?.prompt_tokens ?? 0,
    completion_tokens: turn.usage?.completion_tokens ?? 0,
    truncated: cutOff,
    error: "",
    transient: false,
  };
}

/** Throws on a fault that is not one request's, such as a model that cannot be loaded. */
function asFailure(error: unknown): HaftError {
  if (!isHaftError(error))
    return new HaftError("endpoint_failed", errorMessage(error) || "the model failed", {
      hint: "Check the model.",
      cause: error,
    });
  if (error.code.startsWith("endpoint_") || LASTING.includes(error.code)) return error;
  throw error;
}

async function checkModel(model: Model, arms: readonly Arm[], signal: AbortSignal): Promise<void> {
  if (isRemoteModel(model)) {
    // Many servers have no list of models, or keep it from some keys, so only signs of being down count.
    await model.listModels({ signal }).catch((error: unknown) => {
      if (isHaftError(error) && (error.code === "endpoint_unreachable" || Number(error.details.status) > 501))
        throw error;
    });
  } else if (arms.some(({ arm }) => arm === NATIVE) && !(await model.supports("native_tools", { signal }))) {
    throw new HaftError("invalid_option", `${model.id} has no tool calling of its own`, {
      hint: "Leave out the native arm.",
    });
  }
}
