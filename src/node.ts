export { findProfile, type ProfileLocation, saveProfile } from "./advisor/node.js";
export { loadTokenizer } from "./formats/node.js";
export { findLock, loadLock } from "./guard/node.js";
export {
  type LintIssue,
  type Listing as McpListing,
  lintMcpTools,
  listMcpServer,
  type Scorecard,
  type TestServerOptions,
  testMcpServer,
} from "./mcp/node.js";
export {
  type CachedModel,
  DEFAULT_LOCAL_MODEL,
  type LocalModel,
  type LocalModelOptions,
  type LocalModelStatus,
  listCachedModels,
  localModel,
  localModelStatus,
  nodeFetch,
  pullLocalModel,
  removeCachedModel,
} from "./models/node.js";
export { type RecordOptions, type ReplayOptions, recordTraces, replayTraces } from "./proxy/node.js";
export { type EvaluateFilesOptions, evaluateFiles, loadBaseline } from "./score/node.js";
export {
  cachedEmbedder,
  type LabelledQuery,
  type LocalEmbedderOptions,
  loadThreshold,
  localEmbedder,
  pullEmbedder,
  readQueries,
  saveThreshold,
  type VectorCacheOptions,
} from "./search/node.js";
export {
  closeTools,
  connectMcp,
  type HttpServer as McpHttpServer,
  type LoadToolsOptions,
  type LoginOptions,
  type LoginSummary,
  loadMcpConfig,
  loadToolSource,
  loadTools,
  loginToMcp,
  logoutOfMcp,
  type McpConfigOptions,
  type McpConnection,
  type McpConnectOptions,
  type McpRequestOptions,
  type McpServer,
  type ToolSource,
} from "./sources/node.js";
export type { Env, FetchEvent, HubOptions, ReadOptions } from "./system/node.js";
export { type OpenTelemetry, openTelemetry, type TelemetryOptions } from "./telemetry/node.js";
export { loadTrace } from "./traces/node.js";

// Not through workflow/node.ts, whose types name bullmq and ioredis: a user's project must compile without them.
export type { WorkflowCheck } from "./workflow/check-workflow.js";
export type { WorkflowDescription } from "./workflow/describe.js";
export type { RunDetails, RunSummary } from "./workflow/journal/runs.js";
export type { MemberKind, WorkspaceOptions } from "./workflow/layout.js";
export { toMermaid } from "./workflow/mermaid.js";
export type { Failure as WorkflowFailure, Inputs as WorkflowInputs, RunEvent, RunOptions } from "./workflow/options.js";
export type { AdapterContext, SinkAdapter, SourceAdapter } from "./workflow/plugins/adapters.js";
export type { OpenTools } from "./workflow/plugins/open-plugin.js";
export { type WorkflowResult, Workspace } from "./workflow/workspace.js";
