import { getKey } from "../base/index.js";
import { type Checked, isRunnable, type Runnable } from "./check-calls.js";
import type { Approval, CallOptions } from "./options.js";
import type { CallEvent, Execution, PendingCall } from "./records.js";
import { type RunOptions, runTool } from "./run-tool.js";

async function needsApproval({ tool, input }: Runnable): Promise<boolean> {
  try {
    return typeof tool.needsApproval === "function" ? await tool.needsApproval(input) : tool.needsApproval === true;
  } catch {
    // A rule that cannot decide leaves it to a person.
    return true;
  }
}

/** Settles the calls that are refused approval, and lists those on which nobody has decided yet. */
export async function seekApproval(
  calls: readonly Checked[],
  { approve, approvals = {} }: Pick<CallOptions, "approve" | "approvals">,
): Promise<{ calls: Checked[]; waiting: PendingCall[] }> {
  const decided: Checked[] = [];
  const waiting: PendingCall[] = [];
  for (const item of calls) {
    let decision: Approval | undefined = true;
    if (isRunnable(item)) {
      decision = getKey(approvals, item.call.id) ?? ((await needsApproval(item)) ? await approve?.(item.call) : true);
      if (decision === undefined) waiting.push(item.call);
    }
    if (!isRunnable(item) || decision === true || decision === undefined) decided.push(item);
    else {
      const error = `Not run: the user did not allow this call${decision ? ` (${decision})` : ""}. Do not try it again.`;
      decided.push({ ...item.call, ok: false, status: "denied", error });
    }
  }
  return { calls: decided, waiting };
}

type RunSettings = RunOptions & { sequential: boolean };

export function runSettings(options: CallOptions, contextWindow: number | undefined, callCount: number): RunSettings {
  const { signal, context, sequential = false, toolTimeoutMs = 60_000 } = options;
  // At a character for each token of the window, all the results together take about a quarter of it.
  const share = Math.ceil((contextWindow ?? Number.POSITIVE_INFINITY) / Math.max(1, callCount));
  return {
    signal,
    context,
    sequential,
    timeoutMs: toolTimeoutMs,
    maxResultChars: options.maxResultChars ?? Math.min(50_000, share),
  };
}

/** Runs the calls that may run. Results are reported in the order of the calls, whichever finishes first. */
export async function* runCalls(
  calls: readonly Checked[],
  options: RunSettings,
): AsyncGenerator<CallEvent, Execution[]> {
  const executed: Execution[] = [];
  // Making and aborting a signal is slow enough to show in a dry run.
  if (calls.length === 0) return executed;
  const left = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, left.signal]) : left.signal;
  try {
    for (const batch of options.sequential ? calls.map((item) => [item]) : [calls]) {
      for (const { call } of batch.filter(isRunnable)) yield { type: "tool_start", call };
      const running = batch.map(async (item) =>
        isRunnable(item) ? runTool(item.tool, item.call, item.input, { ...options, signal }) : item,
      );
      // An abort rejects them all, and only the first is awaited.
      for (const promise of running) promise.catch(() => {});
      for (const promise of running) {
        const execution = await promise;
        executed.push(execution);
        yield { type: "tool_result", execution };
      }
    }
    return executed;
  } finally {
    // The reader of the stream may have left while tools were still running.
    left.abort();
  }
}
