export { findProfile, saveProfile } from "./advisor/node.js";
export { loadTokenizer } from "./formats/node.js";
export { findLock, loadLock } from "./guard/node.js";
export { type LintIssue, lintMcpTools, listMcpServer, type Scorecard, testMcpServer } from "./mcp/node.js";
export {
  DEFAULT_LOCAL_MODEL,
  type LocalModel,
  type LocalModelOptions,
  listCachedModels,
  localModel,
  localModelStatus,
  nodeFetch,
  pullLocalModel,
  removeCachedModel,
} from "./models/node.js";
export { type RecordOptions, type ReplayOptions, recordTraces, replayTraces } from "./proxy/node.js";
export { evaluateFiles, loadBaseline } from "./score/node.js";
export {
  cachedEmbedder,
  type LocalEmbedderOptions,
  loadThreshold,
  localEmbedder,
  pullEmbedder,
  readQueries,
  saveThreshold,
} from "./search/node.js";
export {
  closeTools,
  connectMcp,
  type LoadToolsOptions,
  loadMcpConfig,
  loadToolSource,
  loadTools,
  loginToMcp,
  logoutOfMcp,
  type McpConnection,
  type McpServer,
  type ToolSource,
} from "./sources/node.js";
export type { FetchEvent } from "./system/node.js";
export { type OpenTelemetry, openTelemetry, type TelemetryOptions } from "./telemetry/node.js";
export { loadTrace } from "./traces/node.js";
export {
  type AdapterContext,
  type Failure as WorkflowFailure,
  type RunDetails,
  type RunEvent,
  type RunOptions,
  type RunSummary,
  type SinkAdapter,
  type SourceAdapter,
  toMermaid,
  type WorkflowCheck,
  type WorkflowDescription,
  type WorkflowResult,
  Workspace,
  type WorkspaceOptions,
} from "./workflow/node.js";
