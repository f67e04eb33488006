import type { FetchLike } from "@modelcontextprotocol/client";
import type { HttpServer, McpServer } from "./config.js";
import type { McpConnection, McpConnectOptions } from "./connection.js";

/** Starts an MCP server, or reaches it over HTTP. The SDK is slow to load, so that waits until now. */
export async function connectMcp(server: McpServer, options: McpConnectOptions = {}): Promise<McpConnection> {
  return (await import("./client.js")).connect(server, options);
}

/** A `fetch` that carries the login kept for a server. */
export async function fetchFor(server: HttpServer): Promise<FetchLike> {
  return (await import("./oauth/fetch-with-login.js")).fetchWithLogin(server);
}
