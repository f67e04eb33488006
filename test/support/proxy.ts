import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import {
  type ModelRequest,
  type Script,
  type ScriptedModelOptions,
  scriptedModel,
  textOf,
} from "../../src/models/index.js";
import { createProxy, type ProxyOptions } from "../../src/proxy/index.js";
import { answerOnNode } from "../../src/proxy/node.js";
import { listen } from "../../src/system/node.js";

/** The proxy on a free local port until the test ends, and the vendors' own clients pointed at it. */
export async function startProxy(options: ProxyOptions) {
  const warnings: string[] = [];
  const proxy = createProxy({ onWarning: (message) => warnings.push(message), ...options });
  const server = await listen((request, response) => answerOnNode(proxy, request, response), {
    host: "127.0.0.1",
    port: 0,
  });
  onTestFinished(async () => void (await server.drain(0)));
  return { ...clientsOf(server.url), warnings };
}

export function clientsOf(url: string) {
  const origin = new URL(url).origin;
  const post = (path: string, body: unknown, init: RequestInit = {}) =>
    fetch(`${origin}/v1/${path}`, {
      method: "POST",
      body: typeof body === "string" ? body : JSON.stringify(body),
      ...init,
      headers: { "content-type": "application/json", ...init.headers },
    });
  return {
    origin,
    post,
    json: async (path: string, body: unknown): Promise<any> => (await post(path, body)).json(),
    openai: new OpenAI({ baseURL: `${origin}/v1`, apiKey: "client-key", maxRetries: 0 }),
    anthropic: new Anthropic({ baseURL: origin, apiKey: "client-key", maxRetries: 0 }),
  };
}

/** The proxy in front of a model that only writes text. */
export async function scriptedProxy(script: Script, options: ProxyOptions & { script?: ScriptedModelOptions } = {}) {
  const model = scriptedModel(script, options.script);
  return { model, ...(await startProxy({ model, ...options })) };
}

export const written = (name: string, args: object) =>
  `<tool_call>${JSON.stringify({ name, arguments: args })}</tool_call>`;

export const promptOf = (request: ModelRequest | undefined) =>
  request?.messages.map(({ role, content }) => `<${role}>${textOf(content)}`).join("") ?? "";

/** The data of each event in a stream. */
export async function eventsOf(response: Response): Promise<any[]> {
  const lines = (await response.text()).match(/^data: \{.*/gm) ?? [];
  return lines.map((line) => JSON.parse(line.slice("data: ".length)));
}

export const WEATHER = {
  name: "get_weather",
  description: "The weather in a city.",
  parameters: {
    type: "object" as const,
    properties: { city: { type: "string" }, days: { type: "integer" } },
    required: ["city"],
  },
};

/** One question with the weather tool, in each API. */
export const ASKING = {
  "chat/completions": {
    model: "any",
    messages: [{ role: "user" as const, content: "Oslo or Rome?" }],
    tools: [{ type: "function" as const, function: WEATHER }],
  },
  responses: {
    model: "any",
    input: [{ role: "user" as const, content: "Oslo or Rome?" }],
    tools: [{ type: "function" as const, ...WEATHER, strict: false }],
  },
  messages: {
    model: "any",
    max_tokens: 500,
    messages: [{ role: "user" as const, content: "Oslo or Rome?" }],
    tools: [{ name: WEATHER.name, description: WEATHER.description, input_schema: WEATHER.parameters }],
  },
};

export const forecast = ({ city }: { city: string }) => `${city === "Oslo" ? 4 : 17} degrees in ${city}`;

/** A model that looks up two cities in turn, sloppily, and can give the answer only if both results reached it. */
export function twoCities(request: ModelRequest | string) {
  const prompt = typeof request === "string" ? request : promptOf(request);
  if (prompt.includes("17 degrees in Rome") && prompt.includes("4 degrees in Oslo")) return "Rome is warmer.";
  if (prompt.includes("4 degrees in Oslo"))
    return "```json\n{'name': 'get_weather', 'arguments': {'city': 'Rome',}}\n```";
  return `<think>Oslo first.</think>Let me look.\n${written("get_weather", { city: "Oslo", days: "2" })}`;
}
