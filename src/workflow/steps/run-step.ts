import { HaftError, type Json, plural, stringifyJson } from "../../base/index.js";
import { textOf, toMessage } from "../../models/index.js";
import type { TraceCall } from "../../traces/index.js";
import { digest } from "../digest.js";
import type { Step } from "../document/document.js";
import { withDeadline } from "../engine/deadline.js";
import { type Frame, report, warn, warnOfMissing, whereIs } from "../engine/run.js";
import type { Workflow } from "../load-workflow.js";
import { fillMessage } from "../placeholders.js";
import { lengthOf } from "../values/python-text.js";
import { fromJson, type Value } from "../values/value.js";
import type { OpenAgent } from "./open-agent.js";
import { type Answer, StepCalls } from "./step-calls.js";

/** A fresh conversation with the step's agent. It gives the reply's text, or its data if the step has a schema. */
export async function runStep(step: Step, frame: Frame): Promise<Value> {
  const { run, results } = frame;
  const agent = agentOf(step, run.workflow);
  const fill = (template: string): string => fillMessage(template, results, (path) => warnOfMissing(frame, path));
  const [system, prompt] = [fill(step.system), fill(step.prompt)];
  const tools = run.workflow.plugins.toolsOf(step);
  const offered = tools.map(({ name, description, inputSchema }) => [name, description, inputSchema]);
  const id = `${step.id}${frame.rounds} ${digest([agent.identity, system, prompt, offered, step.outputSchema])}`;
  const earlier = await run.journal.find(id);
  if (earlier?.type === "step") {
    report(frame, step.name, "from the journal");
    return fromJson(earlier.value);
  }

  const where = whereIs(frame, step.name);
  const tries = earlier?.type === "step_failed" ? earlier.tries : 0;
  const timeoutMs = step.timeout === undefined ? run.options.stepTimeoutMs : step.timeout * 1000;
  const work = (): Promise<{ value: Json; calls: TraceCall[] }> =>
    withDeadline("step", timeoutMs, run.signal, (signal, stop) =>
      converse(new StepCalls({ id, tries, step, agent, frame, signal, stop }), system, prompt),
    );
  const { value, calls } = await (frame.inMap ? run.stepSlots.use(work) : work()).catch(async (error: unknown) => {
    const wasUseless = error instanceof HaftError && error.code === "step_failed";
    if (wasUseless) await run.journal.append({ type: "step_failed", id, where, tries: tries + 1 });
    throw error;
  });
  await run.journal.append({ type: "step", id, where, value, calls });
  report(frame, step.name, plural(lengthOf(typeof value === "string" ? value : stringifyJson(value)), "character"));
  return fromJson(value);
}

/** The step's agent, once it is known that the step can be asked. */
export function agentOf(step: Step, { agents, file }: Workflow): OpenAgent {
  if (step.system === "" || step.prompt === "") {
    const field = step.system === "" ? "system_message" : "prompt_template";
    throw new HaftError("invalid_workflow", `${step.path}.${field} is empty`, { hint: "Write something in it." });
  }
  const agent = agents.get(step.agent ?? file.defaultAgent ?? "");
  if (agent) return agent;
  throw new HaftError("invalid_workflow", `${step.path} has no agent`, {
    hint: 'Give it an "agent", or set "default_agent" in the workflow or in a file in providers/.',
  });
}

async function converse(
  calls: StepCalls,
  system: string,
  prompt: string,
): Promise<{ value: Json; calls: TraceCall[] }> {
  const { step, frame } = calls;
  const structured = step.outputSchema && { schema: step.outputSchema, ...(await import("./structured.js")) };
  const instructions = [system, structured?.instructionFor(structured.schema)].filter(Boolean).join("\n\n");
  const messages = [
    toMessage({ role: "system", content: instructions }),
    toMessage({ role: "user", content: prompt }),
  ].filter(({ content }) => textOf(content) !== "");
  const first =
    step.tools.length > 0 ? await (await import("./with-tools.js")).answerWithTools(calls, messages) : undefined;
  const made = first?.calls ?? [];
  if (structured) return { value: await structured.askForData(calls, structured.schema, messages, first), calls: made };
  return { value: checkedText(first ?? (await calls.ask(messages)), calls, frame), calls: made };
}

function checkedText({ text, finish_reason }: Answer, { where }: StepCalls, frame: Frame): string {
  if (finish_reason === "length") warn(frame, `${where}: the reply was cut off. Raise the agent's max_tokens.`);
  else if (finish_reason === "refused") warn(frame, `${where}: the endpoint's filter stopped the reply`);
  else if (text.trim() === "") warn(frame, `${where}: the reply is empty. Check the model's name and the prompt.`);
  return text;
}
