export { costOf, type Prices, type Spend } from "./limiter/budget.js";
export { limitModel } from "./limiter/limit-model.js";
export { createLimiter, type Limiter, type Limits } from "./limiter/limiter.js";
export { runQueue } from "./run-queue.js";
export type { Job, JobContext, JobStore } from "./store/job.js";
export { createJobStore } from "./store/job-store.js";
