import { canonicalJson, type JsonObject, tryParseJson } from "../../base/index.js";
import {
  type CallEvent,
  type CallOptions,
  type CallResult,
  type Execution,
  type PendingCall,
  type Step,
  SURPLUS_CALL,
  stream,
} from "../../loop/index.js";
import { type Message, type ToolResultPart, toMessage } from "../../models/index.js";
import { describeProblems, validateValue } from "../../tools/index.js";

/** All that the model was asked for one client's request. */
export interface Attempts {
  steps: Step[];
  /** The valid calls. */
  calls: PendingCall[];
  /** The first reply with a valid call. */
  caller: Message | undefined;
  /** What is still wrong with the calls, or with the answer. */
  faults: string[];
  last: CallResult;
}

export type AttemptOptions = CallOptions & { retries: number; answerSchema: JsonObject | undefined };

const ACCEPTED = "This call is accepted, and will run. Do not send it again.";
const SEARCH_STEPS = 6;

/**
 * A dry run of the loop, which corrects a reply with no valid call. It stops at the first valid one, so the invalid
 * calls beside that are asked for here, as is an answer that does not fit its schema.
 */
export async function* attempt(options: AttemptOptions): AsyncGenerator<CallEvent, Attempts> {
  const steps: Step[] = [];
  const calls: PendingCall[] = [];
  let caller: Message | undefined;
  let messages = options.messages;
  let faults: string[] = [];
  for (;;) {
    const retries = options.retries - steps.length;
    // Once there is a call for the client, words in place of a further one would never be sent.
    const answer = calls.length === 0;
    const last = yield* dryRun({ ...options, messages, retries, answer, maxSteps: retries + 1 + SEARCH_STEPS });
    steps.push(...last.steps);
    const known = new Set(calls.map(identity));
    // Haft's own search may be among the pending calls.
    const fresh = last.pending.filter(
      (call) => options.tools.some(({ name }) => name === call.name) && !known.has(identity(call)),
    );
    if (fresh.length > 0) caller ??= last.messages.at(-1);
    calls.push(...fresh);

    const invalid = last.steps.at(-1)?.executed.filter(({ status }) => status === "invalid") ?? [];
    const unwanted = (call: Execution): boolean => call.error?.includes(SURPLUS_CALL) === true;
    const isAnswer = last.stopped === "no_call" && calls.length === 0;
    if (isAnswer) faults = options.answerSchema ? answerFaults(last.final_text, options.answerSchema) : [];
    else if (last.stopped !== "no_call") faults = invalid.flatMap((call) => (unwanted(call) ? [] : faultOf(call)));

    const hasEnough = calls.length > 0 && (options.parallelCalls === false || typeof options.toolChoice === "object");
    const canMend = faults.length > 0 && (isAnswer || last.pending.length > 0) && !hasEnough;
    if (!canMend || steps.length > options.retries) return { steps, calls, caller, faults, last };
    const complaint = `That answer does not fit the schema: ${faults.join("; ")}. Reply with only the JSON.`;
    const correction = isAnswer ? toMessage({ role: "user", content: complaint }) : verdicts(last.pending, invalid);
    messages = [...last.messages, correction];
  }
}

async function* dryRun(options: CallOptions): AsyncGenerator<CallEvent, CallResult> {
  for await (const event of stream({ ...options, execute: false, throwOnError: true })) {
    if (event.type === "done") return event.result;
    yield event;
  }
  throw new Error("the run ended without a result");
}

function identity(call: PendingCall): string {
  return canonicalJson([call.name, call.arguments]);
}

function faultOf({ name, error }: Execution): string {
  return `${name || "a call"}: ${error}`;
}

function verdicts(valid: readonly PendingCall[], invalid: readonly Execution[]): Message {
  const verdict = ({ id, name, error }: PendingCall & { error?: string }): ToolResultPart => ({
    type: "tool_result",
    call_id: id,
    name,
    content: [{ type: "text", text: error ?? ACCEPTED }],
    is_error: error !== undefined,
  });
  return { role: "tool", content: [...valid, ...invalid].map(verdict) };
}

/** Models put JSON in a code fence even when told not to. */
export function unfenced(text: string): string {
  return /^```\w*\n(.*)\n```$/s.exec(text)?.[1]?.trim() ?? text;
}

function answerFaults(text: string, schema: JsonObject): string[] {
  const value = tryParseJson(unfenced(text));
  if (value === undefined) return ["it is not JSON"];
  return describeProblems(validateValue(schema, value, { undeclared: "allow" }));
}
