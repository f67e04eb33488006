import { type CommandEntry, entry } from "./command.js";

export const gatewayCommands: CommandEntry[] = [
  entry("mcp gateway", "Serve many MCP servers' tools behind a search", () => import("./commands/mcp-gateway.js")),
  entry("mcp accept", "Review and pin the tools that a gateway holds back", () => import("./commands/mcp-accept.js")),
  entry("mcp login", "Log in to an MCP server with OAuth", () => import("./commands/mcp-login.js")),
];
