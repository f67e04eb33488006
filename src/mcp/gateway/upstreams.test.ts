import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { getRequestListener } from "@hono/node-server";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { workshop, workshopState } from "../../../test/fixtures/mcp/workshop.mjs";
import { scratch } from "../../../test/support/files.js";
import {
  eventually,
  fixtureServer,
  isRunning,
  listedServer,
  startGateway,
  stdioWorkshop,
  textOf,
} from "../../../test/support/gateway.js";
import { listen } from "../../system/node.js";

const script = (code: string, ...args: string[]) => ({ command: process.execPath, args: ["-e", code, ...args] });

/** A server of the older protocol, with one session that it can be made to forget. */
async function sessionServer(port = 0) {
  const state = workshopState();
  let session: WebStandardStreamableHTTPServerTransport | undefined;
  const handle = async (request: Request) => {
    if (request.method === "GET") return new Response(null, { status: 405 });
    const parsedBody: any = await request.json().catch(() => undefined);
    if (parsedBody?.method === "initialize") {
      session = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
      await workshop(state).connect(session);
    }
    return session?.handleRequest(request, { parsedBody }) ?? new Response(null, { status: 404 });
  };
  const server = await listen(getRequestListener(handle, { overrideGlobalObjects: false }), {
    host: "127.0.0.1",
    port,
  });
  onTestFinished(async () => void (await server.drain(0)));
  return { ...server, state, forget: () => (session = undefined) };
}

test("a server killed in mid-call gives an error result, and the next call works", async () => {
  const gateway = startGateway({ bench: stdioWorkshop() });
  const client = await gateway.connect();
  const status = async () => (await client.call("status")).structuredContent;
  const waiting = client.call("wait");
  await eventually(async () => expect((await status()).seen).toEqual(["waiting"]));
  const { pid } = await status();
  process.kill(pid, "SIGKILL");
  expect(await waiting).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('"bench" was ended by SIGKILL') }],
  });
  const next = await status();
  expect([next.pid === pid, next.seen]).toEqual([false, []]);
  await gateway.stop();
  expect(isRunning(next.pid)).toBe(false);
});

test("the same holds over HTTP, where a forgotten session costs no call", async () => {
  const first = await sessionServer();
  const client = await startGateway({ bench: { url: first.url } }).connect();
  const order = () => client.call("order_part", { part_name: "bolt", count: 1 });
  await order();
  first.forget();
  expect([textOf(await order()), first.state.seen]).toEqual(["ok", ["order_part", "order_part"]]);

  const waiting = client.call("wait");
  await eventually(() => expect(first.state.seen).toContain("waiting"));
  await first.drain(0);
  expect((await waiting).isError).toBe(true);
  expect(textOf(await order())).toContain(`failed at ${first.url}`);
  await sessionServer(first.port);
  expect(textOf(await order())).toBe("ok");
});

test("slow, noisy and dead servers do not hold up a good one, and the dead are tried ever less often", async () => {
  const starts = scratch()("starts");
  const gateway = startGateway({
    silent: script("setInterval(() => {}, 1000)"),
    missing: { command: "haft-no-such-program" },
    dying: {
      ...script("fs.appendFileSync(process.argv[1], Date.now() + ' '); throw Error(process.env.KEY)", starts),
      env: { KEY: "sk-123456789" },
    },
    noisy: listedServer(["shout"], "noisy"),
    good: listedServer(["greet"]),
  });
  const client = await gateway.connect();
  expect(await client.find("greet")).toEqual(["greet"]);
  expect((await client.call("shout")).isError).toBeUndefined();
  await eventually(async () =>
    expect((await client.search("greet")).note).toMatch(/still starting: silent\. .* down .*: missing, dying\.$/),
  );

  const times = await eventually(() => {
    const all = readFileSync(starts, "utf8").trim().split(" ").map(Number);
    expect(all.length).toBeGreaterThan(3);
    return all as [number, number, number, number];
  });
  expect(times[3] - times[2]).toBeGreaterThanOrEqual(1000);
  expect(gateway.log().trim().split("\n").slice(1).sort()).toEqual([
    expect.stringContaining('"dying" exited with code 1: Error: ***'),
    expect.stringContaining("haft-no-such-program was not found"),
  ]);
});

test("what a server logged of an earlier call is not given as the reason for its death", async () => {
  const { command, args } = stdioWorkshop();
  const logs = "data:text/javascript,console.error('Error: long ago')";
  const gateway = startGateway({ bench: { command, args: ["--import", logs, ...args] } }, ["--verbose"]);
  const client = await gateway.connect();
  await eventually(() => expect(gateway.log()).toContain("long ago"));
  expect(textOf(await client.call("crash"))).toContain("exited with code 7. The request may still");
});

test("a call that takes too long is cancelled, and only a server that has hung is restarted", async () => {
  const client = await startGateway({ bench: stdioWorkshop() }, ["--timeout", "0.5"]).connect();
  const status = async () => (await client.call("status")).structuredContent;
  expect(textOf(await client.call("wait"))).toContain("did not answer in 0.5 s");
  await eventually(async () => expect((await status()).seen).toEqual(["waiting", "cancelled"]));
  expect((await client.call("freeze")).isError).toBe(true);
  await eventually(async () => expect((await status()).seen).toEqual([]));
});

test("a tool that comes back changed from a restart is checked as it now is", async () => {
  const path = scratch({
    "tools.json": { tools: [{ name: "peek", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
  });
  const gateway = startGateway({ one: fixtureServer("listed.mjs", path("tools.json")) });
  const client = await gateway.connect();
  const peek = () => client.callTool({ name: "call_read_only_tool", arguments: { name: "peek" } });
  const pid = Number(textOf(await peek()));
  writeFileSync(path("tools.json"), JSON.stringify({ tools: [{ name: "peek", inputSchema: { type: "object" } }] }));
  process.kill(pid, "SIGKILL");
  await eventually(() => expect(gateway.log()).toContain("SIGKILL"));
  expect(textOf(await peek())).toContain("not marked read-only");
});

test("an answer that is out of shape is an error result", async () => {
  const client = await startGateway({ odd: listedServer(["echo"]) }).connect();
  const deep = `{"content":[],"structuredContent":{"a":${"[".repeat(200)}${"]".repeat(200)}}}`;
  for (const answer of ["null", deep])
    expect(textOf(await client.call("echo", { answer }))).toContain("cannot be read");
  expect(textOf(await client.call("echo", { answer: '{"content":7}' }))).toContain("broke the protocol");
  expect((await client.call("echo")).isError).toBeUndefined();
});
