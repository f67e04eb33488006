export { type AccessOptions, type AccessRules, accessRules, isLoopback, type Refusal, serverKey } from "./access.js";
export { moveIntoPlace } from "./busy-files.js";
export { parseEnvFile } from "./env-file.js";
export { checkFreeSpace, type FetchEvent, type FetchOptions, formatBytes } from "./fetching.js";
export { fileError, systemErrorCode } from "./file-errors.js";
export {
  downloadHubFiles,
  fetchHubFiles,
  hubFolder,
  isHubRepo,
  listHubFiles,
  modelsFolder,
  withRepoLock,
} from "./hub.js";
export type { HubFile } from "./hub-download.js";
export type { HubOptions } from "./hub-request.js";
export { jsonLog, type Log } from "./json-log.js";
export { listen, untilStopped } from "./listen.js";
export { withLock } from "./lock.js";
export { cacheFolder, type Env, findUp, isSwitchedOn, packageFile, packageVersion, setting } from "./paths.js";
export { findPython, LineProcess } from "./processes.js";
export { proxyFor } from "./proxy.js";
export {
  type ByteSource,
  type ReadOptions,
  readJsonRecords,
  readText,
  readTextIfExists,
  sourceName,
} from "./read-text.js";
export { startChild } from "./run-child.js";
export {
  ensureRuntime,
  findRuntime,
  type InstalledRuntime,
  loadRuntime,
  type Runtime,
  type RuntimeOptions,
} from "./runtimes.js";
export { checkWritable, writeFileAtomic } from "./write-file.js";
