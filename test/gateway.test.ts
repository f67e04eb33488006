import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { Client as ClientV2, StreamableHTTPClientTransport as HttpV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadTokenizer } from "../src/formats/node.js";
import { listen } from "../src/system/node.js";
import { dataPath, repoPath, scratch } from "./support/files.js";
import { eventually, isRunning, listedServer, shorthands, textOf } from "./support/gateway.js";
import { pydanticAiPython, run } from "./support/python-env.js";

const HAFT = repoPath("dist/cli/bin.js");
const info = { name: "test", version: "1" };
const official = (name: string) => repoPath(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const everything = { command: process.execPath, args: [official("everything")] };
/** The everything server would listen on every address, and one of its tools shows the environment. */
const ON_LOOPBACK = `data:text/javascript,import { Server } from "node:net"; const { listen } = Server.prototype;
Server.prototype.listen = function (port, done) { return listen.call(this, port, "127.0.0.1", done); };`;

function gatewayArgs(mcpServers: object): string[] {
  return [HAFT, "mcp", "gateway", "--config", scratch({ "mcp.json": { mcpServers } })("mcp.json")];
}

function start(args: string[], env = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const logged = (pattern: RegExp) =>
    eventually(() => {
      expect(log).toMatch(pattern);
      return pattern.exec(log)?.[1] ?? "";
    });
  return { child, exited, logged };
}

const overHttp = async (args: string[]) =>
  new URL(await start([...args, "--http", "--port", "0"]).logged(/Listening on (\S+)\n/));

async function attach({ stdin, stdout }: ChildProcess) {
  const client = new ClientV2(info);
  await client.connect(new StdioServerTransport(stdout as any, stdin as any));
  return Object.assign(client, shorthands(client));
}

test.each([
  { sdk: 1, over: "stdio" },
  { sdk: 1, over: "http" },
  { sdk: 2, over: "stdio" },
  { sdk: 2, over: "http" },
])("a client on SDK $sdk over $over uses the filesystem and everything servers", async ({ sdk, over }) => {
  const folder = realpathSync(scratch({ "note.txt": "hello" })());
  const args = gatewayArgs({
    everything,
    files: { command: process.execPath, args: [official("filesystem"), folder] },
  });
  const capabilities = { elicitation: {} };
  const client: any =
    sdk === 1
      ? new ClientV1(info, { capabilities })
      : new ClientV2(info, { capabilities, versionNegotiation: { mode: "auto" } });
  const [Stdio, Http] = sdk === 1 ? [StdioV1, HttpV1] : [StdioV2, HttpV2];
  await client.connect(
    over === "http" ? new Http(await overHttp(args)) : new Stdio({ command: process.execPath, args, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  const faults: Error[] = [];
  client.onerror = (error: Error) => faults.push(error);
  const { find, call } = shorthands(client);

  expect((await client.listTools()).tools).toHaveLength(3);
  await eventually(async () => expect(await find("read a text file")).toContain("read_text_file"));
  await eventually(async () => expect((await find("sum of two numbers"))[0]).toBe("get-sum"));
  expect(textOf(await call("get-sum", { a: "2", b: 3 }))).toContain("is 5");
  const reading = (name: string) =>
    client.callTool({
      name: "call_read_only_tool",
      arguments: { name, arguments: { path: `${folder}/note.txt`, content: "" } },
    });
  expect((await reading("write_file")).isError).toBe(true);
  expect((await reading("read_text_file")).structuredContent).toEqual({ content: "hello" });
  expect((await call("get-tiny-image")).content.map(({ type }: any) => type)).toContain("image");

  const answer = () => ({ action: "accept", content: { name: "Lovelace" } });
  client.setRequestHandler(sdk === 1 ? ElicitRequestSchema : "elicitation/create", answer);
  expect(JSON.stringify(await call("trigger-elicitation-request"))).toContain("Lovelace");

  const link = (await call("get-resource-links", { count: 1 })).content.find(({ uri }: any) => uri);
  const [listed] = (await client.listResources()).resources;
  for (const { uri } of [link, listed]) expect((await client.readResource({ uri })).contents[0].uri).toBe(uri);
  expect(
    (await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } })).messages[0].content.text,
  ).toContain("Oslo");
  expect(faults).toEqual([]);
});

test("guard --lock pins all that the gateway is offered, with the tools that need a user", async () => {
  const args = gatewayArgs({ everything });
  const config = args.at(-1) as string;
  await run(process.execPath, [HAFT, "guard", config, "--trust-code", "--lock"], { cwd: dirname(config) });
  const { child, logged } = start(args);
  expect(await (await attach(child)).find("elicitation request")).toContain("trigger-elicitation-request");
  await logged(/^Starting 1 server, held to .*haft.lock\n$/);
});

test.each(["stdio", "http"])("Pydantic AI finds and calls a tool over %s", async (over) => {
  const python = await pydanticAiPython();
  const args = gatewayArgs({ everything });
  const target = over === "http" ? [(await overHttp(args)).href] : [process.execPath, ...args];
  expect((await run(python, [repoPath("test/fixtures/mcp/pydantic_agent.py"), ...target])).stdout).toContain("is 5");
});

test.each([
  { transport: "streamableHttp", path: "mcp" },
  { transport: "sse", path: "sse" },
])("the everything server on $transport may be killed in mid-call", async ({ transport, path }) => {
  const { port, drain } = await listen(() => {}, { host: "127.0.0.1", port: 0 });
  await drain();
  async function serve() {
    const server = start(["--import", ON_LOOPBACK, official("everything"), transport], { PORT: port });
    await server.logged(/on port/);
    return server;
  }
  const first = await serve();
  const client = await attach(start(gatewayArgs({ everything: { url: `http://127.0.0.1:${port}/${path}` } })).child);
  const onprogress = () => first.child.kill("SIGKILL");
  expect(
    (await client.call("trigger-long-running-operation", { duration: 100, steps: 1000 }, { onprogress })).isError,
  ).toBe(true);
  await serve();
  expect(textOf(await client.call("get-sum", { a: 2, b: 3 }))).toContain("is 5");
});

test.each(["end of input", "SIGTERM", "SIGINT", "SIGHUP", "SIGKILL"] as const)(
  "no process outlives the gateway on %s",
  async (how) => {
    const { command, args } = listedServer(["wrapped"], "stubborn");
    const { child, exited } = start(
      gatewayArgs({
        direct: listedServer(["direct"], "stubborn"),
        wrapped: { command: "sh", args: ["-c", '"$@"; exit', "sh", command, ...args] },
        noisy: listedServer(["noisy"], "noisy"),
      }),
    );
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk));
    const client = await attach(child);
    const pids = await Promise.all(
      ["direct", "wrapped", "noisy"].map(async (name) => Number(textOf(await client.call(name)))),
    );
    expect(pids.map(isRunning)).toEqual([true, true, true]);
    if (how === "end of input") child.stdin.end();
    else child.kill(how);
    expect(await exited).toEqual(how === "SIGHUP" || how === "SIGKILL" ? [null, how] : [0, null]);
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
    expect(
      output
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).jsonrpc),
    ).toEqual(Array(4).fill("2.0"));
  },
);

test("with every real tool list behind it, its own is under 500 tokens", async () => {
  const files = readdirSync(dataPath("mcp"));
  const servers = files.map((file) => [
    file.replace(/\.json$/, ""),
    { command: "sh", args: [repoPath("test/fixtures/mcp/listed.sh"), dataPath(`mcp/${file}`)] },
  ]);
  const client = await attach(start(gatewayArgs(Object.fromEntries(servers))).child);
  const count = await loadTokenizer("hf:HuggingFaceTB/SmolLM2-135M-Instruct", { download: true });
  expect(count(JSON.stringify(await client.listTools()))).toBeLessThan(500);
  const isReady = async () => expect((await client.search("find a place to stay on Airbnb")).note).toBeUndefined();
  await vi.waitFor(isReady, { timeout: 300_000, interval: 200 });
  expect(await client.find("find a place to stay on Airbnb")).toContain("airbnb_search");
});
