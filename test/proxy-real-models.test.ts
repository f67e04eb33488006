import type Anthropic from "@anthropic-ai/sdk";
import type OpenAI from "openai";
import { expect, test } from "vitest";
import { haft } from "./support/cli.js";
import { llamaServer } from "./support/llama-server.js";
import { ASKING, clientsOf, WEATHER } from "./support/proxy.js";
import { serve } from "./support/serve.js";

const env = process.env as Record<string, string>;
const SMALLEST = "hf:HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0";
const city = {
  type: "object" as const,
  properties: { city: { type: "string", enum: ["Oslo", "Rome"] } },
  required: ["city"],
};

test("OpenAI's client finishes a conversation with the embedded model, which chooses its own steps", async () => {
  const { openai } = clientsOf((await serve([], env)).url);
  const tools = [{ type: "function" as const, function: { ...WEATHER, parameters: city } }];
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "What is the weather in Oslo?" }];
  const request = { model: "gpt-4o", messages, tools, max_tokens: 60 };
  const first = await openai.chat.completions.stream(request).finalMessage();
  expect(first.tool_calls).toMatchObject([{ function: { name: "get_weather", arguments: '{"city":"Oslo"}' } }]);
  messages.push(first, { role: "tool", tool_call_id: first.tool_calls?.[0]?.id ?? "", content: "Snow, 41 degrees" });
  const { choices, usage } = await openai.chat.completions.create(request);
  expect(choices).toMatchObject([{ finish_reason: "stop", message: { content: expect.stringContaining("41") } }]);
  expect(usage?.prompt_tokens_details?.cached_tokens).toBeGreaterThan(50);
});

test("Anthropic's client gets calls, answers and its own errors from a real llama.cpp server", async () => {
  const pulled = await haft(["models", "pull", SMALLEST, "--json"], { env });
  const endpoint = await llamaServer(pulled.json().weights, [
    "--ctx-size",
    "1024",
    "--parallel",
    "1",
    "--alias",
    "smollm2",
  ]);
  const { anthropic, openai } = clientsOf((await serve(["--endpoint", endpoint, "--endpoint-model", "smollm2"])).url);

  // A model this small shows the mechanics, not judgement, so each step is chosen for it.
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: "What is the weather in Oslo?" }];
  const tools = [{ name: WEATHER.name, description: WEATHER.description, input_schema: city }];
  const request = { model: "claude", max_tokens: 60, temperature: 0, messages, tools };
  const choice = { type: "any", disable_parallel_tool_use: true } as const;
  const first = await anthropic.messages.stream({ ...request, tool_choice: choice }).finalMessage();
  const call = first.content.find((block) => block.type === "tool_use");
  expect([first.stop_reason, call?.input]).toEqual(["tool_use", { city: expect.stringMatching(/^(Oslo|Rome)$/) }]);
  const result = { type: "tool_result", tool_use_id: call?.id ?? "", content: "Snow" } as const;
  messages.push({ role: "assistant", content: first.content }, { role: "user", content: [result] });
  const second = await anthropic.messages.create({ ...request, tool_choice: { type: "none" } });
  expect(second.content).toEqual([{ type: "text", text: expect.stringMatching(/\w/) }]);
  expect(second.usage.cache_read_input_tokens).toBeGreaterThan(50);

  // Digits take a token each, so only the server can tell that this does not fit.
  const long = [{ role: "user" as const, content: "0123456789".repeat(150) }];
  await expect(anthropic.messages.create({ ...request, messages: long })).rejects.toThrow(
    /400 .*prompt is too long: .*127\.0\.0\.1/,
  );
  const plain = await openai.chat.completions.create({
    model: "any",
    messages: ASKING.messages.messages,
    max_tokens: 3,
  });
  expect(plain).toHaveProperty("timings");
});
