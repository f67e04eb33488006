import { createInterface } from "node:readline";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually, listedServer, startGateway, textOf } from "../../../test/support/gateway.js";
import { httpServer, type RawReply } from "../../../test/support/http-server.js";

const BIG = "9007199254740993";
const INT64 = 9223372036854775807n;
const bounded = { type: "object", properties: { n: { type: "integer", maximum: INT64 } } };
const hello = {
  protocolVersion: "2025-11-25",
  capabilities: { tools: {} },
  serverInfo: { name: "bare", version: "1" },
};
const answer = (id: unknown, result: string) => `{"jsonrpc":"2.0","id":${id},"result":${result}}`;

/** A server of the older protocol on HTTP, whose one tool replies as it is told to. */
async function bareServer(reply: (id: number) => RawReply) {
  const server = await httpServer(({ method, body }) => {
    if (method !== "POST") return { status: 405 };
    if (body.id === undefined || !body.method) return { status: 202 };
    if (body.method === "tools/call") return reply(body.id);
    const result = body.method === "initialize" ? hello : { tools: [{ name: "work", inputSchema: bounded }] };
    return { headers: { "mcp-session-id": "1" }, body: { jsonrpc: "2.0", id: body.id, result } };
  });
  const seen = (method?: string) => server.requests.filter(({ body }) => body && body.method === method);
  return { servers: { bare: { url: server.origin } }, seen };
}

/** The SDK's client would round what it reads, so this one keeps the lines. */
function lineClient(servers: object, flags: string[] = []) {
  const gateway = startGateway(servers, flags);
  const lines: string[] = [];
  createInterface(gateway.stdout).on("line", (line) => lines.push(line));
  const send = (message: object) => gateway.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const lineWith = (text: string) => eventually(() => lines.find((line) => line.includes(text)) ?? expect.fail(text));
  const ask = (id: string, method: string, params = {}) => {
    send({ id, method, params });
    return lineWith(`"id":"${id}"`);
  };
  const params = { ...hello, capabilities: { elicitation: {} }, clientInfo: hello.serverInfo };
  send({ id: 0, method: "initialize", params });
  send({ method: "notifications/initialized" });
  const call = (id: string, args = {}) =>
    ask(id, "tools/call", { name: "call_tool", arguments: { name: "work", arguments: args } });
  return { stdin: gateway.stdin, send, lineWith, ask, call };
}

describe("integers past 2^53", () => {
  const fields = `"id":${BIG},"ids":[-${BIG},1234567890123456],"text":"é \\\\\\": ${BIG},","share":0.1234567890123456`;
  const result = `{"content":[],"structuredContent":{${fields}}}`;
  const bytes = (text: string) => [...Buffer.from(text)].flatMap((byte) => [Uint8Array.of(byte), 1]);

  test.each<{ name: string; reply(id: number): RawReply }>([
    { name: "JSON", reply: (id) => ({ body: answer(id, result) }) },
    { name: "an event", reply: (id) => ({ events: [`: "\nid: ${BIG}\ndata: ${answer(id, result)}\n\n`] }) },
    {
      name: "an event of several lines, a byte at a time",
      reply: (id) => ({ events: bytes(`data: ${answer(id, result).replace(BIG, `\r\ndata:${BIG}`)}\r\n\r\n`) }),
    },
  ])("keep every digit in $name from a server on HTTP", async ({ reply }) => {
    expect(await lineClient((await bareServer(reply)).servers).call("a")).toContain(fields);
  });

  test("do not keep a tool from being exposed", async () => {
    const client = lineClient((await bareServer(() => ({}))).servers, ["--expose", "work"]);
    expect(await client.ask("a", "tools/list")).toContain(`"maximum":${INT64}`);
  });

  test("do not keep a question from being asked, or its answer from going back", async () => {
    const params = { message: "How many?", requestedSchema: bounded };
    const events = [{ jsonrpc: "2.0", id: INT64, method: "elicitation/create", params }];
    const { servers, seen } = await bareServer(() => ({ events, ending: "hang" }));
    const client = lineClient(servers);
    client.send({ id: 1, method: "tools/call", params: { name: "call_tool", arguments: { name: "work" } } });
    client.send({ id: JSON.parse(await client.lineWith("How many?")).id, result: { action: "decline" } });
    await eventually(() => expect(seen()[0]?.body).toMatchObject({ id: INT64, result: { action: "decline" } }));
  });

  test("do no harm in an answer that nobody waits for, from a server or from the client", async () => {
    const client = lineClient({ odd: listedServer(["work"]) });
    const stray = answer(999, result);
    client.stdin.write(`${stray}\n`);
    expect(await client.call("a", { answer: `${result}}\n${stray.slice(0, -1)}` })).toContain(fields);
    expect(await client.call("b", { answer: result })).toContain(fields);
  });
});

test("a cancelled call leaves no stream open, to its server or to its client", async () => {
  const { servers, seen } = await bareServer(() => ({ events: [], ending: "hang" }));
  const url = await startGateway(servers, ["--http", "--port", "0"]).url();
  const headers = new Headers({ "content-type": "application/json", accept: "application/json, text/event-stream" });
  const post = (message: object) =>
    fetch(url, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
  const opened = await post({ id: 0, method: "initialize", params: { ...hello, clientInfo: hello.serverInfo } });
  headers.set("mcp-session-id", opened.headers.get("mcp-session-id") ?? "");
  const call = post({ id: 1, method: "tools/call", params: { name: "call_tool", arguments: { name: "work" } } });
  await eventually(() => expect(seen("tools/call")).toHaveLength(1));
  await post({ method: "notifications/cancelled", params: { requestId: 1 } });
  expect(await (await call).text()).toBe("");
  await seen("tools/call")[0]?.closed;
  expect(seen("notifications/cancelled")).toHaveLength(1);
});

test("a silent call outlasts the limits of Node's fetch", async () => {
  const original = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 100, bodyTimeout: 100 }));
  onTestFinished(() => setGlobalDispatcher(original));
  const { servers } = await bareServer((id) => ({
    delayMs: 2200,
    events: [2200, `data: ${answer(id, '{"content":[]}')}\n\n`],
  }));
  expect(await (await startGateway(servers).connect()).call("work")).toEqual({ content: [] });
});

const UNSURE = "The request may still have had its effect.";
const refusal = (status: number, code: number, message: string) => (id: number) => ({
  status,
  body: { jsonrpc: "2.0", id, error: { code, message } },
});
const long = `{"content":[{"type":"text","text":"${"x".repeat(20_000_000)}"}]}`;

test.each<{ name: string; reply(id: number): RawReply; says: string; sent?: number }>([
  { name: "bad arguments", reply: refusal(400, -32602, "No such day"), says: "error -32602: No such day" },
  { name: "a lost session", reply: refusal(400, -32000, "Who?"), says: "(HTTP 400: Who?)", sent: 2 },
  { name: "a fault", reply: refusal(500, -32603, "No database"), says: `(HTTP 500: No database). ${UNSURE}` },
  { name: "a rate limit", reply: () => ({ status: 429 }), says: "(HTTP 429). Try again later." },
  {
    name: "a missing scope",
    reply: () => ({ status: 403, headers: { "www-authenticate": 'Bearer error="insufficient_scope", scope="write"' } }),
    says: 'refused access (HTTP 403), for want of the scope "write". Log in again',
  },
  { name: "no answer", reply: () => ({ events: [] }), says: `hung up before answering. ${UNSURE}` },
  { name: "no message", reply: () => ({ body: { fine: true } }), says: `cannot be read. ${UNSURE}` },
  {
    name: "deep nesting",
    reply: (id) => ({ body: answer(id, `{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`) }),
    says: "cannot be read",
  },
  {
    name: "a result out of shape",
    reply: (id) => ({ body: answer(id, '{"content":[],"isError":"no"}') }),
    says: `broke the protocol: isError: Invalid input: expected boolean, received string. ${UNSURE}`,
  },
  { name: "long JSON", reply: (id) => ({ body: answer(id, long) }), says: "HAFT_MAX_REPLY_BYTES" },
  {
    name: "a long event",
    reply: (id) => ({ events: [`data: ${answer(id, long)}\n\n`] }),
    says: "HAFT_MAX_REPLY_BYTES",
  },
])("the model is told of $name from a server on HTTP", async ({ reply, says, sent = 1 }) => {
  const { servers, seen } = await bareServer(reply);
  const result = await (await startGateway(servers).connect()).call("work");
  expect([result.isError, textOf(result).slice(0, 500)]).toEqual([true, expect.stringContaining(says)]);
  expect(seen("tools/call")).toHaveLength(sent);
});
