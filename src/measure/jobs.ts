import { formatCount, HaftError } from "../base/index.js";
import { createJobStore, type Job, type JobContext, type JobStore } from "../jobs/index.js";
import type { Model } from "../models/index.js";
import { type AbTestOptions, type AbTestPlan, planAbTest } from "./plan.js";
import type { AbTestReport } from "./report.js";
import { runAbTest } from "./run.js";
import type { Sample } from "./sample.js";

/** A measurement as plain data, so that it can be stored. */
export interface AbTestRequest
  extends Omit<AbTestOptions, "model" | "signal" | "onWarning" | "placeOf" | "withNative"> {
  model: string;
  /** An endpoint of the caller's own, in place of the configured one. */
  baseUrl?: string;
}

/** Its reports have no `records`. */
export type AbTestJob = Job<AbTestReport>;

export interface AbTestJobs extends Omit<JobStore<AbTestRequest, AbTestReport>, "submit"> {
  /** Throws on a bad request, and `limit_exceeded` on one that is too large. `undefined` when the queue is full. */
  submit(request: AbTestRequest): Promise<{ job: AbTestJob; warnings: string[] } | undefined>;
}

export interface AbTestJobsOptions {
  /** The configured key must go only to the configured endpoint, so never to a request's own `baseUrl`. */
  openModel(request: Pick<AbTestRequest, "model" | "baseUrl">): Model | Promise<Model>;
  /** So many run at once, and as many more may wait. */
  maxJobs: number;
  /** The most model requests in one job. */
  maxRequests: number;
}

/** Runs measurements in the background. */
export async function openAbTestJobs(options: AbTestJobsOptions): Promise<AbTestJobs> {
  const plan = async (request: AbTestRequest, onWarning?: (message: string) => void): Promise<AbTestPlan> =>
    planAbTest({ ...request, model: await options.openModel(request), onWarning });
  const store = createJobStore<AbTestRequest, AbTestReport, Sample>({
    maxJobs: options.maxJobs,
    run: async (request, context) => runAbTestJob(await plan(request), context),
  });
  return {
    ...store,
    async submit(request) {
      const warnings: string[] = [];
      const total = (await plan(request, (message) => warnings.push(message))).design.budget;
      if (total > options.maxRequests) {
        const message = `this takes ${formatCount(total)} requests, and a job may send ${formatCount(options.maxRequests)}`;
        throw new HaftError("limit_exceeded", message, { hint: "Measure fewer formats or fewer tasks." });
      }
      const job = await store.submit(request, total);
      return job && { job, warnings };
    },
  };
}

async function runAbTestJob(plan: AbTestPlan, job: JobContext<AbTestReport, Sample>): Promise<AbTestReport> {
  const report = await runAbTest(plan, {
    signal: job.signal,
    finished: job.earlier,
    onSample: job.save,
    onProgress: (done, _total, soFar) => job.progress(done, () => ({ ...soFar(), records: [] })),
  });
  return { ...report, records: [] };
}
