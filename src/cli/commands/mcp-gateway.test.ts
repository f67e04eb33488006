import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { haft } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/files.js";
import { fixtureServer, httpWorkshop, listedServer, startGateway } from "../../../test/support/gateway.js";
import { httpServer } from "../../../test/support/http-server.js";

const BIG = "12345678901234567890";
const bigCall = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"call_tool","arguments":{"name":"echo","arguments":{"id":${BIG},"é":"ü"}}}}`;
const initialize = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } },
});
const bigServer = () => {
  const tools = `{"tools":[{"name":"echo","inputSchema":{"type":"object","properties":{"id":{"type":"integer","maximum":9${BIG}}}}}]}`;
  return fixtureServer("listed.mjs", scratch({ "tools.json": tools })("tools.json"));
};

function send(url: URL, headers: Record<string, string>, body = initialize, method = "POST") {
  const all = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  return new Promise<{ status?: number; headers: any; body: string }>((resolve, reject) => {
    request(url, { method, headers: all }, async (response) => {
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) });
    })
      .on("error", reject)
      .end(body);
  });
}

test("over stdio it answers every line with a message, keeps big integers, and ends with its input", async () => {
  const gateway = startGateway({ big: bigServer() });
  let output = "";
  gateway.stdout.setEncoding("utf8").on("data", (chunk) => {
    output += chunk;
    if (chunk.includes('"id":2')) gateway.stdin.end();
  });
  gateway.stdin.write(`\uFEFFnot json\r\n\n{"id":9}\n${initialize}\r\n${bigCall}\n`);
  expect(await gateway.exited).toBe(0);
  const answers = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(answers.map(({ id, error }) => [id, error?.code])).toEqual([
    [null, -32700],
    [9, -32600],
    [1, undefined],
    [2, undefined],
  ]);
  expect(output).toContain(`"arguments":{"id":${BIG},"é":"ü"}`);
});

test("over HTTP it keeps to the Host, Origin and key rules", async () => {
  const flags = [
    "--http",
    "--port",
    "0",
    "--api-key-env",
    "KEY",
    "--allowed-host",
    "gateway.test",
    "--cors",
    "https://app.test",
  ];
  const gateway = startGateway({ big: bigServer() }, flags, { KEY: "open-sesame" });
  const url = await gateway.url();
  const key = { authorization: "Bearer open-sesame" };
  const cases: [Record<string, string>, number][] = [
    [{}, 401],
    [{ authorization: "Bearer other" }, 401],
    [key, 200],
    [{ "x-api-key": "open-sesame", host: "gateway.test" }, 200],
    [{ ...key, host: "other.test" }, 421],
    [{ ...key, origin: "https://other.test" }, 403],
    [{ ...key, origin: "https://app.test" }, 200],
  ];
  for (const [headers, status] of cases)
    expect([headers, (await send(url, headers)).status]).toEqual([headers, status]);
  const preflight = await send(url, { origin: "https://app.test" }, "", "OPTIONS");
  expect([preflight.status, preflight.headers["access-control-allow-origin"]]).toEqual([204, "https://app.test"]);

  const session = { ...key, "mcp-session-id": (await send(url, key)).headers["mcp-session-id"] };
  for (const headers of [session, key])
    expect((await send(url, headers, bigCall)).body).toContain(`{"id":${BIG},"é":"ü"}`);
  expect(
    (await send(url, key, bigCall.replace(/"call_tool".*/, '"search_tools","arguments":{"query":"echo"}}}'))).body,
  ).toContain(`"maximum":9${BIG}`);
  expect((await send(url, session, "{")).status).toBe(400);
  expect((await send(new URL("/other", url), key)).status).toBe(404);
  expect((await send(url, session, "", "DELETE")).status).toBe(200);
  expect((await send(url, session, bigCall)).status).toBe(404);
  expect([await gateway.stop(), gateway.log().includes("open-sesame")]).toEqual([0, false]);
});

test.each(["dense", "hybrid"])("searches by meaning with --method %s", async (method) => {
  const embedder = await httpServer(({ body }) => ({
    body: {
      data: body.input.map((one: string, index: number) => ({
        index,
        embedding: /picture|snapshot/.test(one) ? [1, 0] : [0, 1],
      })),
    },
  }));
  const flags = ["--method", method, "--embedder-url", `${embedder.origin}/v1`, "--embedder", "any"];
  const client = await startGateway({ one: await httpWorkshop() }, flags).connect();
  expect(await client.find("snapshot")).toEqual(["photo"]);
});

test("leaves its own entry out of a client's configuration, and stops a loop that it cannot see", async () => {
  const self = { command: "haft", args: ["mcp", "gateway", "--config", "mcp.json"] };
  const path = scratch({ "mcp.json": { mcpServers: { self, shop: fixtureServer("shop.mjs", "stdio") } } });
  const gateway = startGateway(path("mcp.json"));
  const { env } = JSON.parse((await (await gateway.connect()).call("about")).content[0].text);
  expect(gateway.log()).toBe("Starting 1 server\n");
  const inner = await haft(["mcp", "gateway", "--config", path("mcp.json")], { env });
  expect([inner.code, inner.stderr]).toEqual([3, expect.stringContaining("starts a gateway on itself")]);
});

test("an entry that cannot be read does not keep the others from starting", async () => {
  const gateway = startGateway({ odd: { url: "ftp://127.0.0.1" }, one: listedServer(["sweep"]) });
  expect(await (await gateway.connect()).find("sweep")).toEqual(["sweep"]);
  expect(gateway.log()).toMatch(/a server is left out: .*"odd" has a url that is not an HTTP address/);
});

test.each([
  { config: "odd.json", code: 3, error: "has no command and no url" },
  { flags: ["--port", "1"], code: 2, error: "--port needs --http" },
  { flags: ["--http", "--host", "0.0.0.0"], code: 3, error: "needs a key" },
  { flags: ["--http", "--api-key-env", "UNSET"], code: 3, error: "is not set" },
  { flags: ["--lock-file", "@none.lock"], code: 3, error: "there is no lock file" },
  { flags: ["--lock-file", "@bad.lock"], code: 3, error: "format version 9" },
  { flags: ["--record", "@mcp.json"], code: 2, error: "mcp.json" },
  { config: "empty.json", code: 3, error: "has no enabled server" },
  { config: "bad.lock", code: 3, error: "is not an MCP client configuration" },
])("refuses to start: $error", async ({ config = "mcp.json", flags = [], code, error }) => {
  const path = scratch({
    "mcp.json": { mcpServers: { one: listedServer([]) } },
    "odd.json": { mcpServers: { one: {} } },
    "empty.json": { mcpServers: {} },
    "bad.lock": { format_version: 9 },
  });
  const words = flags.map((word) => (word.startsWith("@") ? path(word.slice(1)) : word));
  expect(await haft(["mcp", "gateway", "--config", path(config), ...words])).toMatchObject({
    code,
    stdout: "",
    stderr: expect.stringContaining(error),
  });
});
