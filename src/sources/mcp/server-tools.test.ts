import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { shop } from "../../../test/fixtures/mcp/shop.mjs";
import { repoPath, scratch } from "../../../test/support/files.js";
import { closeTools, connectMcp, loadToolSource, loadTools } from "../node.js";

const shopServer = { command: process.execPath, args: [repoPath("test/fixtures/mcp/shop.mjs"), "stdio"] };
const paged = (pages: object) => ({
  command: process.execPath,
  args: [repoPath("test/fixtures/mcp/paged.mjs")],
  env: { PAGES: JSON.stringify(pages) },
});
const tool = (name: string, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });
const config = (mcpServers: object) => scratch({ "mcp.json": { mcpServers } })("mcp.json");

async function open(mcpServers: object, options = {}) {
  const source = await loadToolSource(config(mcpServers), { execute: true, ...options });
  onTestFinished(() => closeTools(source.tools));
  const run = (name: string, args = {}, signal = new AbortController().signal): any =>
    source.tools.find((one) => one.name === name)?.execute?.(args, { signal, callId: "1", context: undefined });
  return { ...source, run };
}

async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}/mcp`;
}

test("lists and calls two servers, and tells apart a name that they share", async () => {
  const { tools, servers, run } = await open({
    shop: { ...shopServer, env: { GIVEN: "yes" } },
    "old one": paged({
      first: { tools: [tool("add")], nextCursor: "" },
      "": { tools: [tool("crash", { "x-cost": 2 })] },
    }),
    off: { command: "not-installed", disabled: true },
  });
  expect(tools.map(({ name }) => name)).toEqual([
    "shop__add",
    "photo",
    "refund",
    "wait",
    "about",
    "old_one__add",
    "crash",
  ]);
  expect(servers.map(({ name, instructions, tools }) => [name, instructions, tools[0]?.name])).toEqual([
    ["shop", "Prices are in euros.", "add"],
    ["old one", undefined, "add"],
  ]);
  expect(tools.at(-1)?.extras).toEqual({ mcp: { "x-cost": 2 }, mcp_server: { name: "old one", tool: "crash" } });

  expect((await run("shop__add", { a: 2, b: 3 })).content).toEqual([{ type: "text", text: "5" }]);
  expect((await run("old_one__add")).content).toEqual([{ type: "text", text: "paged ran add" }]);
  expect((await run("photo")).content).toEqual([{ type: "image", media_type: "image/png", data: "AAAA" }]);
  expect(await run("refund")).toMatchObject({ is_error: true, content: [{ text: "No such order." }] });
  await expect(run("wait", {}, AbortSignal.timeout(20))).rejects.toMatchObject({ name: "TimeoutError" });
  await expect(run("crash")).rejects.toThrow('MCP server "old one" exited with code 7');

  const { pid, env } = JSON.parse((await run("about")).content[0].text);
  expect([env.GIVEN, env.VITEST]).toEqual(["yes", undefined]);
  await closeTools(tools);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});

test("speaks to a server that knows only the newest protocol", async () => {
  const connection = await connectMcp({ name: "shop", ...shopServer, args: [...shopServer.args, "modern"] });
  onTestFinished(() => connection.close());
  expect(connection).toMatchObject({ protocolVersion: "2026-07-28", instructions: "Prices are in euros." });
  expect(await connection.listTools()).toHaveLength(5);
  expect(await connection.callTool("add", { a: 1, b: 1 })).toMatchObject({ content: [{ text: "2" }] });
});

test.each(["stateless", "reject"] as const)(
  "calls over HTTP with its headers and every digit (legacy: %s)",
  async (legacy) => {
    const handler = createMcpHandler(shop, { legacy });
    const bodies: string[] = [];
    const url = await listen(
      toNodeHandler({
        async fetch(request: Request) {
          if (request.headers.get("authorization") !== "Bearer open-sesame") return new Response("", { status: 401 });
          bodies.push(await request.clone().text());
          return handler.fetch(request);
        },
      }),
    );
    const { run } = await open({ shop: { url, headers: { Authorization: "Bearer open-sesame" } } });
    expect((await run("add", { a: 9007199254740993n, b: 0 })).is_error).toBe(false);
    expect(bodies.at(-1)).toContain('"a":9007199254740993');
    await expect(loadTools(config({ shop: { url } }))).rejects.toMatchObject({ code: "endpoint_unauthorized" });
  },
);

test("falls back to the older SSE transport", async () => {
  let transport: SSEServerTransport;
  const url = await listen(async (request, response) => {
    if (request.url?.startsWith("/messages")) return transport.handlePostMessage(request, response);
    if (request.method !== "GET") return void response.writeHead(405).end();
    const server = new McpServer({ name: "old", version: "1" });
    server.registerTool("ping", {}, () => ({ content: [] }));
    transport = new SSEServerTransport("/messages", response);
    await server.connect(transport);
  });
  expect(await loadTools(config({ old: { url } }))).toMatchObject([{ name: "ping" }]);
});

test("when calling, leaves out a server's broken tool and says so", async () => {
  const warnings: string[] = [];
  const server = paged({ first: { tools: [tool("good"), tool("bad", { inputSchema: { $ref: "#/$defs/Gone" } })] } });
  const { tools } = await open({ server }, { onWarning: (warning: string) => warnings.push(warning) });
  expect(tools.map(({ name }) => name)).toEqual(["good"]);
  expect(warnings).toEqual([expect.stringMatching(/tool "bad" refers to #\/\$defs\/Gone.*left out/)]);
});

test.each([
  {
    name: "a missing program",
    server: { command: "haft-no-such-program" },
    error: "haft-no-such-program was not found",
  },
  {
    name: "a crash, without its secret",
    server: {
      command: process.execPath,
      args: ["-e", "throw Error('bad key ' + process.env.KEY)"],
      env: { KEY: "sk-123456789" },
    },
    error: '"broken" exited with code 1: Error: bad key ***',
  },
  {
    name: "pages without end",
    server: paged({ first: { tools: [], nextCursor: "first" } }),
    error: "lists pages without end",
  },
])("reports $name", async ({ server, error }) => {
  await expect(loadTools(config({ broken: server }))).rejects.toThrow(error);
});

test("starts nothing without trust", async () => {
  const loading = loadTools(config({ any: { command: "haft-no-such-program" } }), { trustCode: false });
  await expect(loading).rejects.toMatchObject({ code: "untrusted_code" });
});

test("a timeout too long for a timer does not fire at once", async () => {
  const timeoutMs = 2 ** 40;
  const connection = await connectMcp({ name: "shop", ...shopServer }, { timeoutMs });
  onTestFinished(() => connection.close());
  expect(await connection.listTools({ timeoutMs })).not.toEqual([]);
});
