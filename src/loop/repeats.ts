import { canonicalJson } from "../base/index.js";
import type { Message, ToolCallPart } from "../models/index.js";
import type { Tool } from "../tools/index.js";
import { type Checked, isRunnable } from "./check-calls.js";
import type { Execution, PendingCall, Step } from "./records.js";

function sameCall(a: PendingCall, b: PendingCall): boolean {
  return a.name === b.name && canonicalJson(a.arguments) === canonicalJson(b.arguments);
}

/**
 * Settles each call that only repeats one that has just succeeded, with that result.
 * Reading again after another tool has run, or is about to, is no repeat: the answer may have changed.
 */
export function settleRepeats(
  calls: readonly Checked[],
  before: readonly Execution[],
  tools: readonly Tool[],
): Checked[] {
  const succeeded = before.filter((execution) => execution.ok);
  const now = calls.filter(isRunnable).map(({ call }) => call);
  const isWrite = (name: string): boolean =>
    tools.find((tool) => tool.name === name)?.annotations?.readOnlyHint !== true;
  const onlyIn = (one: readonly PendingCall[], other: readonly PendingCall[]): PendingCall[] =>
    one.filter((call) => isWrite(call.name) && !other.some((same) => sameCall(call, same)));
  // A reply that corrects one call often sends the good ones again with it.
  const corrects = succeeded.length < before.length;
  const changes = [...onlyIn(succeeded, now), ...(corrects ? [] : onlyIn(now, succeeded))];
  return calls.map((item) => {
    const earlier = isRunnable(item) && succeeded.find((execution) => sameCall(execution, item.call));
    if (!earlier || changes.some(({ name }) => name !== earlier.name)) return item;
    return { ...earlier, ...item.call, status: "repeated", duration_s: 0 };
  });
}

/** Whether the last two replies only sent again what had just succeeded, failed or been refused. */
export function isStuck(steps: readonly Step[]): boolean {
  const onlyRepeats = (at: number): boolean => {
    const [before = [], now = []] = [steps.at(at - 1)?.executed, steps.at(at)?.executed];
    const failsAgain = (execution: Execution): boolean =>
      !execution.ok && execution.status !== "invalid" && before.some((earlier) => sameCall(earlier, execution));
    return now.length > 0 && now.every((execution) => execution.status === "repeated" || failsAgain(execution));
  };
  return onlyRepeats(-1) && onlyRepeats(-2);
}

/** How many of the last steps held nothing but invalid calls. */
export function invalidInARow(steps: readonly Step[]): number {
  return steps.length - 1 - steps.findLastIndex(({ executed }) => executed.some(({ status }) => status !== "invalid"));
}

/** The calls of a conversation that got a result other than an error. */
export function succeededCalls(conversation: readonly Message[]): ToolCallPart[] {
  const latest = new Map<string, ToolCallPart>();
  const succeeded: ToolCallPart[] = [];
  for (const { content } of conversation) {
    for (const part of content) {
      if (part.type === "tool_call") latest.set(part.id, part);
      const call = part.type === "tool_result" && !part.is_error && latest.get(part.call_id);
      if (call) succeeded.push(call);
    }
  }
  return succeeded;
}
