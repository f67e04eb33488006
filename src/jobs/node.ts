export { type Dispatcher, openDispatcher } from "./redis/dispatcher.js";
export { MODEL_ITEMS, type ModelAddress, type ModelSettings, modelHandler, queuedModel } from "./redis/queued-model.js";
export { openRedisJobStore } from "./redis/redis-job-store.js";
export { type Handler, type ItemContext, startWorker } from "./redis/worker.js";
