import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { ASKING, scriptedProxy, WEATHER } from "../../test/support/proxy.js";
import { setLimits } from "../base/index.js";
import { scriptedModel } from "../models/index.js";
import { createProxy, proxyRefusal } from "./index.js";

const CHAT = "chat/completions";
const chat = ASKING[CHAT];
const tool = (fields: object) => ({ type: "function", function: { ...WEATHER, ...fields } });

test.each([
  { path: CHAT, body: '{"messages": [', says: "not valid JSON at line 1" },
  { path: CHAT, body: "[]", says: "not a JSON object" },
  { path: CHAT, body: { ...chat, messages: [] }, says: "no message to answer" },
  { path: CHAT, body: { ...chat, messages: "Hello" }, says: "messages must be a list" },
  { path: CHAT, body: { ...chat, messages: [{ role: "robot" }] }, says: "messages[0].role must be" },
  { path: CHAT, body: { ...chat, messages: [{ role: "tool", content: "4" }] }, says: "tool_call_id is missing" },
  { path: CHAT, body: { ...chat, max_tokens: 0 }, says: "max_tokens must be a whole number from 1" },
  { path: CHAT, body: { ...chat, n: 2 }, says: "n must be 1" },
  { path: CHAT, body: { ...chat, functions: [WEATHER] }, says: "Send them as `tools`" },
  { path: CHAT, body: { ...chat, tools: [tool({ name: 3 })] }, says: "tools[0].function.name must be text" },
  { path: CHAT, body: { ...chat, tools: [tool({}), tool({})] }, says: "get_weather" },
  { path: CHAT, body: { ...chat, tools: [tool({ parameters: { $ref: "#/gone" } })] }, says: "#/gone" },
  { path: CHAT, body: { ...chat, tools: [], tool_choice: "required" }, says: "there are no tools" },
  {
    path: "responses",
    body: { ...ASKING.responses, tool_choice: { type: "function", name: "get_wether" } },
    says: "Did you mean",
  },
  { path: "responses", body: { ...ASKING.responses, background: true }, says: "background is not taken" },
  { path: "responses", body: { ...ASKING.responses, previous_response_id: "resp_1" }, status: 404, says: "not stored" },
  { path: "messages", body: { ...ASKING.messages, tool_choice: { type: "all" } }, says: "tool_choice.type must be" },
  {
    path: "messages",
    body: { messages: [{ role: "user", content: [{ type: "text" }] }] },
    says: "content[0].text is missing",
  },
  { path: "messages", body: `{"messages": ${"[".repeat(200)}${"]".repeat(200)}}`, says: "levels of nesting" },
  { path: "embeddings", body: {}, status: 404, says: "/v1/chat/completions" },
  { path: "models", body: {}, status: 405, says: "use GET" },
])("$path says $says", async ({ path, body, status = 400, says }) => {
  const { post, model } = await scriptedProxy([]);
  const response = await post(path, body);
  const reply: any = await response.json();
  expect(reply.error.message).toContain(says);
  expect([response.status, reply.type]).toEqual([status, path === "messages" ? "error" : undefined]);
  expect(model.requests).toEqual([]);
});

test("a body may have a byte order mark, or be gzipped; and a base URL may have /v1 twice", async () => {
  const { post } = await scriptedProxy(() => "Rome.");
  const text = JSON.stringify(ASKING.messages);
  expect((await post("v1/messages/", `\uFEFF${text}`)).status).toBe(200);
  expect((await post("messages", "", { body: gzipSync(text), headers: { "content-encoding": "gzip" } })).status).toBe(
    200,
  );
  expect((await post("messages", text, { headers: { "content-encoding": "gzip" } })).status).toBe(400);
  expect((await post("messages", text, { headers: { "content-type": "text/plain" } })).status).toBe(415);
});

test("a body over the limit is refused, also when it only unpacks to that", async () => {
  setLimits({ replyBytes: 5000 });
  onTestFinished(() => setLimits({ replyBytes: undefined }));
  const { post } = await scriptedProxy([]);
  const text = JSON.stringify({ ...ASKING.messages, system: "a".repeat(6000) });
  for (const init of [{}, { body: gzipSync(text), headers: { "content-encoding": "gzip" } }]) {
    const response = await post("messages", text, init);
    expect([response.status, await response.json()]).toMatchObject([413, { error: { type: "request_too_large" } }]);
  }
});

test("whatever is put in place of any one value, the answer is a reply or a 4xx", async () => {
  const proxy = createProxy({ model: scriptedModel(() => "Rome."), retries: 0 });
  const call = { id: "a", call_id: "a", tool_use_id: "a", name: "get_weather", arguments: "{}" };
  const bodies = {
    [CHAT]: {
      ...chat,
      tool_choice: tool({}),
      messages: [
        { role: "assistant", tool_calls: [{ id: "a", function: call }] },
        { role: "tool", tool_call_id: "a", content: [{ type: "text", text: "4" }] },
      ],
    },
    responses: {
      ...ASKING.responses,
      text: { format: { type: "json_schema", schema: WEATHER.parameters } },
      input: [
        { type: "function_call", ...call },
        { type: "function_call_output", ...call, output: "4" },
      ],
    },
    messages: {
      ...ASKING.messages,
      messages: [
        { role: "assistant", content: [{ type: "tool_use", ...call, input: {} }] },
        { role: "user", content: [{ type: "tool_result", ...call, content: "4" }] },
      ],
    },
  };
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("", "constructor", "__proto__", [], {}, [null]));
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.entries(bodies)),
    fc.nat(45),
    odd,
    async ([path, body], place, value) => {
      let seen = 0;
      const text = JSON.stringify(body, (_, item) => (seen++ === place ? value : item));
      const headers = { "content-type": "application/json" };
      const response = await proxy.fetch(
        new Request(`http://localhost/v1/${path}`, { method: "POST", headers, body: text }),
      );
      expect(response.status, text).toBeLessThan(500);
    },
  );
  await fc.assert(property, { numRuns: 400, seed: 1 });
});

test("a server's own refusal is worded for the client", async () => {
  const refuse = (path: string, headers = {}) =>
    proxyRefusal(new Request(`http://localhost/v1/${path}`, { headers }), { status: 401, message: "no key" }).json();
  expect(await refuse(CHAT)).toMatchObject({ error: { code: "invalid_api_key", message: "no key" } });
  expect(await refuse("models", { "anthropic-version": "2023-06-01" })).toEqual({
    type: "error",
    error: { type: "authentication_error", message: "no key" },
  });
});

test.each([
  { format: "jsn" },
  { protocol: "xlm" },
  { maxConcurrency: 0 },
  { guard: "normal" as never },
  { retries: -1 },
  { aliases: { a: "b" } },
])("the option %o is refused at the start", (options) =>
  expect(() => createProxy({ model: scriptedModel([]), ...options })).toThrow(
    expect.objectContaining({ name: "HaftError" }),
  ),
);

test("an unknown aid is a bad option, as it is for call", () => {
  const options = { model: scriptedModel([]), without: ["fitt" as never] };
  expect(() => createProxy(options)).toThrow(expect.objectContaining({ code: "invalid_option" }));
});
