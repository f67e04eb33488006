import { findProfile } from "../../advisor/node.js";
import { HaftError, limit, plural } from "../../base/index.js";
import { getFormat } from "../../formats/index.js";
import { findLock } from "../../guard/node.js";
import { type CallResult, call } from "../../loop/index.js";
import { isRemoteModel, type Message, type Model, textOf, withStream } from "../../models/index.js";
import { getProtocol } from "../../protocols/index.js";
import { type TraceCall, traceOfRun } from "../../traces/index.js";
import type { Provider } from "../document/agents.js";
import { report, warn } from "../engine/run.js";
import type { Answer, StepCalls } from "./step-calls.js";

/** A workflow's tools may do slow work, and a step's own deadline can be shorter. */
const TOOL_TIMEOUT_MS = 600_000;

export interface ToolAnswer extends Answer {
  calls: TraceCall[];
}

export function checkNotation({ format, protocol }: Provider): void {
  if (format !== undefined && format !== "auto") getFormat(format);
  if (protocol !== undefined) getProtocol(protocol);
}

/**
 * Haft's turn, on a model and tools that keep a journal. A server is taken to have native tool calling, as
 * tool-agents takes it, until it refuses the tools or answers with no call and then fails the probe.
 */
export async function answerWithTools(calls: StepCalls, messages: readonly Message[]): Promise<ToolAnswer> {
  const { agent, frame, signal, where } = calls;
  const { journal } = frame.run;
  const id = `agent ${agent.name} ${agent.identity}`;
  const noted = await journal.find(id);
  const probe = (): Promise<boolean> =>
    agent.model.supports("native_tools", { signal, wrap: (model) => calls.metered(model) });
  const known = noted?.type === "agent" ? noted.native_tools : isRemoteModel(agent.model) ? undefined : await probe();

  let result = await takeTurns(calls, messages, known ?? true);
  const choice = result.recommendation?.chosen_by;
  if (known === undefined && choice !== undefined && choice !== "profile") {
    const isUnproven = choice === "native" && result.steps.length === 1 && result.stopped === "no_call";
    const isNative = isUnproven ? await probe() : result.protocol_id === "native";
    await journal.append({ type: "agent", id, where, native_tools: isNative });
    if (isUnproven && !isNative) {
      report(frame, calls.step.name, "the server ignores native tools, so they are put in the prompt");
      result = await takeTurns(calls, messages, false);
    }
  }
  const last = result.steps.at(-1);
  if (!last || !["no_call", "cut_off", "refused"].includes(result.stopped)) throw failureOf(result, agent.provider);
  return { text: last.reply, finish_reason: last.finish_reason, calls: traceOfRun(result).calls };
}

async function takeTurns(calls: StepCalls, messages: readonly Message[], isNative: boolean): Promise<CallResult> {
  const { step, agent, frame, signal } = calls;
  const { workflow, options } = frame.run;
  const { format, protocol, api, toolChoice, request, contextWindow } = agent.provider;
  const { thinking, ...sampling } = request;
  const { cwd } = workflow.layout;
  const model: Model = {
    ...withStream(agent.model, async function* (asked) {
      const reply = await calls.reply(asked);
      yield { type: "text", text: textOf(reply.content) };
      yield { type: "done", reply };
    }),
    supports: async (capability, how) =>
      capability === "native_tools" ? isNative : agent.model.supports(capability, how),
  };
  const tools = workflow.plugins.toolsOf(step);
  const usesProfile = !options.noProfile && format === undefined && protocol === undefined;
  const result = await call({
    ...{ model, messages, format, protocol, sampling, thinking, toolChoice, signal },
    tools: (options.wrapTools?.(tools) ?? tools).map((tool) => calls.journaled(tool)),
    profile: usesProfile ? (await findProfile(model.id, { cwd }))?.profile : undefined,
    lock: await findLock(cwd),
    guard: step.guard ?? options.guard,
    maxSteps: step.maxRounds,
    maxTools: step.maxTools,
    // The step's own messages say who the model is, and how long its answer should be.
    ...(isNative && { persona: "bare", nullClause: false }),
    briefAnswer: false,
    // Nothing here reads a call's confidence.
    without: ["confidence"],
    sequential: true,
    // A small model repeats a call that has just succeeded, where a large one means to.
    allowRepeats: api !== "local",
    // A step that reads a document through a tool needs all of it, unless the window is known to be short.
    maxResultChars: api === "local" || contextWindow !== undefined ? undefined : limit("replyBytes"),
    toolTimeoutMs: TOOL_TIMEOUT_MS,
    approve: options.approve,
    throwOnError: true,
  });
  for (const message of result.warnings) warn(frame, `${step.name}: ${message}`);
  return result;
}

function failureOf({ stopped, steps, pending }: CallResult, { toolChoice }: Provider): HaftError {
  if (stopped === "max_steps") {
    return new HaftError("step_failed", `the model was still calling tools after ${plural(steps.length, "round")}`, {
      hint: "Raise the step's max_rounds, or say in its prompt when to stop.",
    });
  }
  if (stopped === "needs_approval") {
    return new HaftError("tool_failed", `the call to ${pending[0]?.name} needs approval`, {
      hint: "Run it in a terminal, or pass --yes.",
    });
  }
  if (
    (toolChoice === "required" || typeof toolChoice === "object") &&
    steps.every(({ executed }) => executed.length === 0)
  ) {
    return new HaftError("step_failed", "the model made no valid call, though the agent's tool_choice demands one", {
      hint: 'Set it to "auto", or use another model.',
    });
  }
  const problem = steps.at(-1)?.executed.find(({ error }) => error)?.error ?? "";
  return new HaftError("step_failed", `the model's calls were still invalid after the corrections. ${problem}`.trim(), {
    hint: "Describe the tool more plainly, or use another model.",
  });
}
