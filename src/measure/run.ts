import { describeError, isHaftError } from "../base/index.js";
import { runQueue } from "../jobs/index.js";
import { type Ask, type Attempt, prepareAsking } from "./ask.js";
import { buildReport } from "./build-report.js";
import { FailureWatch } from "./failure-watch.js";
import { type AbTestOptions, type AbTestPlan, type PlannedTask, planAbTest } from "./plan.js";
import type { AbTestReport } from "./report.js";
import { type Arm, outcomesOf, type Sample, type SampleTable } from "./sample.js";
import { nextRound } from "./statistics/allocation.js";

export interface RunOptions {
  /** Stops the run at once. What was measured is still reported, with `interrupted` set. */
  signal?: AbortSignal;
  /** `total` is the most that the run may send: an adaptive one stops sooner if it finds a winner. */
  onProgress?(done: number, total: number, reportSoFar: () => AbTestReport): void;
  /** Called with each new sample as it arrives. */
  onSample?(sample: Sample): void;
  /** Samples from an earlier run of the same plan. Only the requests that failed are sent again. */
  finished?: readonly Sample[];
}

type Job = (ask: Ask, signal: AbortSignal) => Promise<void>;

/** Measures formats on a model, on generated tasks or on your own examples. */
export async function abTest(options: AbTestOptions & RunOptions): Promise<AbTestReport> {
  return runAbTest(await planAbTest(options), options);
}

export async function runAbTest(plan: AbTestPlan, options: RunOptions = {}): Promise<AbTestReport> {
  const started = performance.now();
  const { arms, design } = plan;
  const table: SampleTable = arms.map(() => []);
  const tasks: PlannedTask[] = [];
  const earlier = new Map(
    options.finished?.filter(({ error }) => error === "").map((s) => [`${s.arm} ${s.instance_id}`, s]),
  );
  const watch = new FailureWatch(design, plan.onWarning);
  const halt = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, halt.signal]) : halt.signal;
  let done = 0;
  let capped = false;
  let ask: Ask | undefined;
  const report = (interrupted: boolean): AbTestReport =>
    buildReport(plan, table, { interrupted, seconds: (performance.now() - started) / 1000 });
  const reportSoFar = (): AbTestReport => report(true);

  // A resumed run retraces its rounds from the earlier samples, so it decides just as an unbroken one would.
  const startRound = (round: readonly number[]): Job[] =>
    round.flatMap((armIndex) => {
      const [arm, samples] = [arms[armIndex] as Arm, table[armIndex] ?? []];
      const index = samples.length;
      const task = tasks[index] ?? plan.task(index);
      tasks[index] = task;
      const known = earlier.get(`${arm.arm} ${task.id}`);
      samples.push(known);
      if (!known) return async (send: Ask, own: AbortSignal) => record(await send(arm, task, own), samples, index);
      done++;
      watch.note(undefined);
      return [];
    });

  const record = (attempt: Attempt, samples: SampleTable[number], index: number): void => {
    if (signal.aborted) return;
    samples[index] = attempt.sample;
    options.onSample?.(attempt.sample);
    options.onProgress?.(++done, design.budget, reportSoFar);
    if (watch.note(attempt.failure) === "stop") halt.abort();
  };

  try {
    while (!signal.aborted) {
      const round = nextRound(
        design,
        table.map((samples) => outcomesOf(samples, plan.rankBy)),
      );
      if (round.length === 0) break;
      const jobs = startRound(round);
      if (jobs.length === 0) continue;
      ask ??= await prepareAsking(plan, signal);
      options.onProgress?.(done, design.budget, reportSoFar);
      const send = ask;
      await runQueue(jobs, (job, own) => job(send, own.signal), { concurrency: plan.concurrency, signal });
    }
  } catch (error) {
    capped = isHaftError(error) && error.code === "cap_reached";
    if (capped) plan.onWarning?.(describeError(error));
    else if (!signal.aborted) throw error;
  } finally {
    halt.abort();
  }
  const interrupted = capped || (options.signal?.aborted ?? false);
  if (!interrupted) watch.throwIfHopeless();
  return report(interrupted);
}
