export { detectNotation, SOURCE_KINDS, type SourceKind } from "./detect-kind.js";
export { loadToolSource, loadTools, withoutFence } from "./load-tools.js";
export { restoreBigIntegers, tagBigIntegers, untagBigIntegers } from "./mcp/big-integers.js";
export {
  type HttpServer,
  loadMcpConfig,
  type McpConfigOptions,
  type McpServer,
  type StdioServer,
} from "./mcp/config.js";
export { connectMcp, fetchFor } from "./mcp/connect.js";
export type {
  Elicit,
  McpCallOptions,
  McpConnection,
  McpConnectOptions,
  McpList,
  McpRequestOptions,
} from "./mcp/connection.js";
export { exactFetch } from "./mcp/exact-fetch.js";
export type { LoginOptions } from "./mcp/oauth/authorize.js";
export { type LoginSummary, loginToMcp, logoutOfMcp } from "./mcp/oauth/login.js";
export { readServerTools } from "./mcp/server-tools.js";
export { mcpToolOutput } from "./mcp/tool-output.js";
export { importScript, startPython } from "./run-code.js";
export { closeTools } from "./running-tools.js";
export type { LoadToolsOptions, ServerTools, ToolSource } from "./tool-source.js";
export { readTypeScriptText } from "./typescript/read-text.js";
