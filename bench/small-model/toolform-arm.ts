import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { convertTools } from "../../dist/index.js";
import {
  complete,
  type MessageInput,
  type Model,
  type ModelReply,
  textOf,
  toMessage,
} from "../../dist/models/index.js";
import { toolform } from "../support.js";
import { type Answer, MAX_TOKENS } from "./answer.js";
import type { Case } from "./cases.js";

interface Chat {
  messages: MessageInput[];
  max_tokens: number;
  temperature: number;
}

/**
 * `toolform call` on the same model. A dry run makes one request, and toolform would not wait for a busy machine to
 * answer it. So it runs twice, to show its request and to read the reply, and only the model is timed.
 */
export async function askToolform(model: Model, each: Case): Promise<Answer> {
  const { chats } = await runToolform(model.id, each, { content: [], finish_reason: "stop", usage: null });
  const [{ messages, max_tokens: maxTokens, temperature }] = chats as [Chat];
  const start = performance.now();
  const reply = await complete(model, { messages: messages.map(toMessage), maxTokens, temperature });
  const seconds = (performance.now() - start) / 1000;
  const { calls } = await runToolform(model.id, each, reply);
  const { prompt_tokens = 0, completion_tokens = 0 } = reply.usage ?? {};
  return { calls, prompt_tokens, completion_tokens, seconds };
}

async function runToolform(
  model: string,
  { tools, request }: Case,
  { content, finish_reason }: ModelReply,
): Promise<{ chats: Chat[]; calls: Answer["calls"] }> {
  const chats: Chat[] = [];
  const server = createServer(async (incoming, outgoing) => {
    const body = await text(incoming);
    if (body !== "") chats.push(JSON.parse(body));
    const choices = [{ message: { role: "assistant", content: textOf(content) }, finish_reason }];
    outgoing.setHeader("content-type", "application/json");
    outgoing.end(JSON.stringify(body === "" ? { data: [{ id: model }] } : { choices }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const flags = ["--base-url", url, "--model", model, "--max-tokens", String(MAX_TOKENS), "--json"];
    const running = promisify(execFile)(toolform(), ["call", "-", "--request", request, ...flags]);
    running.child.stdin?.end(JSON.stringify(convertTools(tools, "openai")));
    const { steps } = JSON.parse((await running).stdout);
    if (chats.length !== 1) throw new Error(`toolform made ${chats.length} requests in a dry run`);
    return { chats, calls: steps[0].parsed.calls };
  } finally {
    server.close();
  }
}
