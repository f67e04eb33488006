import { availableParallelism } from "node:os";
import type { Profile } from "../advisor/index.js";
import { type AbTestJobs, type AbTestJobsOptions, openAbTestJobs } from "../measure/node.js";
import type { Model } from "../models/index.js";
import type { ModelProxy } from "../proxy/index.js";
import { type AccessOptions, accessRules, type Log, listen, packageVersion } from "../system/node.js";
import { type Telemetry, traceModel } from "../telemetry/index.js";
import { dispatcher } from "./dispatch.js";
import { Exchange } from "./exchange.js";
import { Intake } from "./intake.js";
import type { ServerLimits } from "./limits.js";
import { type Family, gauge, Metrics } from "./metrics.js";
import { logRequest } from "./request-log.js";
import type { ServerModels } from "./server-models.js";
import { Workshop } from "./workshop.js";

export interface ServerOptions extends AccessOptions {
  port: number;
  limits: ServerLimits;
  models: ServerModels;
  /** What `ab-test --save` stored for the default model. */
  profile?: Profile;
  /** Makes what answers under /v1. Its models must pass through `watch`, to be counted and traced. */
  openProxy(watch: (model: Model) => Model): Promise<ModelProxy>;
  /** More settings for the store of `ab-test` jobs. */
  jobs?: Omit<AbTestJobsOptions, "openModel" | "watch" | "maxJobs" | "maxRequests">;
  /** Threads for large and slow requests. With 0, all work is done on the main thread. */
  threads?: number;
  log: Log;
  /** Also log the bodies of requests and answers. */
  logContent?: boolean;
  telemetry?: Telemetry;
  /** The answer to an unexpected error names it. */
  debug?: boolean;
}

export interface RunningServer {
  url: string;
  port: number;
  /** Finishes the requests in flight, for at most `graceMs`, and then stops the jobs and the threads. */
  close(graceMs?: number): Promise<void>;
}

/** What nginx logs for a client that hung up. */
const HUNG_UP = 499;
const JOB_STATUSES = ["queued", "running", "done", "failed", "cancelled"];

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { limits, telemetry, log, logContent = false, debug = false } = options;
  const access = accessRules(options);
  const metrics = new Metrics();
  const models: ServerModels = { ...options.models, open: (request) => metrics.watch(options.models.open(request)) };
  const watch = (model: Model): Model =>
    telemetry ? traceModel(metrics.watch(model), telemetry) : metrics.watch(model);
  const proxy = await options.openProxy(watch);
  const jobs = await openAbTestJobs({
    ...options.jobs,
    openModel: (request) => options.models.open(request),
    watch,
    maxJobs: limits.jobs,
    maxRequests: limits.abRequests,
  });
  const workshop = new Workshop(limits, options.threads ?? Math.min(4, Math.max(2, availableParallelism() - 1)));
  const keyRequired = Boolean(options.apiKey);
  const dispatch = dispatcher({
    services: { version: packageVersion(), keyRequired, models, profile: options.profile, jobs, telemetry },
    intake: new Intake(limits),
    workshop,
    access,
    proxy,
    metricsText: async () => metrics.write(await queueFamilies(workshop, jobs)),
  });

  function handle(exchange: Exchange): void {
    metrics.inFlight++;
    exchange.response.on("close", () => {
      const { response, failure } = exchange;
      const status = failure?.status ?? (response.writableFinished ? response.statusCode : HUNG_UP);
      const ms = performance.now() - exchange.started;
      metrics.inFlight--;
      metrics.countRequest(exchange.route, status, ms / 1000);
      logRequest(log, exchange, status, ms, logContent);
    });
    // Only a failure to send an error gets here, and it must not end the process.
    dispatch(exchange).catch(() => exchange.response.destroy());
  }

  async function release(): Promise<void> {
    metrics.close();
    await Promise.all([jobs.close(), workshop.close()]);
  }

  try {
    const { url, port, drain } = await listen(
      (request, response) => handle(new Exchange(request, response, debug)),
      options,
    );
    return {
      url,
      port,
      async close(graceMs) {
        log("info", "draining", { in_flight: metrics.inFlight });
        const cutOff = await drain(graceMs);
        await release();
        log(cutOff > 0 ? "warn" : "info", "stopped", { cut_off: cutOff });
      },
    };
  } catch (error) {
    await release();
    throw error;
  }
}

async function queueFamilies(workshop: Workshop, jobs: AbTestJobs): Promise<Family[]> {
  // A scrape matters most when Redis is down, so it goes on without the jobs.
  const listed = await jobs.list().catch(() => undefined);
  const samples = (listed ? JOB_STATUSES : []).map((status) => {
    return [`{status="${status}"}`, listed?.filter((job) => job.status === status).length ?? 0] as const;
  });
  return [
    gauge("haft_threads_busy", "Threads at work on a request.", workshop.load.busy),
    gauge("haft_threads_waiting", "Requests that wait for a thread.", workshop.load.waiting),
    { name: "haft_jobs", type: "gauge", help: "The ab-test jobs that are kept.", samples },
  ];
}
