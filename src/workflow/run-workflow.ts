import { describeError, HaftError, isHaftError, Semaphore } from "../base/index.js";
import { createLimiter, type Spend } from "../jobs/index.js";
import { withDeadline } from "./engine/deadline.js";
import type { MapRunner } from "./engine/map-seam.js";
import { type Frame, withoutRepeats } from "./engine/run.js";
import { runProcesses } from "./engine/run-processes.js";
import { settleAdditions } from "./engine/writes.js";
import { findResumable, type OpenJournal, resumeJournal, startJournal } from "./journal/open-journal.js";
import type { Layout } from "./layout.js";
import { loadWorkflow, startingResults, type Workflow } from "./load-workflow.js";
import type { Failure, RunEvent, RunOptions } from "./options.js";
import { missingValueWarning } from "./placeholders.js";
import { rehearse } from "./rehearse.js";
import { Results } from "./results.js";
import type { Dict } from "./values/value.js";

export interface FinishedRun {
  /** Null if the workspace cannot hold a journal. */
  runId: string | null;
  results: Results;
  failures: Failure[];
  /** By this call, without what was replayed. */
  spent: Spend;
}

export interface EngineOptions extends RunOptions {
  mapRunner?: MapRunner;
  /** The path of a result that the caller will ask for, so that a wrong one is found before the run is paid for. */
  output?: string;
}

/** Loads, rehearses and runs a workflow. An error that `details.run_id` is in can be resumed from. */
export async function runWorkflow(
  layout: Layout,
  name: string,
  given: Dict,
  options: EngineOptions,
): Promise<FinishedRun> {
  const emit = withoutRepeats(options.onEvent ?? printStreams);
  const warn = (message: string): void => emit({ type: "warning", message });
  checkOptions(options);
  const workflow = await loadWorkflow(layout, name, options, warn);
  try {
    for (const { message } of workflow.file.strayKeys) warn(message);
    checkPrices(workflow, options);
    const earlier = options.resume ? await findResumable(workflow, given, options.resume) : undefined;
    const inputs = earlier?.inputs ?? given;
    const { failure, writesFirst, risks, missing } = await rehearse(workflow, inputs, options);
    for (const path of missing) warn(missingValueWarning(path));
    // Writes that come before a failure are still made, and a resumed run may not see its files as they now are.
    if (failure && (forbidsStarting(failure) || !(writesFirst || earlier))) throw failure;
    for (const risk of failure ? [...risks, failure] : risks) warn(`if it is reached, ${describeError(risk)}`);
    const opened = earlier
      ? await resumeJournal(workflow, earlier.runId, options.allowChanges === true)
      : await startJournal(workflow, inputs, warn);
    if (opened.runId) emit({ type: "start", run_id: opened.runId, resumed: earlier !== undefined });
    return await execute(workflow, inputs, opened, options, emit).finally(opened.close);
  } finally {
    await workflow.close();
  }
}

async function execute(
  workflow: Workflow,
  inputs: Dict,
  { runId, journal, spent: before = { requests: 0, tokens: 0, cost: 0 } }: OpenJournal,
  options: EngineOptions,
  emit: (event: RunEvent) => void,
): Promise<FinishedRun> {
  const { rpm, maxTokens, maxCost, mapRunner } = options;
  const onSlowDown = (): void =>
    emit({ type: "warning", message: "the endpoint is limiting the rate, so the run slows down" });
  const limiter = createLimiter({ rpm, maxTokens, maxCost, spent: before, onSlowDown });
  const { timeout, processes } = workflow.file;
  const results = startingResults(workflow, inputs, new Results());
  const failures: Failure[] = [];
  try {
    await settleAdditions(journal, workflow.confinement);
    await withDeadline("run", options.timeoutMs ?? (timeout && timeout * 1000), options.signal, (signal) => {
      const slots = { stepSlots: new Semaphore(options.concurrency), appendSlot: new Semaphore(1) };
      const run = {
        workflow,
        options,
        inputs,
        journal,
        isFresh: !options.resume,
        limiter,
        signal,
        emit,
        mapRunner,
        ...slots,
      };
      const frame: Frame = { run, results, rounds: "", trail: [], inMap: false, earlierItems: undefined, failures };
      return runProcesses(processes, frame);
    });
  } catch (error) {
    const isStopped =
      options.signal?.aborted ||
      (isHaftError(error) && (error.code === "cap_reached" || error.details.deadline === "run"));
    const status = isStopped ? "stopped" : "failed";
    // If the journal itself has failed, the first error says so.
    await journal
      .append({ type: "end", status, error: describeError(error), failures, spent: limiter.spent() })
      .catch(() => {});
    if (isHaftError(error) && runId) error.details.run_id = runId;
    throw error;
  }
  const total = limiter.spent();
  await journal.append({ type: "end", status: failures.length > 0 ? "partial" : "finished", failures, spent: total });
  return {
    runId,
    results,
    failures,
    spent: {
      requests: total.requests - before.requests,
      tokens: total.tokens - before.tokens,
      cost: total.cost - before.cost,
    },
  };
}

/** A refused path, or a fault in the text of the document. */
function forbidsStarting({ code, details }: HaftError): boolean {
  return code === "path_refused" || (code === "invalid_workflow" && details.file !== undefined);
}

export function checkPrices({ agents }: Workflow, { maxCost }: RunOptions): void {
  const unpriced = [...agents.values()].find(({ prices }) => !prices);
  if (maxCost === undefined || !unpriced) return;
  throw new HaftError("invalid_option", `the cost is capped, but the agent "${unpriced.name}" has no prices`, {
    hint: 'Give its provider "prices": {"input": ..., "output": ...} for a million tokens, or pass --price-in and --price-out.',
  });
}

function checkOptions(options: RunOptions): void {
  for (const name of ["concurrency", "timeoutMs", "stepTimeoutMs", "rpm", "maxTokens", "maxCost"] as const) {
    const value = options[name] ?? 1;
    if (value > 0 && (name !== "concurrency" || Number.isInteger(value))) continue;
    throw new HaftError("invalid_option", `${name} is ${value}`, { hint: "Give a number above 0." });
  }
}

function printStreams(event: RunEvent): void {
  if (event.type === "print") process[event.stream].write(event.text);
}
