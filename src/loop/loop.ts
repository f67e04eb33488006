import { describeError, type HaftError, isHaftError, round } from "../base/index.js";
import type { GuardReport } from "../guard/index.js";
import { type Message, textOf, toMessage } from "../models/index.js";
import { mustCall } from "../protocols/index.js";
import { answerTurn, saysNothing, withAnswer } from "./answer.js";
import { checkCall, isRunnable } from "./check-calls.js";
import { fallbackAfter } from "./fallback.js";
import { assistantMessage, callIds, callsOf, toolMessage, toStep } from "./history.js";
import { judgedTurn } from "./judgement/judged-turn.js";
import { type CallOptions, checkOptions } from "./options.js";
import { PAUSED_VERSION, readPaused } from "./paused.js";
import { explainChoice, isNative, planTurn, type TurnOptions, type TurnPlan } from "./plan.js";
import type { CallEvent, CallResult, Execution, PendingCall, Step, StopReason } from "./records.js";
import { invalidInARow, isStuck, settleRepeats } from "./repeats.js";
import { runCalls, runSettings, seekApproval } from "./run-calls.js";
import { Selection } from "./selection.js";
import { choiceSentence } from "./tool-choice.js";
import type { Turn } from "./turn.js";
import { vetTools } from "./vetting.js";

/** Asks the model, runs its calls and hands back their results, until it answers. A model's failure is a result. */
export async function call(options: CallOptions): Promise<CallResult> {
  const run = new Run(options).toEnd();
  for (;;) {
    const step = await run.next();
    if (step.done) return step.value;
  }
}

/** The loop of `call`, as it happens. The last event is `done`, with the same result. */
export async function* stream(options: CallOptions): AsyncGenerator<CallEvent, void> {
  yield { type: "done", result: yield* new Run(options).toEnd() };
}

type Events<Result> = AsyncGenerator<CallEvent, Result>;

class Run {
  readonly #options: CallOptions;
  readonly #selection: Selection;
  readonly #guard: GuardReport | null;
  readonly #request: string;
  readonly #messages: Message[];
  readonly #steps: Step[];
  readonly #shownBefore: string[] | undefined;
  readonly #warnings = new Set<string>();
  #plan: TurnPlan | undefined;
  #callIds: string[];
  #pending: PendingCall[] = [];

  constructor(options: CallOptions) {
    checkOptions(options);
    const { request, messages = [] } = options;
    const resume = options.resume ? readPaused(options.resume) : undefined;
    this.#options = options;
    const vetted = vetTools(options.tools, options);
    this.#guard = vetted.report;
    this.#selection = new Selection(vetted.tools, options);
    this.#messages = (
      resume?.messages ?? [...messages, ...(request ? [{ role: "user" as const, content: request }] : [])]
    ).map(toMessage);
    this.#request = resume?.request ?? textOf(this.#messages.findLast(({ role }) => role === "user")?.content ?? []);
    this.#steps = resume?.steps.map((step) => ({ ...step })) ?? [];
    this.#shownBefore = resume?.shown;
    this.#callIds = resume?.call_ids ?? [];
  }

  async *toEnd(): Events<CallResult> {
    try {
      return this.#result(yield* this.#loop());
    } catch (error) {
      if (this.#options.throwOnError) throw error;
      if (!isHaftError(error) || !/^(endpoint_|context_exceeded)/.test(error.code)) throw error;
      return this.#result("error", error);
    }
  }

  async *#loop(): Events<StopReason> {
    const { signal, toolChoice, maxSteps = 8 } = this.#options;
    const called: string[] = [];
    for (const { content } of this.#messages)
      for (const part of content) if (part.type === "tool_call") called.push(part.name);
    if (typeof toolChoice === "object") called.push(toolChoice.name);
    await this.#selection.start(this.#request, this.#shownBefore ?? called, signal);
    const waiting = this.#steps.at(-1);
    let stop = waiting && (yield* this.#act(waiting, this.#options));
    while (!stop && this.#steps.length < maxSteps) {
      yield { type: "step_start", index: this.#steps.length };
      const defied = toolChoice === "none" && this.#steps.length > 0;
      const turn = yield* this.#ask(defied || (!this.#options.allowRepeats && isStuck(this.#steps)));
      yield* this.#warn(turn.warnings);
      const step = toStep(this.#steps.length, turn);
      this.#steps.push(step);
      this.#callIds = callIds(turn.parsed, this.#messages);
      this.#messages.push(assistantMessage(turn, this.#callIds));
      // Ids can come again in later steps, so a stored decision holds only for the step that was paused.
      stop = stopOf(turn) ?? (yield* this.#act(step, { approve: this.#options.approve }));
      if (stop === "no_call" && this.#owesCall()) stop = this.#demandCall();
      if (
        stop === "no_call" &&
        turn.parsed.text.trim() === "" &&
        !(saysNothing(turn) && this.#options.answer === false)
      )
        yield* this.#warn(["the model gave no answer in words"]);
      yield { type: "step_end", step };
    }
    return stop ?? "max_steps";
  }

  async *#ask(mustAnswer: boolean): Events<Turn> {
    const plan = yield* this.#planned();
    if (mustAnswer) return yield* answerTurn(plan, this.#messages);
    try {
      return yield* this.#turn(plan);
    } catch (error) {
      const fallback = fallbackAfter(error, plan, this.#options);
      if (!fallback) throw error;
      yield { type: "retract" };
      const { cause, ...changes } = fallback;
      const other = yield* this.#replan(changes);
      yield* this.#warn([`${cause}, so ${changes.without ? "none is sent" : `${other.protocol.id} is used instead`}`]);
      return yield* this.#turn(other);
    }
  }

  async *#turn(plan: TurnPlan): Events<Turn> {
    const context = { finder: this.#selection.finder?.name, corrections: invalidInARow(this.#steps) };
    const turn = yield* judgedTurn(this.#withDemandMet(plan), this.#messages, context);
    const needsAnswer = saysNothing(turn) && !this.#owesCall() && this.#options.answer !== false;
    return needsAnswer ? yield* withAnswer(turn, plan, this.#messages) : turn;
  }

  /** A demand for a call is met once one has been acted on. Were it to last, the model could never answer. */
  #owesCall(): boolean {
    const isMet = ({ name, status }: Execution): boolean =>
      status !== "invalid" && name !== this.#selection.finder?.name;
    return mustCall(this.#options) && !this.#steps.some(({ executed }) => executed.some(isMet));
  }

  #withDemandMet(plan: TurnPlan): TurnPlan {
    if (!mustCall(this.#options) || this.#owesCall()) return plan;
    return { ...plan, options: { ...plan.options, toolChoice: "auto" } };
  }

  /** Words where a call was demanded are corrected like an invalid call. */
  #demandCall(): StopReason | undefined {
    if (invalidInARow(this.#steps) > (this.#options.retries ?? 2)) return "invalid_call";
    const demand = this.#plan && isNative(this.#plan.protocol) ? ` ${choiceSentence(this.#options)}` : "";
    this.#messages.push(toMessage({ role: "user", content: `That was not a call.${demand}` }));
    return undefined;
  }

  /** The plan for the tools now shown. Format and protocol are chosen once. */
  async *#planned(): Events<TurnPlan> {
    const plan = this.#plan;
    if (!plan) return yield* this.#replan({});
    if (plan.options.tools === this.#selection.shown) return plan;
    const format = typeof plan.options.format === "object" ? plan.options.format : (plan.choice.format_id ?? undefined);
    return yield* this.#replan({ format, protocol: plan.protocol, without: plan.options.without });
  }

  async *#replan(fixed: Pick<TurnOptions, "format" | "protocol" | "without">): Events<TurnPlan> {
    const plan = await planTurn({ ...this.#options, ...fixed, tools: this.#selection.shown });
    if (this.#plan?.protocol === plan.protocol)
      plan.choice = { ...this.#plan.choice, constraint: plan.choice.constraint };
    this.#plan = plan;
    yield { type: "plan", choice: plan.choice, tools: plan.options.tools.length, system_prompt: plan.system };
    yield* this.#warn(plan.warnings);
    return plan;
  }

  /** Checks, approves and runs the calls of a step, and adds their results to the conversation. */
  async *#act(step: Step, deciders: Pick<CallOptions, "approve" | "approvals">): Events<StopReason | undefined> {
    const { model, signal, execute = true, retries = 2 } = this.#options;
    const { shown, finder } = this.#selection;
    let calls = await Promise.all(
      callsOf(step.parsed).map((parsed, at) => checkCall(parsed, this.#callIds[at] ?? "", shown, this.#options)),
    );
    const runnable = calls.filter(isRunnable);
    const running = runSettings(this.#options, this.#plan?.contextWindow, runnable.length);
    // Searching changes nothing, so a dry run does it too.
    const isDry = runnable.some(({ tool }) => tool !== finder && !(execute && tool.execute));
    const isLastTry = runnable.length === 0 && invalidInARow(this.#steps.slice(0, -1)) >= retries;
    if (isDry || (isLastTry && !(execute && shown.some((tool) => tool !== finder && tool.execute)))) {
      this.#pending = runnable.map((item) => item.call);
      const settled = calls.filter((item) => !isRunnable(item));
      step.executed = yield* runCalls(settled, running);
      return "dry_run";
    }
    if (!this.#options.allowRepeats) calls = settleRepeats(calls, this.#steps.at(-2)?.executed ?? [], shown);
    const approval = await seekApproval(calls, deciders);
    this.#pending = approval.waiting;
    if (approval.waiting.length > 0) return "needs_approval";

    step.executed = yield* runCalls(approval.calls, running);
    const showsImages = step.executed.some(({ images }) => images) && (await model.supports("images", { signal }));
    this.#messages.push(toolMessage(step.executed, showsImages));
    return isLastTry ? "invalid_call" : undefined;
  }

  *#warn(messages: readonly string[]): Generator<CallEvent> {
    for (const message of messages.filter((text) => !this.#warnings.has(text))) {
      this.#warnings.add(message);
      yield { type: "warning", message };
    }
  }

  #result(stopped: StopReason, error?: HaftError): CallResult {
    const [request, steps, messages] = [this.#request, this.#steps, this.#messages];
    const choice = this.#plan?.choice;
    const shown = this.#selection.shown.map((tool) => tool.name);
    const total = (field: "prompt_tokens" | "completion_tokens" | "cost"): number =>
      steps.reduce((sum, step) => sum + step[field], 0);
    const ran = steps.flatMap((step) => step.executed.filter(({ status }) => status === "ran"));
    return {
      request,
      model: this.#options.model.id,
      final_text: stopped === "no_call" ? (steps.at(-1)?.parsed.text.trim() ?? "") : "",
      steps,
      calls: ran.map(({ name, arguments: args }) => ({ name, arguments: args })),
      pending: this.#pending,
      stopped,
      format_id: choice?.format_id ?? null,
      protocol_id: choice?.protocol_id ?? null,
      rule: this.#options.rule ?? "main",
      prompt_tokens: total("prompt_tokens"),
      completion_tokens: total("completion_tokens"),
      cost: round(total("cost"), 9),
      recommendation: this.#plan ? explainChoice(this.#plan) : null,
      selected: this.#selection.finder ? shown : null,
      guard: this.#guard,
      error: error ? describeError(error) : "",
      error_code: error?.code ?? null,
      warnings: [...this.#warnings],
      messages,
      paused:
        stopped === "needs_approval"
          ? { format_version: PAUSED_VERSION, request, messages, steps, call_ids: this.#callIds, shown }
          : null,
    };
  }
}

/** Why a reply ends the loop, if it does. A reply that stops short, at a limit or in its reasoning, is never an answer. */
function stopOf({ parsed, finish_reason }: Turn): StopReason | undefined {
  if (finish_reason === "refused") return "refused";
  if (finish_reason === "length" && parsed.calls.length === 0) return "cut_off";
  if (callsOf(parsed).length > 0) return undefined;
  return parsed.text.trim() === "" && parsed.reasoning.trim() !== "" ? "cut_off" : "no_call";
}
