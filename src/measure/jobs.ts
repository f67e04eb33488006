import { formatCount, HaftError } from "../base/index.js";
import { createJobStore, createLimiter, type Job, type JobContext, type JobStore, limitModel } from "../jobs/index.js";
import { type ModelSettings, openDispatcher, openRedisJobStore, queuedModel } from "../jobs/node.js";
import { isRemoteModel, type Model } from "../models/index.js";
import type { Env, FetchEvent } from "../system/node.js";
import { type AbTestOptions, type AbTestPlan, planAbTest } from "./plan.js";
import type { AbTestReport } from "./report.js";
import { runAbTest } from "./run.js";
import type { Sample } from "./sample.js";

/** A measurement as plain data, so that it can be stored. */
interface AbTestRequest extends Omit<AbTestOptions, "model" | "signal" | "onWarning" | "placeOf" | "withNative"> {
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
  /** Wraps the model of each job, so that it sees every request, whether this process or a worker makes it. */
  watch(model: Model): Model;
  /** So many run at once, and as many more may wait. */
  maxJobs: number;
  /** The most model requests in one job. */
  maxRequests: number;
  /** The URL of a Redis. Jobs then survive a restart, and workers make their requests whenever there are any. */
  redis?: string;
  /** How workers should write their requests. */
  modelSettings?: ModelSettings;
  env?: Env;
  /** Told when Redis or a worker is lost, and of an install of BullMQ. */
  onWarning?(message: string): void;
}

/** Runs measurements in the background. */
export async function openAbTestJobs(options: AbTestJobsOptions): Promise<AbTestJobs> {
  const { env, onWarning = () => {} } = options;
  const onProgress = (event: FetchEvent): void => void (event.type === "notice" && onWarning(event.message));
  const redis = options.redis === undefined ? undefined : { url: options.redis, env, download: true, onProgress };
  const dispatcher = redis && (await openDispatcher({ ...redis, onNotice: onWarning }));
  const plan = async (request: AbTestRequest, onWarning?: (message: string) => void): Promise<AbTestPlan> => {
    const own = await options.openModel(request);
    // A client's own endpoint must not borrow the key of a worker that happens to be set up for it.
    const shared = dispatcher && request.baseUrl === undefined && isRemoteModel(own);
    const model = shared
      ? queuedModel(own, dispatcher, { settings: options.modelSettings, orHere: true })
      : limitModel(own, createLimiter());
    return planAbTest({ ...request, model: options.watch(model), onWarning });
  };
  const storing = {
    maxJobs: options.maxJobs,
    run: async (request: AbTestRequest, job: JobContext<AbTestReport, Sample>) =>
      runAbTestJob(await plan(request), job),
  };
  const store = redis
    ? await openRedisJobStore(storing, redis).catch(async (error: unknown) => {
        await dispatcher?.close();
        throw error;
      })
    : createJobStore(storing);
  return {
    get: (id) => store.get(id),
    list: () => store.list(),
    cancel: (id) => store.cancel(id),
    async close() {
      await store.close();
      await dispatcher?.close();
    },
    async submit(request) {
      if (redis && /[@?]/.test(request.baseUrl ?? "")) {
        throw new HaftError("invalid_option", "a base URL with credentials or a query cannot be kept in Redis", {
          hint: "Leave them out, or use the server's own endpoint.",
        });
      }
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
