import { PassThrough } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { Client, type ClientOptions, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { onTestFinished, vi } from "vitest";
import { run } from "../../src/cli/run.js";
import { listen } from "../../src/system/node.js";
import { workshop, workshopState } from "../fixtures/mcp/workshop.mjs";
import { repoPath, scratch } from "./files.js";

export type Era = "legacy" | "modern";

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 20 });
export const textOf = (result: any): string => result.content[0].text;

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const fixtureServer = (file: string, ...args: string[]) => ({
  command: process.execPath,
  args: [repoPath(`test/fixtures/mcp/${file}`), ...args],
});

export const stdioWorkshop = (label = "workshop", era: Era = "legacy") =>
  fixtureServer("workshop.mjs", "stdio", label, era);

/** A bare server with these tools. A string stands for a tool of that name. */
export function listedServer(tools: (string | object)[], ...manner: string[]) {
  const full = tools.map((tool) => ({
    inputSchema: { type: "object" },
    ...(typeof tool === "string" ? { name: tool } : tool),
  }));
  return fixtureServer("listed.mjs", scratch({ "tools.json": { tools: full } })("tools.json"), ...manner);
}

export async function httpWorkshop(label = "workshop") {
  const state = workshopState(label);
  const handler: ReturnType<typeof createMcpHandler> = createMcpHandler(() => workshop(state, handler.notify));
  const server = await listen(
    getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false }),
    { host: "127.0.0.1", port: 0 },
  );
  onTestFinished(async () => void (await server.drain(0)));
  return { url: `${server.url}/mcp` };
}

/** Runs `haft mcp gateway` in this process until the test ends. `servers` may be a configuration's path. */
export function startGateway(servers: object | string, flags: string[] = [], env: Record<string, string> = {}) {
  const config = typeof servers === "string" ? servers : scratch({ "mcp.json": { mcpServers: servers } })("mcp.json");
  const [stdin, stdout, interruption] = [new PassThrough(), new PassThrough(), new AbortController()];
  let log = "";
  const exited = run(["mcp", "gateway", "--config", config, ...flags], {
    stdin,
    stdout,
    stderr: { write: (text) => (log += text) },
    env: { PATH: process.env.PATH, HAFT_CACHE_DIR: process.env.HAFT_CACHE_DIR, ...env },
    interruption: () => interruption.signal,
  });
  const stop = () => {
    interruption.abort();
    return exited;
  };
  onTestFinished(async () => void (await stop()));
  const url = () => eventually(() => new URL(/Listening on (\S+)/.exec(log)?.[1] ?? log));

  async function connect(era: Era = "legacy", options: ClientOptions = {}) {
    const mode = era === "modern" ? { pin: "2026-07-28" } : "legacy";
    const client = new Client({ name: "test", version: "1" }, { ...options, versionNegotiation: { mode } });
    // Lines are lines, so the server's end of stdio serves a client too.
    const connecting = client.connect(
      flags.includes("--http")
        ? new StreamableHTTPClientTransport(await url())
        : new StdioServerTransport(stdout, stdin),
    );
    await Promise.race([connecting, exited.then(() => Promise.reject(new Error(log)))]);
    onTestFinished(() => client.close());
    return Object.assign(client, shorthands(client));
  }
  return { stdin, stdout, exited, stop, url, connect, log: () => log };
}

export function shorthands(client: { callTool(params: any, options?: any): Promise<any> }) {
  const search = async (query: string) =>
    (await client.callTool({ name: "search_tools", arguments: { query } })).structuredContent;
  return {
    search,
    find: async (query: string): Promise<string[]> => (await search(query)).tools.map(({ name }: any) => name),
    call: (name: string, args: unknown = {}, options?: object) =>
      client.callTool({ name: "call_tool", arguments: { name, arguments: args } }, options),
  };
}
