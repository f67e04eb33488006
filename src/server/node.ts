export { readLimits, type ServerLimits } from "./limits.js";
export type { ServerModels } from "./server-models.js";
export { type RunningServer, type ServerOptions, startServer } from "./start-server.js";
