import { errorMessage, getKey, type Json, type JsonObject, round, stringifyJson } from "../../base/index.js";
import { costOf, limitModel } from "../../jobs/index.js";
import { complete, type Message, type Model, type ModelReply, type ModelRequest, textOf } from "../../models/index.js";
import type { ExecuteOptions, Tool } from "../../tools/index.js";
import { toPlainData } from "../../traces/index.js";
import { digest } from "../digest.js";
import type { Step } from "../document/document.js";
import { type Frame, report, warn, whereIs } from "../engine/run.js";
import { inDoubtError } from "../engine/writes.js";
import type { OpenAgent } from "./open-agent.js";

export interface Answer {
  text: string;
  finish_reason: ModelReply["finish_reason"];
}

interface Attempt {
  id: string;
  /** How many earlier tries failed. */
  tries: number;
  step: Step;
  agent: OpenAgent;
  frame: Frame;
  signal: AbortSignal;
  stop(reason: unknown): void;
}

type ToolOutcome = { result: Json; error?: undefined } | { result?: undefined; error: string };

/**
 * The model calls and tool calls of one step. Each is looked for in the journal by what it asks, and is
 * otherwise made and put there. So a step that was cut short goes on from its last finished call.
 */
export class StepCalls {
  readonly step: Step;
  readonly agent: OpenAgent;
  readonly frame: Frame;
  readonly signal: AbortSignal;
  readonly where: string;
  readonly #attempt: Attempt;
  readonly #timesAsked = new Map<string, number>();

  constructor(attempt: Attempt) {
    ({ step: this.step, agent: this.agent, frame: this.frame, signal: this.signal } = attempt);
    this.where = whereIs(this.frame, this.step.name);
    this.#attempt = attempt;
  }

  async ask(
    messages: readonly Message[],
    constraint: Pick<ModelRequest, "jsonSchema" | "grammar"> = {},
  ): Promise<Answer> {
    const { content, finish_reason } = await this.reply({ messages, ...this.agent.provider.request, ...constraint });
    return { text: textOf(content), finish_reason };
  }

  async reply(request: ModelRequest): Promise<ModelReply> {
    const { agent, where, signal } = this;
    const { journal } = this.frame.run;
    const { messages, tools, prefill, grammar, jsonSchema } = request;
    const id = this.#idOf(`model ${this.#attempt.tries}`, [
      messages,
      tools?.map(({ name }) => name),
      prefill,
      grammar,
      jsonSchema,
    ]);
    const earlier = await journal.find(id);
    if (earlier?.type === "model") return earlier.reply;
    report(this.frame, this.step.name, "calling model");
    const started = performance.now();
    const model = this.metered(agent.model);
    const reply = await complete(model, { ...request, signal });
    const cost = agent.prices && reply.usage ? costOf(reply.usage, agent.prices) : null;
    await journal.append({ type: "model", id, where, model: model.id, reply, cost, duration_s: secondsSince(started) });
    return reply;
  }

  /** The model with its requests traced, and held to the run's limits. */
  metered(model: Model): Model {
    const { limiter, options } = this.frame.run;
    return limitModel(options.wrapModel?.(model) ?? model, limiter, this.agent.prices);
  }

  journaled(tool: Tool): Tool {
    const execute = async (input: unknown, options: ExecuteOptions): Promise<Json> => {
      // The loop would hand a failure of the journal to the model, as if it were the tool's.
      const outcome = await this.#callTool(tool, input, options).catch((error: unknown) => {
        if (!options.signal.aborted) this.#attempt.stop(error);
        throw error;
      });
      if (outcome.error !== undefined) throw new Error(outcome.error);
      return outcome.result;
    };
    return { ...tool, execute };
  }

  async #callTool(tool: Tool, input: unknown, options: ExecuteOptions): Promise<ToolOutcome> {
    const { where } = this;
    const { journal } = this.frame.run;
    const args = toPlainData(input, "the tool's arguments") as JsonObject;
    const id = this.#idOf("tool", [tool.name, args]);
    const earlier = await journal.find(id);
    if (earlier?.type === "tool" && earlier.error === undefined) return { result: earlier.result ?? null };
    if (earlier?.type === "tool" && this.#attempt.tries === 0) return { error: earlier.error ?? "" };
    const started = performance.now();
    let outcome: ToolOutcome = { result: "The call was made, but its result was lost." };
    if (earlier?.type !== "begin" || this.#repeats(tool, args)) {
      report(this.frame, this.step.name, `calling ${tool.name}`);
      await journal.append({ type: "begin", id, where });
      try {
        outcome = { result: toPlainData(await tool.execute?.(input, options), "the tool's result") };
      } catch (error) {
        // A call that was cut short may yet have had its effect, so it stays in flight.
        options.signal.throwIfAborted();
        outcome = {
          error: error instanceof Error && !/^(Haft)?Error$/.test(error.name) ? String(error) : errorMessage(error),
        };
      }
    }
    const made = { step: this.#attempt.id, tool: tool.name, args, duration_s: secondsSince(started) };
    await journal.append({ type: "tool", id, where, ...made, ...outcome });
    return outcome;
  }

  /** Whether to make a call again that was in flight when the run stopped. A tool that says it writes needs the user's word. */
  #repeats({ name, annotations = {}, needsApproval }: Tool, args: JsonObject): boolean {
    const hint = (key: string): Json | undefined => getKey(annotations, key);
    if (hint("readOnlyHint") === true) return true;
    const { inFlight } = this.frame.run.options;
    const writes = hint("readOnlyHint") === false || hint("destructiveHint") === true || Boolean(needsApproval);
    if (writes && hint("idempotentHint") !== true && inFlight === undefined)
      throw inDoubtError(`the call ${name}(${stringifyJson(args)})`);
    if (inFlight !== "skip")
      warn(this.frame, `${this.where}: ${name} was running when the run stopped, and is called again`);
    return inFlight !== "skip";
  }

  #idOf(kind: string, asked: unknown): string {
    const id = `${kind} ${digest([this.#attempt.id, asked])}`;
    const times = (this.#timesAsked.get(id) ?? 0) + 1;
    this.#timesAsked.set(id, times);
    return `${id} ${times}`;
  }
}

function secondsSince(started: number): number {
  return round((performance.now() - started) / 1000, 3);
}
