import { describe, expect, test } from "vitest";
import { httpServer, type ServerScript } from "../../../test/support/http-server.js";
import {
  chunk,
  DONE,
  type OpenAiServerOptions,
  openaiError,
  openaiServer,
} from "../../../test/support/openai-server.js";
import {
  complete,
  type OpenAiCompatibleOptions,
  openaiCompatible,
  textOf,
  thinksUnlessTold,
  toMessage,
} from "../index.js";

const messages = [toMessage({ role: "user", content: "Hello" })];
const tool = (name: string) => ({ name, description: "", inputSchema: { type: "object", properties: {} } });
const tools = [tool("a"), tool("b")];
const image = { type: "image", media_type: "image/png", data: "AAAA" } as const;

async function open(
  script: ServerScript,
  serverOptions: OpenAiServerOptions = {},
  options: Partial<OpenAiCompatibleOptions> = {},
) {
  const server = await openaiServer(script, serverOptions);
  const model = openaiCompatible({ baseUrl: server.url, model: server.model, retries: 0, ...options });
  const paths = () => server.requests.map(({ path }) => path);
  return { ...server, model, paths, ask: (request: object = {}) => complete(model, { messages, ...request }) };
}
const events = (...list: (object | string)[]) => [{ raw: { events: list } }];

describe("the request", () => {
  test("is plain for a simple server, which sees nothing but its two paths", async () => {
    const { model, ask, chats, paths } = await open(["Hi"], { streams: false });
    expect([await model.contextWindow(), await model.supports("grammar")]).toEqual([undefined, false]);
    expect(textOf((await ask({ maxTokens: 9, temperature: 0 })).content)).toBe("Hi");
    expect(paths()).toEqual(["/v1/models", "/v1/chat/completions"]);
    expect(chats).toEqual([
      {
        model: "test-model",
        messages: [{ role: "user", content: "Hello" }],
        max_tokens: 9,
        temperature: 0,
        stream: true,
        stream_options: { include_usage: true },
      },
    ]);
  });

  const schema = { type: "object", properties: { a: { type: "string" } } };
  test.each<[string, object, object]>([
    ["openai", { maxTokens: 9, thinking: false }, { max_completion_tokens: 9, reasoning_effort: "none" }],
    ["openai", { jsonSchema: schema }, { response_format: { json_schema: { strict: false, schema } } }],
    [
      "openrouter",
      { thinking: true, logprobs: 50 },
      { reasoning: { enabled: true }, top_logprobs: 20, provider: { require_parameters: true } },
    ],
    [
      "vllm",
      { grammar: "G", thinking: true },
      { structured_outputs: { grammar: "G" }, chat_template_kwargs: { enable_thinking: true } },
    ],
    ["vllm", { toolChoice: { name: "b" }, tools }, { tool_choice: { type: "function", function: { name: "b" } } }],
    ["llama_server", { grammar: "G" }, { grammar: "G" }],
    [
      "llama_server",
      { toolChoice: { name: "b" }, tools },
      { tool_choice: "required", tools: [{ function: { name: "b" } }] },
    ],
    ["ollama", { maxTokens: 9, thinking: false }, { max_tokens: 9, reasoning_effort: "none" }],
    [
      "lm_studio",
      { jsonSchema: schema },
      { response_format: { type: "json_schema", json_schema: { strict: true, schema } } },
    ],
  ])("for %s writes %j", async (kind: any, request, expected) => {
    const named = kind === "openai" || kind === "openrouter";
    const { ask, chats } = await open(["Hi"], named ? {} : { kind }, named ? { server: kind } : {});
    await ask(request);
    expect(chats).toMatchObject([expected]);
  });

  test.each([
    ["llama_server", { logprobs: 5, tools }, "stream"],
    ["ollama", { toolChoice: "none", tools }, "tools"],
    ["vllm", { tools: [] }, "tools"],
  ] as const)("for %s with %j has no %s", async (kind, request, field) => {
    const { ask, chats } = await open(["Hi"], { kind });
    await ask(request);
    expect(chats[0]).not.toHaveProperty(field);
  });

  test.each([
    ["Qwen/Qwen3-8B", true],
    ["qwen3.5:4b", true],
    ["Qwen3-30B-A3B", true],
    ["qwen3-0.6b", true],
    ["Qwen2.5-3B", false],
    ["qwen-32b", false],
    ["Qwen3-4B-Thinking-2507", false],
    ["llama3", false],
  ])("switches thinking off for %s: %s", (name, expected) => {
    expect(thinksUnlessTold(name)).toBe(expected);
  });

  test.each([
    [{}, { enable_thinking: false }],
    [{ thinking: true }, { enable_thinking: true }],
    [{ server: "openrouter" as const }, undefined],
    [
      { model: "granite-4", thinking: true },
      { enable_thinking: true, thinking: true },
    ],
    [{ extraBody: { chat_template_kwargs: { a: 1 } } }, { enable_thinking: false, a: 1 }],
    [{ extraBody: { chat_template_kwargs: null } }, undefined],
  ])("for Qwen 3 with %j has the template options %j", async (options, expected) => {
    const { ask, chats } = await open(["Hi"], { model: "qwen3-8b" }, options);
    await ask();
    expect(chats[0].chat_template_kwargs).toEqual(expected);
  });

  test("refuses a grammar that the server would ignore, and carries a prefill into the reply", async () => {
    await expect((await open(["Hi"])).ask({ grammar: "G" })).rejects.toThrow("does not take a grammar");
    const { ask, chats } = await open(['"a"}'], { kind: "vllm" });
    expect(textOf((await ask({ prefill: "{" })).content)).toBe('{"a"}');
    expect(chats[0]).toMatchObject({
      continue_final_message: true,
      messages: [{}, { role: "assistant", content: "{" }],
    });
  });

  test.each(["The capital is Paris", " is Paris"])("has a prefill once when llama-server sends %j", async (sent) => {
    const { ask, chats } = await open([sent], { kind: "llama_server" }, { streamText: false });
    expect(textOf((await ask({ prefill: "The capital" })).content)).toBe("The capital is Paris");
    expect(chats[0]).toMatchObject({ add_generation_prompt: false, chat_template_kwargs: { enable_thinking: false } });
    await expect(ask({ prefill: "The", grammar: "G" })).rejects.toThrow("a prefill together with a grammar");
  });

  test("a schema that is too much for strict mode is sent again without it", async () => {
    const jsonSchema = { type: "object", properties: {}, additionalProperties: false };
    const refusal = openaiError(400, "Invalid schema for response_format 'reply': too deep");
    const { ask, chats } = await open([refusal, "{}"], { kind: "openai" });
    await ask({ jsonSchema });
    expect(chats.map((chat) => chat.response_format.json_schema.strict)).toEqual([true, false]);
  });

  test("holds results, their images, and calls that the server can read again", async () => {
    const { ask, chats } = await open(["Hi"], { kind: "openai" });
    const call = { type: "tool_call", id: "c", name: "fs.read", arguments_json: "{oops" };
    const result = {
      type: "tool_result",
      call_id: "c",
      name: "fs.read",
      is_error: true,
      content: [{ type: "text", text: "No" }, image],
    };
    await ask({
      messages: [
        { role: "assistant", content: [call] },
        { role: "tool", content: [result] },
      ],
    });
    expect(chats[0].messages).toEqual([
      {
        role: "assistant",
        content: "",
        tool_calls: [{ id: "c", type: "function", function: { name: "fs_read", arguments: "{}" } }],
      },
      { role: "tool", tool_call_id: "c", content: "Error: No\n[image, shown below]" },
      {
        role: "user",
        content: [
          { type: "text", text: "From the result of fs.read:" },
          { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
        ],
      },
    ]);
  });

  test("gives Mistral ids of nine characters", async () => {
    const { ask, chats } = await open(["Hi"], { model: "Ministral-3B" });
    const call = { type: "tool_call", id: "call_1", name: "a", arguments_json: "{}" };
    const result = { type: "tool_result", call_id: "call_1", name: "a", is_error: false, content: [] };
    await ask({
      messages: [
        { role: "assistant", content: [call] },
        { role: "tool", content: [result] },
      ],
    });
    const [assistant, answer] = chats[0].messages;
    expect(answer.tool_call_id).toMatch(/^[a-z0-9]{9}$/);
    expect(assistant.tool_calls[0].id).toBe(answer.tool_call_id);
  });

  test("sends back OpenRouter's reasoning blocks and Gemini's signatures", async () => {
    const detail = (fields: object) => chunk({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
    const call = {
      id: "c",
      function: { name: "a", arguments: "{}" },
      extra_content: { google: { thought_signature: "T" } },
    };
    const { ask, chats } = await open(
      events(
        detail({ text: "Hm" }),
        detail({ text: "m." }),
        detail({ signature: "S" }),
        chunk({ tool_calls: [call] }, "stop"),
      ),
    );
    await ask({ messages: [{ role: "assistant", content: (await ask()).content }] });
    expect(chats[1].messages[0]).toMatchObject({
      tool_calls: [call],
      reasoning_details: [{ type: "reasoning.text", index: 0, text: "Hmm.", signature: "S" }],
    });
  });
});

describe("adapting", () => {
  const has = (field: string) => (body: any) => field in body;
  test.each<[string, (body: any) => boolean, string, string?]>([
    ["max_tokens", has("max_tokens"), "Unsupported parameter. Use 'max_completion_tokens' instead.", "max_tokens"],
    ["temperature", has("temperature"), "Only the default (1) value is supported.", "temperature"],
    ["stop", has("stop"), "Unsupported parameter.", "stop"],
    ["stream_options", has("stream_options"), "stream_options: Extra inputs are not permitted"],
    ["streaming", has("stream"), "This server does no streaming"],
    [
      "the thinking switch",
      has("chat_template_kwargs"),
      "Unrecognized request argument supplied: chat_template_kwargs",
    ],
    ["many logprobs", (body) => body.top_logprobs > 5, "Must be less than or equal to 5.", "top_logprobs"],
    ["a forced call", has("tool_choice"), "tool_choice 'required' is not supported"],
    [
      "tools with reasoning",
      (body) => body.reasoning_effort !== "none",
      "Function tools with reasoning_effort are not supported",
    ],
    ["a system message", (body) => body.messages[0].role === "system", "System role not supported"],
  ])("to a server that refuses %s is done once", async (_name, refused, message, param) => {
    const { ask, chats } = await open((body) => (refused(body) ? openaiError(400, message, { param }) : "Hi"));
    const request = {
      messages: [toMessage({ role: "system", content: "Be brief." }), ...messages],
      ...{ maxTokens: 9, temperature: 0, stop: ["END"], thinking: false, logprobs: 20, tools, toolChoice: "required" },
    };
    expect([textOf((await ask(request)).content), textOf((await ask(request)).content)]).toEqual(["Hi", "Hi"]);
    expect(chats.map(refused)).toEqual([true, false, false]);
    expect(chats[2].max_tokens ?? chats[2].max_completion_tokens).toBe(9);
    expect(JSON.stringify(chats[2].messages)).toMatch(/Be brief.*Hello/);
  });

  test("works for requests that were refused together, and applies a refused stop itself", async () => {
    const { ask } = await open((body) =>
      body.stop ? openaiError(400, "Unsupported.", { param: "stop" }) : "one END two",
    );
    const replies = await Promise.all([1, 2, 3].map(() => ask({ stop: ["END"] })));
    expect(replies.map(({ content }) => textOf(content))).toEqual(["one ", "one ", "one "]);
  });

  test.each([
    ["Bad messages", undefined],
    ["max_tokens is too large: this model supports only 4096", "max_tokens"],
    ["temperature must be at most 2", "temperature"],
  ])("is not tried for %j", async (message, param) => {
    const { ask, chats } = await open([openaiError(400, message, { param })]);
    await expect(ask({ maxTokens: 9000, temperature: 5 })).rejects.toThrow(message);
    expect(chats).toHaveLength(1);
  });

  test("gives up on tools for a model that takes them only without reasoning, and always reasons", async () => {
    const { ask, model } = await open(
      (body) =>
        body.reasoning_effort === "none"
          ? openaiError(400, "Unsupported value: 'none'.", { param: "reasoning_effort" })
          : openaiError(400, "Function tools with reasoning_effort are not supported", { param: "reasoning_effort" }),
      {},
      { server: "openai" },
    );
    expect(await model.supports("native_tools")).toBe(true);
    await expect(ask({ tools })).rejects.toMatchObject({ details: { reason: "tools_refused" } });
    expect(await model.supports("native_tools")).toBe(false);
  });
});

describe("the reply", () => {
  const part = (name: string | undefined, json: unknown, more: object = {}) => ({
    ...more,
    function: { name, arguments: json },
  });
  test.each<[string, object[], string[]]>([
    ["no index or id", [part("a", '{"x":'), part(undefined, "1}"), part("b", "{}")], ['a{"x":1}', "b{}"]],
    ["the same call twice with no index", [part("a", "{}"), part("a", "{}")], ["a{}", "a{}"]],
    ["two without arguments", [part("a", ""), part("b", "", { id: "2" })], ["a{}", "b{}"]],
    [
      "one index for all",
      [part("a", "", { index: 0, id: "1" }), part("b", "{}", { index: 0, id: "2" })],
      ["a{}", "b{}"],
    ],
    [
      "one id for all",
      [part("a", "{}", { index: 0, id: "1" }), part("b", "{}", { index: 1, id: "1" })],
      ["a{}", "b{}"],
    ],
    [
      "a name in pieces",
      [part("fs_", "", { index: 0 }), part("read", "", { index: 0 }), part("", "{}", { index: 0 })],
      ["fs.read{}"],
    ],
    ["a repeated name", [part("a", "{", { index: 3, id: "1" }), part("a", "}", { index: 3, id: "1" })], ["a{}"]],
    ["a new id on each piece", [part("a", "{", { index: 0, id: "1" }), part("", "}", { index: 0, id: "2" })], ["a{}"]],
    [
      "interleaving",
      [part("a", "{", { index: 0 }), part("b", "{}", { index: 1 }), part("", "}", { index: 0 })],
      ["a{}", "b{}"],
    ],
    ["an object for arguments", [part("a", { n: 12345678901234567891n })], ['a{"n":12345678901234567891}']],
  ])("has its calls, given %s", async (_name, entries, expected) => {
    const { ask } = await open(
      events(...entries.map((entry) => chunk({ tool_calls: [entry] })), chunk({}, "stop"), DONE),
    );
    const calls: any[] = (await ask({ tools: [...tools, tool("fs.read")] })).content;
    expect(calls.map((call) => call.name + call.arguments_json)).toEqual(expected);
    expect(new Set(calls.map(({ id }) => id).filter(Boolean)).size).toBe(expected.length);
  });

  test.each<[string, object[], object]>([
    [
      "the old function_call",
      [chunk({ function_call: { name: "a", arguments: "{}" } }, "function_call")],
      { content: [{ name: "a" }] },
    ],
    ["a refusal", [chunk({ refusal: "No." }, "stop")], { finish_reason: "refused", content: [{ text: "No." }] }],
    [
      "an unknown finish reason",
      [chunk({ content: "Hi", tool_calls: [] }, "eos")],
      { finish_reason: "stop", usage: null },
    ],
    [
      "content in parts",
      [
        chunk(
          {
            content: [
              { type: "thinking", thinking: [{ text: "Hm" }] },
              { type: "text", text: "Hi" },
            ],
          },
          "stop",
        ),
      ],
      {
        content: [
          { type: "reasoning", text: "Hm" },
          { type: "text", text: "Hi" },
        ],
      },
    ],
  ])("may hold %s", async (_name, list, expected) => {
    expect(await (await open(events(...list))).ask()).toMatchObject(expected);
  });

  test("has logprobs, less those that vLLM could not give", async () => {
    const top = [{ token: "A", logprob: -0.1 }];
    const { ask } = await open([
      { text: "A", logprobs: [{ token: "A", logprob: -0.1, top: [...top, { token: "B", logprob: -9999 }] }] },
    ]);
    expect((await ask({ logprobs: 2 })).logprobs).toEqual([{ token: "A", logprob: -0.1, top }]);
  });

  test.each<[string, any, string]>([
    ["just ends", { events: [chunk({ content: "The answer is" })] }, "ended before the model had finished"],
    ["loses its connection", { events: [chunk({ content: "The" })], ending: "reset" }, "broke off"],
    ["finishes with an error", { events: [chunk({ content: "The" }), chunk({}, "error"), DONE] }, 'ended with "error"'],
    ["has an error in it", { events: [chunk({ content: "The" }), { error: { message: "GPU lost" } }] }, "GPU lost"],
    ["has no choices", { body: { choices: [] } }, "is not a chat completion"],
    ["has a choice with no message", { body: { choices: [{ finish_reason: "stop" }] } }, "is not a chat completion"],
    ["is empty", { events: [DONE] }, "is not a chat completion"],
  ])("is an error when it %s", async (_name, raw, message) => {
    const { ask } = await open([{ raw }]);
    await expect(ask()).rejects.toMatchObject({ code: "endpoint_failed", message: expect.stringContaining(message) });
  });

  test("shows when the server swallowed a call", async () => {
    const swallowed = { details: { reason: "tool_parser_failed" } };
    await expect((await open(events(chunk({}, "tool_calls")))).ask()).rejects.toMatchObject(swallowed);
    const silent = [{ usage: { prompt_tokens: 90, completion_tokens: 30 } }];
    await expect((await open(silent, {}, { server: "ollama" })).ask()).rejects.toMatchObject(swallowed);
    expect((await (await open(silent)).ask()).content).toEqual([]);
  });

  test("leaves its connection open for later requests", async () => {
    const { ask, requests } = await open(["Hi"]);
    for (let count = 0; count < 10; count++) await ask();
    expect(new Set(requests.map(({ port }) => port)).size).toBeLessThan(4);
  });
});

describe("what the server can do", () => {
  test.each<[string, ServerScript, boolean, boolean[]]>([
    ["calls the tool", [{ calls: [{ name: "read_gauge" }] }], true, [true]],
    ["ignores tools", ["I have no tools."], false, [false]],
    ["refuses tools", [openaiError(400, "gemma3 does not support tools")], false, [false, false]],
    ["fails for another reason", [openaiError(400, "Bad request")], false, []],
    ["thinks about the tool for too long", [{ reasoning: "Use read_gauge", finishReason: "length" }], true, [true]],
  ])("is probed once when it %s", async (_name, script, expected, stored) => {
    const written: boolean[] = [];
    const probeStore = {
      get: async () => undefined,
      set: async (_: string, value: boolean) => void written.push(value),
    };
    const { model, chats } = await open(script, {}, { probeStore });
    const answers = await Promise.all([model.supports("native_tools"), model.supports("native_tools")]);
    expect([...answers, await model.supports("native_tools")]).toEqual([expected, expected, expected]);
    expect([chats.length, written]).toEqual([1, stored]);
  });

  test("is probed again after a failure, and one caller's abort does not fail another", async () => {
    const { model } = await open([openaiError(503, "Loading model"), { calls: [{ name: "read_gauge" }] }]);
    await expect(model.supports("native_tools")).rejects.toThrow("Loading model");
    const controller = new AbortController();
    const answers = Promise.allSettled([model.supports("native_tools", controller), model.supports("native_tools")]);
    controller.abort();
    expect(await answers).toMatchObject([{ status: "rejected" }, { value: true }]);
  });

  test("is known for a hosted vendor, with no request", async () => {
    const model = openaiCompatible({
      baseUrl: "https://api.openai.com/v1",
      model: "m",
      fetch: () => expect.unreachable(),
    });
    expect([await model.supports("native_tools"), await model.supports("grammar")]).toEqual([true, false]);
  });

  test.each(["vllm", "llama_server", "ollama", "lm_studio"] as const)(
    "includes the window that %s runs with",
    async (kind) => {
      expect(await (await open([], { kind, contextWindow: 4096 })).model.contextWindow()).toBe(4096);
      expect(await (await open([], { kind })).model.contextWindow()).toBeUndefined();
    },
  );

  test("is asked again of a server that was still loading", async () => {
    let loading = true;
    const data = [{ id: "m", owned_by: "vllm", max_model_len: 8192 }];
    const { origin } = await httpServer(() => (loading ? { status: 503 } : { body: { data } }));
    const model = openaiCompatible({ baseUrl: origin, model: "m" });
    expect([await model.contextWindow(), await model.supports("grammar")]).toEqual([undefined, false]);
    loading = false;
    expect([await model.contextWindow(), await model.supports("grammar")]).toEqual([8192, true]);
  });

  test("is read from OpenRouter's list", async () => {
    const data = [{ id: "m", context_length: 8192, supported_parameters: ["temperature"] }];
    const { origin } = await httpServer(() => ({ body: { data } }));
    const model = openaiCompatible({ baseUrl: origin, model: "m", server: "openrouter" });
    expect([await model.contextWindow(), await model.supports("native_tools")]).toEqual([8192, false]);
    expect(await model.listModels()).toEqual([{ id: "m", context_window: 8192 }]);
  });

  test.each([{ status: 404 }, { body: "<html>" }, { delayMs: 60_000 }])(
    "has no window when /models gives %j",
    async (reply) => {
      const { origin, requests } = await httpServer(() => reply);
      const model = openaiCompatible({ baseUrl: origin, model: "m" });
      expect([await model.contextWindow(), await model.contextWindow(), requests.length]).toEqual([
        undefined,
        undefined,
        1,
      ]);
    },
  );
});
