import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { anthropicServer } from "../../../test/support/anthropic-server.js";
import { repoPath } from "../../../test/support/files.js";
import { openaiError } from "../../../test/support/openai-server.js";
import { lastRequest, map, project, sequential, step, template } from "../../../test/support/workflows.js";
import { saveProfile } from "../../advisor/node.js";
// A tool file imports the whole package, and compiling that must not count against one test.
import "../../index.js";

const counter = (more = "") => `import { appendFileSync } from "node:fs";
export const add = {
  name: "add", description: "Add two numbers.", ${more}
  inputSchema: { type: "object", properties: { a: { type: "integer" }, b: { type: "integer" } }, required: ["a", "b"] },
  execute({ a, b }) { appendFileSync("calls.log", "+"); return a + b; },
}; // As defineTool would make it.
import { defineTool } from "haft";`;
const files = { ".haft/tools/sums.js": counter() };
const CALL = { calls: [{ name: "add", arguments: { a: 2, b: 3 } }] };
const TEXT_CALL = '<tool_call>{"name": "add", "arguments": {"a": 2, "b": 3}}</tool_call>';
const sum = (more: object = {}) => sequential(step("sum", "add them", { tools: ["sums.add"], ...more }));
const answerAfter = (call: any) => (body: any) => {
  const last = body.messages.at(-1);
  return last.role === "tool" || last.content.includes("Tool results") ? ` got ${/\d+/.exec(last.content)} ` : call;
};

test("a step sends the provider's settings, and keeps the reply as it is", async () => {
  const provider = { settings: { temperature: 0.2, extra_body: { seed: 1 } }, extra_settings: { max_tokens: 64 } };
  const reply = ` <think>hm</think>${TEXT_CALL}\n`;
  const { run, server } = await project([sequential(step("s", "hi", { system_message: "{absent}" }))], {
    provider,
    script: [reply],
  });
  expect((await run()).outputs).toEqual({ s: reply });
  expect(server.requests.map(({ body }) => body)).toEqual([
    {
      model: "test-model",
      messages: [{ role: "user", content: "hi" }],
      temperature: 0.2,
      top_p: 1,
      max_tokens: 64,
      seed: 1,
    },
  ]);
});

test.each([
  { name: "a null setting is left out", provider: { settings: { temperature: null, top_p: null } }, sent: {} },
  {
    name: "extra_body has the last word",
    provider: { settings: { temperature: 0.9, extra_body: { temperature: 0.3, top_p: 0.5 } } },
    sent: { temperature: 0.3, top_p: 0.5 },
  },
  {
    name: "a type with no extra_body setting takes it as an extra",
    provider: { type: "groq", extra_settings: { extra_body: { seed: 1 } } },
    sent: { temperature: 1, top_p: 1, seed: 1 },
  },
])("$name", async ({ provider, sent }) => {
  const { run, server } = await project([sequential(step("s", "hi"))], { provider });
  await run();
  const { model: _model, messages: _messages, ...rest } = server.requests[0]?.body ?? {};
  expect(rest).toEqual(sent);
});

test("the client's own options in extra_settings stay out of the body", async () => {
  const extra_settings = { extra_headers: { "X-Title": "Digest" }, extra_query: { "api-version": "1" }, timeout: 30 };
  const { run, server } = await project([sequential(step("s", "hi"))], { provider: { extra_settings, timeout: 5 } });
  expect((await run("--quiet")).stderr).toBe("");
  expect(server.requests).toMatchObject([{ query: "?api-version=1", headers: { "x-title": "Digest" } }]);
  expect(Object.keys(server.requests[0]?.body).sort()).toEqual(["messages", "model", "temperature", "top_p"]);
});

test("an anthropic provider is asked in its own API", async () => {
  const claude = await anthropicServer([CALL, "five"]);
  const { run } = await project([sum()], { files, provider: { type: "anthropic", base_url: claude.origin } });
  expect((await run()).outputs).toEqual({ sum: "five" });
  expect(claude.requests.at(-1)).toMatchObject({
    path: "/v1/messages",
    headers: { "x-api-key": "x" },
    body: { max_tokens: 4096, system: "Be brief." },
  });
});

test.each([
  { type: "groq", path: "/openai/v1/chat/completions" },
  { type: "mistral", path: "/v1/chat/completions" },
])("a $type provider adds its path to an address", async ({ type, path: wanted }) => {
  const { run, path, read, server } = await project([sequential(step("s", "hi"))], { provider: { type, timeout: 30 } });
  writeFileSync(path(".haft/providers/mock.json"), read(".haft/providers/mock.json").replace("/v1", ""));
  await run();
  expect(server.requests[0]?.path).toBe(wanted);
});

test.each([
  { server: "has native calling", script: answerAfter(CALL), requests: 2 },
  {
    server: "refuses tools",
    script: (body: any) =>
      body.tools ? openaiError(400, "test-model does not support tools") : answerAfter(TEXT_CALL)(body),
    requests: 3,
  },
  {
    server: "ignores tools",
    script: (body: any) => (body.tools ? "I have no tools." : answerAfter(TEXT_CALL)(body)),
    requests: 4,
  },
])("tools work where the server $server, and what is learnt holds for the next item", async ({ script, requests }) => {
  const { run, read, server } = await project([map("[1, 2]", { collect: "sum", body: sum() })], { files, script });
  expect((await run()).outputs).toEqual({ each_results: [" got 5 ", " got 5 "] });
  expect([read("calls.log"), server.chats.length]).toEqual(["++", requests + 2]);
});

test("the probe for native tools counts as a request, and a cap holds it back", async () => {
  const script = (body: any) => (body.tools ? "I have no tools." : answerAfter(TEXT_CALL)(body));
  const { run, cli, server } = await project([sum()], { files, script });
  expect([(await cli(["run", "w"])).stderr, server.chats.length]).toEqual([expect.stringContaining("4 requests"), 4]);
  expect([(await run("--max-tokens", "120")).json().error.code, server.chats.length]).toEqual(["cap_reached", 5]);
});

test("a saved profile decides how tools are shown", async () => {
  const { run, path, server } = await project([sum()], { files, script: answerAfter(TEXT_CALL) });
  const measured = { accuracy: 90, interval: [80, 95] as [number, number], requests: 40, source: "tasks" };
  await saveProfile(
    { model: server.model, format: "json_schema_openai", protocol: "tool_call_tags", measured },
    { cwd: path() },
  );
  expect([(await run()).outputs.sum, server.chats.map(({ tools }) => tools)]).toEqual([
    " got 5 ",
    [undefined, undefined],
  ]);
});

test("the rounds are capped, and a resumed step that failed asks afresh but repeats no call", async () => {
  const { run, read, server } = await project([sum({ max_rounds: 3 })], {
    files,
    script: [CALL, CALL, CALL, CALL, "done"],
  });
  expect([(await run()).stderr, server.chats.length]).toEqual([
    expect.stringContaining("still calling tools after 3 rounds"),
    3,
  ]);
  expect([(await run("--resume")).outputs, read("calls.log")]).toEqual([{ sum: "done" }, "+++"]);
});

test("a step goes on from its last finished call, and eval reads the journal before and after", async () => {
  const gold = [{ tool: "add", args: { a: 2, b: 3 } }];
  const script = [CALL, openaiError(500, "down"), "five"];
  const { run, cli, read, journals, server } = await project([sum()], {
    files: { ...files, "gold.json": gold },
    script,
  });
  const score = async () => (await cli(["eval", "gold.json", journals()[0] ?? "", "--json"])).json().score;
  await run();
  writeFileSync(journals()[0] ?? "", '{"type":"mod', { flag: "a" });
  expect(await score()).toBe(1);
  expect([(await run("--resume")).outputs, read("calls.log"), server.chats.length]).toEqual([{ sum: "five" }, "+", 3]);
  expect(await score()).toBe(1);
});

test.each([
  { hints: "", said: "add was running when the run stopped, and is called again", log: "++" },
  { hints: "annotations: { readOnlyHint: false },", said: "may or may not have taken effect", log: "+" },
])("a tool call in flight is not repeated in silence: $said", async ({ hints, said, log }) => {
  const { run, read, journals } = await project([sum()], {
    files: { ".haft/tools/sums.js": counter(hints) },
    script: answerAfter(CALL),
  });
  await run();
  const [path = ""] = journals();
  writeFileSync(path, readFileSync(path, "utf8").replace(/\{"type":"tool".*/s, ""));
  expect([(await run("--resume")).stderr, read("calls.log")]).toEqual([expect.stringContaining(said), log]);
});

test("a model that will not call, though it must, fails its step with that reason", async () => {
  const { run } = await project([sum()], { files, provider: { settings: { tool_choice: "required" } } });
  expect((await run()).stderr).toContain("the agent's tool_choice demands one");
});

test.each([
  { window: undefined, isWhole: true },
  { window: 32_000, isWhole: false },
])("with a context_window of $window, a long result is whole: $isWhole", async ({ window, isWhole }) => {
  const { run } = await project([sum()], {
    files: { ".haft/tools/sums.js": counter().replace("a + b;", '"word ".repeat(20_000);') },
    provider: { context_window: window },
    script: (body: any) => (body.messages.at(-1).role === "tool" ? `${body.messages.at(-1).content.length}` : CALL),
  });
  expect(Number((await run()).outputs.sum) === 100_000).toBe(isWhole);
});

test.each([
  { reply: "Result: add(a=2, b=3)", isAnswer: true },
  { reply: '```json\n{"tool": "add", "args": {"b": 3, "a": 2}, "result": 5}\n```', isAnswer: true },
  { reply: '{"name": "Ada", "parameters": {"sum": 5}}', isAnswer: true },
  { reply: TEXT_CALL.replace("2", "5"), isAnswer: false, log: "++" },
  { reply: "<tool_call>{oops}</tool_call>", isAnswer: false },
])("after a native call, $reply is the answer: $isAnswer", async ({ reply, isAnswer, log = "+" }) => {
  const { run, read } = await project([sum()], { files, script: [CALL, reply, "eight"] });
  expect([(await run()).outputs.sum, read("calls.log")]).toEqual([isAnswer ? reply : "eight", log]);
});

test("a tool that needs approval waits for it", async () => {
  const { run, read } = await project([sum()], {
    files: { ".haft/tools/sums.js": counter("needsApproval: true,") },
    script: answerAfter(CALL),
  });
  expect((await run()).stderr).toContain("the call to add needs approval");
  expect([(await run("--resume", "--yes")).outputs.sum, read("calls.log")]).toEqual([" got 5 ", "+"]);
});

test("an MCP server's tools are searched when they are many, and parallel branches keep their own tools", async () => {
  const config = {
    mcpServers: { demo: { command: process.execPath, args: [repoPath("assets/mcp/demo-server.mjs")] } },
  };
  const branches = [
    sum({ tools: ["demo.*", "add"], max_tools: 2, guard: "standard" }),
    sequential(step("plain", "hello")),
  ];
  const script = (body: any) => (lastRequest(body) === "hello" ? `tools: ${body.tools}` : answerAfter(CALL)(body));
  const { run, server } = await project([{ type: "parallel", branches }], {
    files: { ...files, ".haft/tools/demo.json": config },
    script,
  });
  expect((await run()).outputs).toEqual({ sum: " got 5 ", plain: "tools: undefined" });
  expect(server.chats.find(({ tools }) => tools).tools[0].function.name).toMatch(/search|find/);
});

const LIST = { type: "array", items: { type: "string" }, minItems: 2 };

test.each([
  { name: "plain", replies: ['["a", "b"]'] },
  { name: "fenced, after reasoning", replies: ['<think>["x"]</think>Here [1]:\n```json\n["a", "b",]\n```\nDone.'] },
  { name: "corrected", replies: ["a and b", '["a"]', 'Sure: ["a", "b"]'] },
])("a reply becomes data that a map walks: $name", async ({ replies }) => {
  const processes = [
    sequential(step("list", "list", { output_schema: LIST })),
    map("list", { collect: "text", body: template("{item}!") }),
  ];
  const { run, server } = await project(processes, { script: replies });
  expect([(await run()).outputs, server.chats.length]).toEqual([
    { list: ["a", "b"], each_results: ["a!", "b!"] },
    replies.length,
  ]);
});

test("data that never fits fails its step, and is asked for afresh on resuming", async () => {
  const { run } = await project([sequential(step("list", "list", { output_schema: LIST }))], {
    script: ["[1]", "[1]", "[1]", '["a","b"]'],
  });
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining("does not fit the output_schema") });
  expect((await run("--resume")).outputs).toEqual({ list: ["a", "b"] });
});

test("a step with tools can give data too", async () => {
  const { run, asked } = await project([sum({ output_schema: { type: "integer" } })], {
    files,
    script: [CALL, "five", "5"],
  });
  expect([(await run()).outputs, asked().at(-1)]).toEqual([{ sum: 5 }, expect.stringContaining("it is not JSON")]);
});
