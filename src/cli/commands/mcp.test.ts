import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { rooms } from "../../../test/fixtures/mcp/rooms.mjs";
import { haft } from "../../../test/support/cli.js";
import { repoPath, scratch } from "../../../test/support/files.js";
import { httpServer } from "../../../test/support/http-server.js";
import { splitCommand } from "../mcp-flags.js";

const ROOMS = [process.execPath, repoPath("test/fixtures/mcp/rooms.mjs"), "stdio"];
const DEPOT = [process.execPath, repoPath("test/cases/toolscore-files/server.mjs")];
const KEY = `AKIA${"A".repeat(16)}`;
const TOKEN = ["--header", "Authorization: Bearer open-sesame"];

async function roomsOverHttp(legacy: "stateless" | "reject" = "stateless") {
  const handler = createMcpHandler(() => rooms(), { legacy });
  const fetch = async (request: Request) =>
    request.headers.get("authorization") === "Bearer open-sesame"
      ? handler.fetch(request)
      : new Response("", { status: 401 });
  const server = createServer(toNodeHandler({ fetch })).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as any).port}/mcp`;
}

test("a sound server gets an A, and its destructive tool is not called", async () => {
  const log = scratch()("calls");
  const run = await haft(["mcp", "test", "--json", "--ci", ...ROOMS], { env: { CALL_LOG: log } });
  expect(run.json()).toMatchObject({
    scores: { happy_pass_rate: 1, edge_resilience_rate: 1 },
    grade: "A",
    tools: [{ passed: 6, total: 6 }, { passed: 3 }, { total: 0 }],
    skipped: [{ tool: "clear_bookings", reason: "marked destructive" }],
  });
  expect(run.code).toBe(0);
  expect(run.stderr).toContain("About to make 9 real calls to 2 tools of rooms 2.0.0.");
  expect(readFileSync(log, "utf8")).toBe("book_room\n".repeat(3) + "list_rooms\n".repeat(3));
});

test.each([
  { flags: ["--allow-destructive", "--skip", "book_room"], called: "list_rooms\nclear_bookings\n" },
  { flags: ["--read-only"], called: "list_rooms\n" },
  { flags: ["--only", "clear_bookings"], called: "" },
  { flags: ["--dry-run", "--allow-destructive"], called: "" },
])("$flags decides what is called", async ({ flags, called }) => {
  const log = scratch({ calls: "" })("calls");
  expect((await haft(["mcp", "test", "--cases", "1", ...flags, ...ROOMS], { env: { CALL_LOG: log } })).code).toBe(0);
  expect(readFileSync(log, "utf8")).toBe(called);
});

test("a crash or a hang fails only its own tool, and the server's words stay text", async () => {
  const path = scratch();
  const flags = ["--cases", "1", "--timeout", "2", "--ci", "--report", "json", "-o", path("card.json")];
  const run = await haft(["mcp", "test", ...flags, ...ROOMS, "flawed"], { env: { GITHUB_STEP_SUMMARY: path("s.md") } });
  const [card, summary] = ["card.json", "s.md"].map((name) => readFileSync(path(name), "utf8"));
  const happy = JSON.parse(card).results.filter(({ kind }) => kind === "happy");
  expect(happy.map(({ outcome }) => outcome)).toEqual([
    "crashed",
    "timed_out",
    "refused_valid",
    "accepted",
    "accepted",
  ]);
  expect(run.code).toBe(1);
  expect(summary).toContain("&#60;b&#62;no&#60;/b&#62; \\|");
  expect(card + summary + run.stdout).not.toContain(KEY);
});

test("Toolscore's figures hold, except that accepting bad input fails", async () => {
  const run = await haft(["mcp", "test", "--json", "--fail-under", "a", ...DEPOT]);
  expect(run.json()).toMatchObject({
    total_tool_tokens: 84,
    scores: { happy_pass_rate: 1, edge_resilience_rate: 0.6, lint_score: 0.725 },
    grade: "B",
  });
  expect(run.code).toBe(1);
  expect((await haft(["mcp", "test", "--ci", "--fail-under", "B", ...DEPOT])).code).toBe(0);
  expect((await haft(["mcp", "lint", ...DEPOT])).code).toBe(1);
});

test.each(["stateless", "reject"] as const)("lists, lints and tests over HTTP (legacy: %s)", async (legacy) => {
  const url = await roomsOverHttp(legacy);
  expect((await haft(["mcp", "list", url, ...TOKEN])).stdout).toContain(
    "book_room(room, seats, contact, days, layout?)",
  );
  expect((await haft(["mcp", "lint", url, ...TOKEN, "--json"])).json()).toMatchObject({
    ok: true,
    lint: [{ rule: "large_definition" }],
  });
  expect((await haft(["mcp", "test", url, ...TOKEN, "--json"])).json().grade).toBe("A");
  expect(await haft(["mcp", "list", url])).toMatchObject({ code: 1, stderr: expect.stringContaining("HTTP 401") });
});

const rpc = (fields: object) => `${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`;
const clientInfo = { name: "test", version: "1" };
const handshake =
  rpc({ id: 0, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } }) +
  rpc({ method: "notifications/initialized" });
const modern = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};

test.each([
  { name: "stdio", server: async () => DEPOT, opening: handshake, tools: ["bookRoom", "find_stock"] },
  { name: "HTTP", server: async () => [await roomsOverHttp(), ...TOKEN], opening: handshake },
  { name: "stateless HTTP", server: async () => [await roomsOverHttp("reject"), ...TOKEN], _meta: modern },
])("records a session over $name as a trace", async ({ server, opening = "", _meta, tools }) => {
  const path = scratch()("session.json");
  const [good, bad] = tools ?? ["list_rooms", "book_room"];
  const stdin =
    opening +
    rpc({ id: 1, method: "tools/call", params: { name: good, arguments: {}, _meta } }) +
    rpc({ id: "1", method: "tools/call", params: { name: bad, arguments: { key: KEY }, _meta } });
  const run = await haft(["mcp", "record", "-o", path, ...(await server())], { stdin });
  expect(run.code).toBe(0);
  expect(run.stdout.trim().split("\n")).toHaveLength(opening ? 3 : 2);
  expect(readFileSync(path, "utf8")).not.toMatch(/AKIAAAAA|open-sesame|initialize/);
  const { calls } = (await haft(["validate", path, "--json"])).json();
  expect(calls.map(({ tool, error, duration }) => [tool, error !== undefined, duration > 0])).toEqual([
    [good, false, true],
    [bad, true, true],
  ]);
});

test("a server on HTTP that hangs up gives the client an error, and the trace a failed call", async () => {
  const path = scratch()("session.json");
  const { origin } = await httpServer(() => ({ headers: { "content-type": "text/event-stream" }, body: ": bye\n\n" }));
  const stdin = rpc({ id: 1, method: "tools/call", params: { name: "list_rooms" } });
  const run = await haft(["mcp", "record", "-o", path, origin], { stdin });
  expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining("hung up") });
  expect((await haft(["validate", path])).stdout).toContain("1 call, 1 failed");
});

test("a big integer keeps its digits to a server on HTTP, and back", async () => {
  const big = '{"n":9007199254740993}';
  const reply = `{"jsonrpc":"2.0","id":1,"result":{"content":[],"structuredContent":${big}}}`;
  const server = await httpServer(() => ({ headers: { "content-type": "application/json" }, body: reply }));
  const stdin = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":${big}}}\n`;
  const { stdout } = await haft(["mcp", "record", "-o", scratch()("session.json"), server.origin], { stdin });
  expect([server.requests[0].body.params.arguments.n, stdout]).toEqual([9007199254740993n, `${reply}\n`]);
});

test("record passes every byte on, and exits as the server does", async () => {
  const path = scratch()("session.json");
  const echo = "process.stdin.pipe(process.stdout); process.exitCode = 5";
  const stdin = 'not JSON é\r\n{ "id" : 9007199254740993 }\nno newline';
  const words = [process.execPath, "-e", echo, "--", "--api-key", "hunter2", "postgres://me:hunter2@db/x"];
  expect(await haft(["mcp", "record", "-o", path, "--", ...words], { stdin })).toMatchObject({
    code: 5,
    stdout: stdin,
  });
  expect(JSON.parse(readFileSync(path, "utf8")).server_command.slice(-2)).toEqual(["***", "postgres://me:***@db/x"]);
});

test.each([
  { words: ["list"], code: 2, says: "no server is given" },
  { words: ["list", "node", "--config", "two.json"], code: 2, says: "both a command and --config" },
  { words: ["list", "--config", "two.json"], code: 2, says: "Choose with --server: one, two." },
  { words: ["list", "--config", "two.json", "--server", "twp"], code: 2, says: 'Did you mean "two"?' },
  { words: ["list", "--config", "bad.json"], code: 2, says: "bad.json" },
  { words: ["list", "node 'a"], code: 2, says: "not closed" },
  { words: ["list", "no-such-program"], code: 1, says: "no-such-program was not found" },
  { words: ["test", "node", "--report", "md"], code: 2, says: "Add -o PATH" },
  { words: ["test", "node", "--fail-under", "Q"], code: 2, says: "A, B, C, D, F" },
  { words: ["test", "--config", "two.json", "--server", "one", "--skip", "bookroom"], code: 1, says: '"bookRoom"?' },
  { words: ["record", "no-such-program", "-o", "out.json"], code: 1, says: "it was not found" },
])("$words is one line of error", async ({ words, code, says }) => {
  const entry = { command: DEPOT[0], args: [DEPOT[1]] };
  const path = scratch({ "two.json": { mcpServers: { one: entry, two: entry } }, "bad.json": "{" });
  const run = await haft(["mcp", ...words.map((word) => (word.endsWith(".json") ? path(word) : word))]);
  expect(run).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(/^error: .*\n$/) });
  expect(run.stderr).toContain(says);
  expect(existsSync(path("out.json"))).toBe(false);
});

test.each([
  { line: "node  server.js", words: ["node", "server.js"] },
  { line: `node "my dir/a.js" --name='a b' "" c\\ d`, words: ["node", "my dir/a.js", "--name=a b", "", "c d"] },
  { line: 'echo "say \\"$HOME\\""', words: ["echo", 'say "$HOME"'] },
  { line: 'node C:\\a\\b.js "C:\\my dir\\"', escapes: false, words: ["node", "C:\\a\\b.js", "C:\\my dir\\"] },
])("splits $line", ({ line, escapes = true, words }) => {
  expect(splitCommand(line, escapes)).toEqual(words);
});

test("the demo finds the flaws of its server", async () => {
  const run = await haft(["demo"]);
  expect(run.code).toBe(0);
  expect(run.stdout).toMatch(/grade B.*lend_book: a valid call was refused.*check_member/s);
});
