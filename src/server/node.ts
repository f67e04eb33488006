export { readLimits, type ServerLimits } from "./limits.js";
export type { ServerModels } from "./server-models.js";
export { type RunningServer, startServer } from "./start-server.js";
