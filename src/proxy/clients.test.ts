import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import type Anthropic from "@anthropic-ai/sdk";
import { generateText, stepCountIs, streamText, tool } from "ai";
import type OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ASKING, forecast, promptOf, scriptedProxy, twoCities, written } from "../../test/support/proxy.js";

const CALLS = [{ city: "Oslo", days: 2 }, { city: "Rome" }];

describe.each([{ streams: false }, { streams: true }])("a conversation, with streaming $streams", ({ streams }) => {
  test("through OpenAI's chat completions", async () => {
    const { openai } = await scriptedProxy(twoCities);
    const messages: OpenAI.ChatCompletionMessageParam[] = [...ASKING["chat/completions"].messages];
    const request = { ...ASKING["chat/completions"], messages };
    const [calls, said]: [unknown[], unknown[]] = [[], []];
    for (let step = 0; step < 3; step++) {
      const { completions } = openai.chat;
      const reply = await (streams ? completions.stream(request).finalChatCompletion() : completions.create(request));
      const { message, finish_reason } = reply.choices[0] as OpenAI.ChatCompletion.Choice;
      said.push([message.content || null, finish_reason]);
      messages.push(message);
      for (const call of (message.tool_calls ?? []) as OpenAI.ChatCompletionMessageFunctionToolCall[]) {
        calls.push(JSON.parse(call.function.arguments));
        messages.push({ role: "tool", tool_call_id: call.id, content: forecast(JSON.parse(call.function.arguments)) });
      }
    }
    expect(calls).toEqual(CALLS);
    expect(said).toEqual([
      ["Let me look.", "tool_calls"],
      [null, "tool_calls"],
      ["Rome is warmer.", "stop"],
    ]);
  });

  test.each(["whole", "by id"])("through OpenAI's responses, with the history sent %s", async (history) => {
    const { openai } = await scriptedProxy(twoCities);
    let request: { input: any[]; previous_response_id?: string } = { input: ASKING.responses.input };
    const replies: OpenAI.Responses.Response[] = [];
    for (let step = 0; step < 3; step++) {
      const body = { ...ASKING.responses, ...request };
      const reply = await (streams ? openai.responses.stream(body).finalResponse() : openai.responses.create(body));
      replies.push(reply);
      const outputs = reply.output
        .filter((item) => item.type === "function_call")
        .map((call) => ({
          type: "function_call_output",
          call_id: call.call_id,
          output: forecast(JSON.parse(call.arguments)),
        }));
      request =
        history === "whole"
          ? { input: [...request.input, ...reply.output, ...outputs] }
          : { input: outputs, previous_response_id: reply.id };
    }
    expect(replies.map(({ output }) => output)).toMatchObject([
      [
        { type: "reasoning", summary: [{ text: "Oslo first." }] },
        { type: "message", content: [{ text: "Let me look." }] },
        { type: "function_call", name: "get_weather", arguments: JSON.stringify(CALLS[0]) },
      ],
      [{ type: "function_call", arguments: JSON.stringify(CALLS[1]) }],
      [{ type: "message", content: [{ text: "Rome is warmer." }] }],
    ]);
  });

  test("through Anthropic's messages", async () => {
    const { anthropic } = await scriptedProxy(twoCities);
    const messages: Anthropic.MessageParam[] = [...ASKING.messages.messages];
    const request = { ...ASKING.messages, messages };
    const replies: Anthropic.Message[] = [];
    for (let step = 0; step < 3; step++) {
      const reply = await (streams
        ? anthropic.messages.stream(request).finalMessage()
        : anthropic.messages.create(request));
      replies.push(reply);
      const results = reply.content
        .filter((block) => block.type === "tool_use")
        .map(({ id, input }) => ({ type: "tool_result" as const, tool_use_id: id, content: forecast(input as any) }));
      messages.push({ role: "assistant", content: reply.content }, { role: "user", content: results });
    }
    expect(replies).toMatchObject([
      {
        stop_reason: "tool_use",
        content: [{ thinking: "Oslo first." }, { text: "Let me look." }, { name: "get_weather", input: CALLS[0] }],
      },
      { stop_reason: "tool_use", content: [{ input: CALLS[1] }] },
      { stop_reason: "end_turn", content: [{ text: "Rome is warmer." }] },
    ]);
  });

  test.each(["chat", "responses", "messages"] as const)("through the AI SDK's provider for %s", async (api) => {
    const { origin } = await scriptedProxy(twoCities);
    const settings = { baseURL: `${origin}/v1`, apiKey: "client-key" };
    const model = api === "messages" ? createAnthropic(settings)("any") : createOpenAI(settings)[api]("any");
    const inputSchema = z.object({ city: z.string(), days: z.number().int().optional() });
    const tools = { get_weather: tool({ inputSchema, execute: forecast }) };
    const options = { model, tools, prompt: "Oslo or Rome?", stopWhen: stepCountIs(5), maxOutputTokens: 100 };
    const result = streams ? streamText(options) : await generateText(options);
    expect(await result.text).toBe("Rome is warmer.");
    expect((await result.steps).flatMap((step) => step.toolCalls.map(({ input }) => input))).toEqual(CALLS);
  });
});

test.each(["chat/completions", "responses", "messages"] as const)(
  "over 200 turns of %s, each prompt extends the one before",
  async (path) => {
    const replyTo = (_: unknown, turn: number) =>
      turn % 5 === 4
        ? `Answer ${turn}.`
        : `<think>Hm.</think>Step ${turn}. ${written("get_weather", { city: `C${turn}` })}`;
    const { model, json } = await scriptedProxy(replyTo, { script: { chunkSize: 1000 } });
    const history: any[] = [{ role: "user", content: "Go." }];
    for (let turn = 0; turn < 200; turn++) {
      const system = [
        { type: "text", text: `x-anthropic-billing-header: cch=${turn};` },
        { type: "text", text: "Be kind." },
      ];
      const fields = {
        "chat/completions": { messages: history },
        responses: { input: history },
        messages: { messages: history, system },
      };
      const reply = await json(path, { ...ASKING[path], ...fields[path] });
      const [own, result] = {
        "chat/completions": () => [
          [reply.choices[0].message],
          { role: "tool", tool_call_id: reply.choices[0].message.tool_calls?.[0].id, content: "Mild" },
        ],
        responses: () => [
          reply.output,
          { type: "function_call_output", call_id: reply.output.at(-1).call_id, output: "Mild" },
        ],
        messages: () => [
          [{ role: "assistant", content: reply.content }],
          { role: "user", content: [{ type: "tool_result", tool_use_id: reply.content.at(-1).id, content: "Mild" }] },
        ],
      }[path]();
      history.push(...own, turn % 5 === 4 ? { role: "user", content: `More ${turn}.` } : result);
      if (turn % 7 === 0) history.push({ role: path === "messages" ? "user" : "developer", content: "A reminder." });
    }
    expect(model.requests).toHaveLength(200);
    for (const [turn, { messages }] of model.requests.slice(1).entries()) {
      const before = model.requests[turn]?.messages ?? [];
      expect(messages).toHaveLength(before.length + 2);
      expect(JSON.stringify(messages.slice(0, -2))).toBe(JSON.stringify(before));
    }
    expect(promptOf(model.requests.at(-1))).toContain("C198");
  },
);

test("both vendors' clients list the model and its aliases", async () => {
  const aliases = { "gpt-4o": "org/small", "claude-*": "org/small" };
  const { openai, anthropic } = await scriptedProxy([], { aliases, script: { id: "org/small" } });
  expect((await openai.models.list()).data.map(({ id }) => id)).toEqual(["org/small", "gpt-4o"]);
  expect((await anthropic.models.list()).data).toMatchObject([{ type: "model", id: "org/small" }, { id: "gpt-4o" }]);
  expect(await openai.models.retrieve("org/small")).toMatchObject({ object: "model", id: "org/small" });
  await expect(anthropic.models.retrieve("other")).rejects.toMatchObject({ status: 404, type: "not_found_error" });
});

test("count_tokens measures the prompt that the model would get, and does not ask it", async () => {
  const { anthropic, model } = await scriptedProxy(["Rome."]);
  const { max_tokens, ...request } = ASKING.messages;
  const { input_tokens } = await anthropic.messages.countTokens(request);
  expect(model.requests).toEqual([]);
  await anthropic.messages.create(ASKING.messages);
  const sent = promptOf(model.requests[0]).replace(/<(system|user)>/g, "");
  expect(input_tokens).toBeCloseTo(sent.length / 4, -0.3);
});
