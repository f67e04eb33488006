export { costOf, type Prices, type Spend } from "./limiter/budget.js";
export { limitModel } from "./limiter/limit-model.js";
export { createLimiter, type Limiter, type Limits, type RunLimiter } from "./limiter/limiter.js";
export { runQueue, type Work } from "./run-queue.js";
export type { Job, JobContext, JobStatus, JobStore, JobSummary } from "./store/job.js";
export { createJobStore } from "./store/job-store.js";
