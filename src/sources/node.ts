export { detectNotation, SOURCE_KINDS, type SourceKind } from "./detect-kind.js";
export { loadToolSource, loadTools, withoutFence } from "./load-tools.js";
export type { McpConnection, McpRequestOptions } from "./mcp/client.js";
export {
  type HttpServer,
  loadMcpConfig,
  type McpConfigOptions,
  type McpServer,
  type StdioServer,
} from "./mcp/config.js";
export { connectMcp } from "./mcp/connect.js";
export { mcpToolOutput } from "./mcp/tool-output.js";
export { closeTools } from "./running-tools.js";
export type { LoadToolsOptions, ServerTools, ToolSource } from "./tool-source.js";
export { readTypeScriptText } from "./typescript/read-text.js";
