import { createOpenAI } from "@ai-sdk/openai";
import { generateText, type ModelMessage, Output, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { scratch } from "../../../test/support/files.js";
import type { ServerScript } from "../../../test/support/http-server.js";
import { chunk, openaiError, openaiServer } from "../../../test/support/openai-server.js";
import { forecast, twoCities, written } from "../../../test/support/proxy.js";
import { recordTraces, replayTraces } from "../../proxy/node.js";
import { type HaftMiddlewareOptions, haftMiddleware } from "./index.js";
import type { SdkResult } from "./sdk-types.js";

const inputSchema = z.object({ city: z.string(), days: z.number().int().optional() });
const tools = { get_weather: tool({ inputSchema, execute: forecast }) };
const asking = { tools, prompt: "Oslo or Rome?", stopWhen: stepCountIs(5) };
const cities: ServerScript = (body) => twoCities(JSON.stringify(body.messages));

async function wrapped(script: ServerScript, options?: HaftMiddlewareOptions) {
  const server = await openaiServer(script);
  const provider = createOpenAI({ baseURL: server.url, apiKey: "key" });
  return { server, model: wrapLanguageModel({ model: provider.chat("any"), middleware: haftMiddleware(options) }) };
}

function replying(part: SdkResult["content"][number], modelId?: string) {
  const inputTokens = { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 };
  const usage = { inputTokens, outputTokens: { total: 1, text: 1, reasoning: 0 } };
  const finishReason = { unified: "stop", raw: "stop" } as const;
  return new MockLanguageModelV3({ modelId, doGenerate: { content: [part], finishReason, usage, warnings: [] } });
}

describe.each([
  { name: "generateText", run: generateText as typeof generateText | typeof streamText },
  { name: "streamText", run: streamText },
])("$name", ({ run }) => {
  test("finishes a conversation with a model that only writes text", async () => {
    const { model, server } = await wrapped(cities);
    const result = await run({ ...asking, model, system: "Be kind.", topP: 0.5 });
    expect(await result.steps).toMatchObject([
      { reasoningText: "Oslo first.", text: "Let me look.", toolCalls: [{ input: { city: "Oslo", days: 2 } }] },
      { toolCalls: [{ input: { city: "Rome" } }], finishReason: "tool-calls" },
      { text: "Rome is warmer.", finishReason: "stop" },
    ]);
    expect(server.chats.map((body) => [body.tools, body.top_p, body.stream ?? false])).toEqual(
      Array(3).fill([undefined, 0.5, run === streamText]),
    );
    expect(server.chats[2].messages.slice(0, 4)).toEqual(server.chats[1].messages);
  });

  test("gives the model's text and a signal when the corrections run out", async () => {
    const { model } = await wrapped([written("get_weather", {})], { retries: 1 });
    const [step, ...more] = await (await run({ ...asking, model })).steps;
    expect(step).toMatchObject({ toolCalls: [], finishReason: "error", text: expect.stringContaining("<tool_call>") });
    expect([step?.providerMetadata?.haft, more]).toMatchObject([{ status: "invalid_call", attempts: 2 }, []]);
  });

  test("leaves the SDK to retry the provider's own errors", async () => {
    const { model } = await wrapped([openaiError(429, "Slow down.", { headers: { "retry-after-ms": "1" } }), "Rome."]);
    expect(await (await run({ ...asking, model })).text).toBe("Rome.");
  });

  test("replays a recorded run with no request", async () => {
    const folder = scratch()();
    await (await run({ ...asking, model: (await wrapped(cities, { recording: await recordTraces(folder) })).model }))
      .text;
    const { model, server } = await wrapped([], { recording: await replayTraces(folder) });
    const result = await run({ ...asking, model });
    expect([await result.text, (await result.steps).length, server.requests]).toEqual(["Rome is warmer.", 3, []]);
  });
});

test.each([true, false])("a tool that needs approval waits for it, and then gets %s", async (approved) => {
  const execute = vi.fn(forecast);
  const guarded = { get_weather: tool({ inputSchema, execute, needsApproval: true }) };
  const { model, server } = await wrapped([written("get_weather", { city: "Oslo" }), "Done."]);
  const messages: ModelMessage[] = [{ role: "user", content: "Oslo?" }];
  const first = await generateText({ model, tools: guarded, messages, stopWhen: stepCountIs(5) });
  const { approvalId = "" } = first.content.find((part) => part.type === "tool-approval-request") ?? {};
  expect(execute).not.toHaveBeenCalled();
  messages.push(...first.response.messages, {
    role: "tool",
    content: [{ type: "tool-approval-response", approvalId, approved }],
  });
  await generateText({ model, tools: guarded, messages });
  expect(execute).toHaveBeenCalledTimes(Number(approved));
  expect(server.chats[1].messages.at(-1).content).toContain(approved ? "4 degrees" : "did not allow");
});

test("native calls are repaired, and the choice of tool reaches the provider", async () => {
  const calls = [{ name: "get_weather", arguments: "{city: 'Oslo', days: '2',}" }];
  const { model, server } = await wrapped([{ calls }, "Cold."], { protocol: "native" });
  const prepareStep = ({ stepNumber }: { stepNumber: number }) =>
    stepNumber === 0 ? { toolChoice: "required" as const } : {};
  const { steps } = await generateText({ ...asking, model, prepareStep });
  expect(steps[0]?.toolCalls).toMatchObject([{ input: { city: "Oslo", days: 2 } }]);
  expect(server.chats).toMatchObject([
    { tool_choice: "required", tools: [{ function: { name: "get_weather" } }] },
    { messages: [{ role: "user" }, { tool_calls: [{}] }, { role: "tool", content: "4 degrees in Oslo" }] },
  ]);
});

test("a provider gets back its calls' signatures, and the cache marks of the prompt", async () => {
  const signature = { google: { thoughtSignature: "signed" } };
  const mark = { anthropic: { cacheControl: { type: "ephemeral" } } };
  const provider = replying({
    type: "tool-call",
    toolCallId: "0",
    toolName: "get_weather",
    input: '{"city":"Oslo"}',
    providerMetadata: signature,
  });
  await generateText({
    model: wrapLanguageModel({ model: provider, middleware: haftMiddleware({ protocol: "native" }) }),
    tools,
    system: { role: "system", content: "Be kind.", providerOptions: mark },
    messages: [{ role: "user", content: "Oslo?", providerOptions: mark }],
    stopWhen: stepCountIs(2),
  });
  const [first, second] = provider.doGenerateCalls.map(({ prompt }) => prompt);
  expect(first?.map(({ providerOptions }) => providerOptions)).toEqual([mark, mark]);
  expect(second?.[2]?.content).toMatchObject([{ type: "tool-call", providerOptions: signature }]);
});

test("a model is not asked whether a doubtful call fits, as it could give no probabilities", async () => {
  const provider = replying({ type: "text", text: written("get_weather", { city: "Lima" }) }, "smollm2-1.7b");
  const model = wrapLanguageModel({ model: provider, middleware: haftMiddleware() });
  const { toolCalls } = await generateText({ model, tools, prompt: "Sing a song" });
  expect([toolCalls.length, provider.doGenerateCalls.length]).toEqual([1, 1]);
});

test("files reach the model, and structured output works beside tools", async () => {
  const { model, server } = await wrapped(['```json\n{"city": "Rome"}\n```']);
  const content = [
    { type: "image" as const, image: new Uint8Array([1, 2, 3]), mediaType: "image/png" },
    { type: "file" as const, data: "AAAA", mediaType: "application/pdf" },
  ];
  const result = await generateText({
    model,
    tools,
    messages: [{ role: "user", content }],
    output: Output.object({ schema: inputSchema }),
  });
  expect(result.output).toEqual({ city: "Rome" });
  expect(server.chats[0].messages[1].content).toMatchObject([
    { image_url: { url: "data:image/png;base64,AQID" } },
    { type: "file" },
  ]);
  expect(server.chats[0].response_format).toBeUndefined();
});

test("a call without tools is left alone", async () => {
  const { model } = await wrapped(["<think>kept</think> "]);
  expect((await generateText({ model, prompt: "Hello" })).text).toBe("<think>kept</think> ");
});

test("prose arrives before the reply ends, and an abort reaches the provider", async () => {
  const { model, server } = await wrapped([{ raw: { events: [chunk({ content: "Let me look. " })], ending: "hang" } }]);
  const leaving = new AbortController();
  const { textStream } = streamText({ ...asking, model, abortSignal: leaving.signal });
  expect((await textStream.getReader().read()).value).toBe("Let me look.");
  leaving.abort();
  await expect(server.requests[0]?.closed).resolves.toBeUndefined();
});
