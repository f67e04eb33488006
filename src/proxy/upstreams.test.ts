import { describe, expect, test, vi } from "vitest";
import { anthropicError, anthropicServer } from "../../test/support/anthropic-server.js";
import type { ServerScript } from "../../test/support/http-server.js";
import { chunk, DONE, type OpenAiServerOptions, openaiError, openaiServer } from "../../test/support/openai-server.js";
import { ASKING, eventsOf, startProxy, written } from "../../test/support/proxy.js";
import { anthropic, openaiCompatible } from "../models/index.js";
import type { ProxyOptions } from "./index.js";

const CHAT = "chat/completions";
const KEY = "upstream-secret-key";
const hello = { messages: [{ role: "user", content: "Hello" }] };
const oslo = { name: "get_weather", arguments: { city: "Oslo" }, id: "call_0" };

async function behindOpenAi(
  script: ServerScript,
  options: ProxyOptions & { native?: boolean; server?: OpenAiServerOptions } = {},
) {
  const server = await openaiServer(script, { apiKey: KEY, ...options.server });
  const capabilities = { native_tools: options.native ?? false };
  const open = (model: string) => openaiCompatible({ baseUrl: server.url, model, apiKey: KEY, capabilities });
  return { server, ...(await startProxy({ model: open(server.model), open, ...options })) };
}

async function behindAnthropic(script: ServerScript, model?: string) {
  const server = await anthropicServer(script, { apiKey: KEY, model });
  return {
    server,
    ...(await startProxy({ model: anthropic({ baseUrl: server.url, model: server.model, apiKey: KEY }) })),
  };
}

describe("a request without tools, in the upstream's own API", () => {
  test("passes through untouched, with the upstream's key in place of the client's", async () => {
    const events = [": a comment\n\n", chunk({ content: "<think>kept</think>" }, "stop", { odd: 1 }), DONE];
    const { post, server } = await behindOpenAi([{ raw: { events } }]);
    const body = { model: "test-model", ...hello, n: 3, stream: true, novel: { a: [1] } };
    const response = await post(CHAT, body, { headers: { authorization: "Bearer client-key", cookie: "a=b" } });
    expect(await response.text()).toBe(`${events[0]}data: ${JSON.stringify(events[1])}\n\n${DONE}`);
    expect(server.requests).toMatchObject([{ body, headers: { authorization: `Bearer ${KEY}` } }]);
    expect(JSON.stringify(server.requests[0]?.headers)).not.toMatch(/client-key|cookie/);
  });

  test("and so does its failure, but for the key", async () => {
    const { post } = await behindOpenAi([
      openaiError(429, `Too fast for ${KEY}.`, { headers: { "retry-after": "7" } }),
    ]);
    const response = await post(CHAT, hello);
    expect([response.status, response.headers.get("retry-after")]).toEqual([429, "7"]);
    expect(await response.json()).toMatchObject({ error: { message: "Too fast for ***." } });
  });

  test("is cancelled when the client leaves", async () => {
    const { post, server } = await behindOpenAi([{ raw: { events: [chunk({ content: "a" })], ending: "hang" } }]);
    await (await post(CHAT, { ...hello, stream: true })).body?.cancel();
    await expect(server.requests[0]?.closed).resolves.toBeUndefined();
  });

  test("ends with the API's own error when the upstream breaks off", async () => {
    const { openai } = await behindOpenAi([{ raw: { events: [chunk({ content: "a" })], ending: "reset" } }]);
    const stream = openai.chat.completions.stream({ model: "any", messages: ASKING[CHAT].messages });
    await expect(stream.finalChatCompletion()).rejects.toMatchObject({ code: "server_error" });
  });

  test("keeps Anthropic's version and betas", async () => {
    const { post, server } = await behindAnthropic(["Hi."]);
    const headers = { "anthropic-version": "2026-10-21", "anthropic-beta": "one,two" };
    await (await post("messages?beta=true", { ...hello, max_tokens: 5 }, { headers })).text();
    expect(server.requests).toMatchObject([{ path: "/v1/messages", headers: { ...headers, "x-api-key": KEY } }]);
  });

  test("has its earlier calls written out for an upstream that cannot read them", async () => {
    const { json, server } = await behindOpenAi(["Cold."]);
    const call = { id: "a", type: "function", function: { name: "get_weather", arguments: '{"city":"Oslo"}' } };
    const history = [
      { role: "assistant", tool_calls: [call] },
      { role: "tool", tool_call_id: "a", content: "4" },
    ];
    await json(CHAT, { messages: [...hello.messages, ...history] });
    expect(server.chats[0].messages.map(({ role }: any) => role)).toEqual(["user", "assistant", "user"]);
  });
});

describe("names of models", () => {
  test("go by the first alias that fits, else to the default", async () => {
    const aliases = { "claude-*haiku*": "small", "claude-*": "large" };
    const { post, server } = await behindOpenAi(["Hi."], { aliases });
    const names = ["claude-haiku-5-5", "claude-opus-5-6", "small", "gpt-4o"];
    for (const model of names)
      expect(await (await post("messages", { ...hello, model })).json()).toMatchObject({ model });
    await (await post(CHAT, { ...hello, model: "claude-x" })).text();
    expect(server.chats.map(({ model }) => model)).toEqual(["small", "large", "small", "test-model", "large"]);
  });

  test("go to the endpoint as they are when there is no default", async () => {
    const { json, openai, server } = await behindOpenAi(["Hi."], { model: undefined });
    await json("responses", { model: "theirs", input: "Hello" });
    expect(server.chats).toMatchObject([{ model: "theirs" }]);
    expect((await openai.models.list()).data).toMatchObject([{ id: "test-model" }]);
    expect((await json("responses", { input: "Hello" })).error.param).toBe("model");
  });
});

describe("an upstream with tool calling of its own", () => {
  test("gets the choice, images and the client's other fields; its calls are repaired", async () => {
    const { json, server } = await behindOpenAi([{ calls: [{ ...oslo, arguments: "{city: 'Oslo', days: '2'}" }] }], {
      native: true,
    });
    const content = [
      { type: "text", text: "Where is this?" },
      { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
      { type: "image_url", image_url: { url: "https://example.com/a.png" } },
    ];
    const fields = {
      messages: [{ role: "user", content }],
      tool_choice: "required",
      parallel_tool_calls: false,
      top_p: 0.5,
      seed: 7,
    };
    const reply = await json(CHAT, { ...ASKING[CHAT], ...fields });
    expect(server.chats).toMatchObject([{ ...fields, tools: ASKING[CHAT].tools }]);
    expect(reply.choices[0].message.tool_calls[0].function.arguments).toBe('{"city":"Oslo","days":2}');
  });

  test("gets its signed reasoning back from a client that never returns it", async () => {
    const { json, server } = await behindAnthropic([{ reasoning: "Oslo first.", calls: [oslo] }, "Cold."]);
    const { tool_calls, reasoning_content } = (await json(CHAT, ASKING[CHAT])).choices[0].message;
    expect(reasoning_content).toBe("Oslo first.");
    const history = [
      { role: "assistant", tool_calls },
      { role: "tool", tool_call_id: tool_calls[0].id, content: "4" },
    ];
    const reply = await json(CHAT, { ...ASKING[CHAT], messages: [...ASKING[CHAT].messages, ...history] });
    expect(reply.choices[0].message.content).toBe("Cold.");
    expect(server.chats[1].messages[1].content[0]).toMatchObject({
      thinking: "Oslo first.",
      signature: expect.stringMatching(/^signed-/),
    });
  });
});

describe("a request shaped like Claude Code's", () => {
  const mark = { cache_control: { type: "ephemeral", ttl: "1h" } };
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
  const request = (hash: string) => ({
    model: "claude-sonnet-5-6",
    max_tokens: 32_000,
    stream: true,
    thinking: { type: "adaptive" },
    metadata: { user_id: "someone" },
    context_management: { edits: [{ type: "clear_thinking_20251015", keep: "all" }] },
    system: [
      { type: "text", text: `x-anthropic-billing-header: cc_version=2.1.0; cc_entrypoint=cli; cch=${hash};` },
      { type: "text", text: "You write code.", ...mark },
    ],
    tools: [
      { ...ASKING.messages.tools[0], ...mark },
      { name: "Later", input_schema: { type: "object" }, defer_loading: true },
      { type: "web_search_20250305", name: "web_search", max_uses: 8 },
    ],
    messages: [
      {
        role: "user",
        content: [
          { type: "text", text: "<system-reminder>Be brief.</system-reminder>" },
          { type: "text", text: "Oslo?" },
        ],
      },
      { role: "assistant", content: [{ type: "tool_use", id: "toolu_1", name: oslo.name, input: oslo.arguments }] },
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "toolu_1", content: [{ type: "text", text: "4" }, image] },
          { type: "document", source: { type: "base64", media_type: "application/pdf", data: "AAAA" }, ...mark },
        ],
      },
    ],
  });

  test("reaches another upstream the same whatever its billing block says, without cache marks", async () => {
    const { post, server, warnings } = await behindOpenAi(["Cold."]);
    for (const hash of ["11111", "22222"]) {
      const response = await post("messages?beta=true", request(hash));
      expect(response.headers.get("x-haft-warning")).toMatch(/document.*web_search_20250305/);
      expect((await eventsOf(response)).at(-1)).toEqual({ type: "message_stop" });
    }
    const [first, second] = server.chats.map((body) => JSON.stringify(body));
    expect(second).toBe(first);
    expect(first).not.toMatch(/billing|cache_control|web_search/);
    expect(first).toMatch(/Later.*You write code.*<\/system-reminder>\\n\\nOslo\?.*data:image\/png;base64,AAAA/);
    expect(warnings).toHaveLength(2);
  });

  test("reaches another model behind Anthropic's API without its billing block", async () => {
    const { post, server } = await behindAnthropic(["Cold."], "qwen3-coder");
    await (await post("messages", request("11111"))).text();
    expect(server.chats[0].system).toEqual([{ type: "text", text: "You write code.", ...mark }]);
  });

  test("is told why it cannot have the web search that it demands", async () => {
    const { post, server } = await behindOpenAi(["Made up."]);
    const response = await post("messages", { ...request("1"), tool_choice: { type: "tool", name: "web_search" } });
    expect([response.status, server.chats]).toEqual([400, []]);
    expect(await response.text()).toContain("only its vendor's models can use: web_search_20250305");
  });

  test("reaches Anthropic with its blocks and cache marks", async () => {
    const { post, server } = await behindAnthropic(["Cold."]);
    const sent = request("11111");
    await (await post("messages", sent)).text();
    expect(server.chats).toMatchObject([
      { system: sent.system, thinking: sent.thinking, tools: [mark, { name: "Later" }] },
    ]);
    expect(server.chats[0].messages[2].content).toMatchObject([{ content: [{ text: "4" }, image] }, mark]);
  });
});

describe("a request shaped like Codex's", () => {
  const PATCH = '*** Begin Patch\n*** Add File: a.txt\n+"one" <two>\n*** End Patch\n';
  const find = {
    type: "function",
    name: "find",
    parameters: { type: "object", properties: { q: { type: "string" } } },
  };
  const request = {
    model: "gpt-6-codex",
    instructions: "You write code.",
    input: [
      { type: "message", role: "developer", content: [{ type: "input_text", text: "The sandbox is on." }] },
      { type: "message", role: "user", content: [{ type: "input_text", text: "Add a file." }] },
    ],
    tools: [
      {
        type: "custom",
        name: "apply_patch",
        format: { type: "grammar", syntax: "lark", definition: "start: begin_patch hunk+" },
      },
      { type: "custom", name: "pick", format: { type: "grammar", syntax: "regex", definition: "[0-9]+" } },
      { type: "namespace", name: "mcp__docs", description: "Docs.", tools: [find] },
      { type: "namespace", name: "mcp__mail__", description: "Mail.", tools: [find] },
      { type: "tool_search", execution: "client", description: "Find tools.", parameters: find.parameters },
      { type: "web_search", external_web_access: false },
    ],
    ...{ tool_choice: "auto", parallel_tool_calls: true, reasoning: null, store: false, stream: true },
    ...{ include: ["reasoning.encrypted_content"], prompt_cache_key: "abc" },
  };
  const itemsOf = (events: any[]) =>
    events.flatMap((event) => (event.type === "response.output_item.done" ? event.item : []));

  test("gets freeform and namespaced calls, which the model is later shown as it wrote them", async () => {
    const calls = written("apply_patch", { input: PATCH }) + written("mcp__mail__find", { q: "a" });
    const { post, server } = await behindOpenAi([calls, "Done."], { protocol: "tool_call_tags" });
    const events = await eventsOf(await post("responses", request));
    const items = itemsOf(events);
    expect(items).toMatchObject([
      { type: "custom_tool_call", name: "apply_patch", input: PATCH },
      { type: "function_call", name: "find", namespace: "mcp__mail__", arguments: '{"q":"a"}' },
    ]);
    expect(events.at(-1).response.haft.warnings).toEqual([expect.stringContaining("web_search")]);
    const outputs = items.map(({ type, call_id }) => ({ type: `${type}_output`, call_id, output: "ok" }));
    await (await post("responses", { ...request, input: [...request.input, ...items, ...outputs] })).text();
    const [system, , assistant, results] = server.chats[1].messages.map(({ content }: any) => content);
    expect(system).toMatch(/begin_patch hunk.*mcp__docs__find.*You write code\.\n\nThe sandbox is on\./s);
    expect(assistant).toContain(JSON.stringify(PATCH));
    expect(results).toMatch(/apply_patch.*mcp__mail__find/s);
  });

  test("has freeform input checked against a regex", async () => {
    const { post } = await behindOpenAi([written("pick", { input: "the 4th" }), written("pick", { input: "4" })]);
    expect(itemsOf(await eventsOf(await post("responses", request)))).toMatchObject([{ input: "4" }]);
  });

  test("can search for tools on the client, and then call what was found", async () => {
    const { post } = await behindOpenAi([written("tool_search", { q: "files" }), written("mcp__files__find", {})]);
    const [search] = itemsOf(await eventsOf(await post("responses", request)));
    expect(search).toMatchObject({ type: "tool_search_call", execution: "client", arguments: { q: "files" } });
    const tools = [{ type: "namespace", name: "mcp__files", tools: [{ ...find, defer_loading: true }] }];
    const input = [...request.input, search, { type: "tool_search_output", call_id: search.call_id, tools }];
    expect(itemsOf(await eventsOf(await post("responses", { ...request, input })))).toMatchObject([
      { namespace: "mcp__files" },
    ]);
  });

  test("may send its tools as an input item, and those in the default namespace keep their own names", async () => {
    const { post, server } = await behindOpenAi([written("find", { q: "a" }), "Done."], { protocol: "tool_call_tags" });
    const tools = ["functions", "clock"].map((name) => ({ type: "namespace", name, tools: [find] }));
    const input = [{ type: "additional_tools", role: "developer", tools }, ...request.input];
    const items = itemsOf(await eventsOf(await post("responses", { ...request, tools: undefined, input })));
    expect(items).toMatchObject([{ type: "function_call", name: "find", namespace: "functions" }]);
    const output = { type: "function_call_output", call_id: items[0].call_id, output: "ok" };
    await (await post("responses", { ...request, tools: undefined, input: [...input, ...items, output] })).text();
    expect(JSON.stringify(server.chats[1].messages)).toContain("clock__find");
    expect(JSON.stringify(server.chats[1].messages)).not.toContain("functions__");
  });

  test.each([
    { name: "in clear", payload: "Count the sheep.", shown: "Count the sheep.", warnings: 0 },
    { name: "encrypted by OpenAI", payload: "gAAAAABo-x_9==", shown: "this model cannot read]", warnings: 1 },
  ])("hands a sub-agent a task $name", async ({ payload, shown, warnings }) => {
    const { post, server } = await behindOpenAi(["Done."]);
    const content = [
      { type: "input_text", text: "Payload:" },
      { type: "encrypted_content", encrypted_content: payload },
    ];
    const input = [{ type: "agent_message", author: "/root", recipient: "/root/counter", content }];
    const events = await eventsOf(await post("responses", { ...request, tools: [], input }));
    expect(server.chats[0].messages.at(-1)).toEqual({ role: "user", content: expect.stringContaining(shown) });
    expect(events.at(-1).response.haft.warnings).toHaveLength(warnings);
  });

  test("hears of an overflow as the one event that it knows for that", async () => {
    const { post } = await behindOpenAi([openaiError(400, "the request exceeds the available context size")]);
    const events = await eventsOf(await post("responses", request, { headers: { originator: "codex_cli_rs" } }));
    expect(events.at(-1)).toMatchObject({
      type: "response.failed",
      response: { error: { code: "context_length_exceeded" } },
    });
  });
});

describe("an upstream's failure", () => {
  test.each([
    {
      name: "an overflow",
      reply: openaiError(400, "the request exceeds the available context size", { type: "exceed_context_size_error" }),
      openai: { status: 400, code: "context_length_exceeded" },
      anthropic: { status: 400, type: "invalid_request_error", message: expect.stringContaining("prompt is too long") },
    },
    {
      name: "a rate limit",
      reply: openaiError(429, "Slow down.", { headers: { "retry-after": "7" } }),
      openai: { status: 429, code: "rate_limit_exceeded" },
      anthropic: { status: 429, type: "rate_limit_error" },
      retryAfter: "7",
    },
    {
      name: "a spent quota",
      reply: openaiError(429, "No credit.", { code: "insufficient_quota" }),
      openai: { status: 429, code: "insufficient_quota" },
      anthropic: { status: 402, type: "billing_error" },
    },
    {
      name: "an overload",
      reply: anthropicError(529, "Overloaded"),
      openai: { status: 503, code: "server_is_overloaded" },
      anthropic: { status: 529, type: "overloaded_error" },
    },
    {
      name: "a refused key",
      reply: openaiError(401, `Incorrect key ${KEY}.`),
      openai: { status: 502, message: expect.stringContaining("Incorrect key ***") },
      anthropic: { status: 502, type: "api_error" },
    },
  ])(
    "$name is each API's own error, streamed or not, and is not retried",
    async ({ reply, retryAfter, ...expected }) => {
      const { openai, anthropic: client, server } = await behindOpenAi([reply], { heartbeatMs: 60_000 });
      for (const stream of [false, true]) {
        const errors: any[] = [
          await openai.chat.completions.create({ ...ASKING[CHAT], stream }).catch((error) => error),
          await openai.responses.create({ ...ASKING.responses, stream }).catch((error) => error),
          await client.messages.create({ ...ASKING.messages, stream }).catch((error) => error),
        ];
        expect(errors).toMatchObject([expected.openai, expected.openai, expected.anthropic]);
        for (const { headers } of errors) expect(headers.get("retry-after")).toBe(retryAfter ?? null);
      }
      expect(server.chats).toHaveLength(6);
    },
  );

  test("a prompt that cannot fit is not sent, and its sizes are given as the vendors give them", async () => {
    const { json, server } = await behindOpenAi(["Hi."], { server: { kind: "vllm", contextWindow: 1000 } });
    const messages = [{ role: "user", content: "word ".repeat(2000) }];
    expect((await json("messages", { ...ASKING.messages, messages })).error.message).toMatch(
      /^prompt is too long: \d+ tokens > 1000 maximum$/,
    );
    expect((await json(CHAT, { ...ASKING[CHAT], messages })).error.message).toContain(
      "maximum context length is 1000 tokens",
    );
    expect(server.chats).toEqual([]);
  });

  test("a connection that breaks inside a call ends the stream with an error and no call", async () => {
    const events = [
      chunk({ content: 'Let me look. <tool_call>{"name": "get_weather", "arguments": {"city": "Oslo"}' }),
    ];
    const { post } = await behindOpenAi([{ raw: { events, ending: "reset" } }]);
    const sent = await eventsOf(await post("messages", { ...ASKING.messages, stream: true }));
    expect(sent.at(-1)).toMatchObject({ type: "error", error: { type: "api_error" } });
    expect(JSON.stringify(sent)).not.toContain("tool_use");
  });

  test("a client that leaves a turn closes the upstream's connection", async () => {
    const { post, server } = await behindOpenAi([
      { raw: { events: [chunk({ content: "Let me look. " })], ending: "hang" } },
    ]);
    const response = await post(CHAT, { ...ASKING[CHAT], stream: true });
    await vi.waitUntil(() => server.chats.length > 0, 30_000);
    await response.body?.cancel();
    await expect(server.requests.at(-1)?.closed).resolves.toBeUndefined();
  });
});
