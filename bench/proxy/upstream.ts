import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export interface Upstream {
  url: string;
  port: number;
  /** What it says next. With `together`, no reply starts until that many requests are open. */
  answer: { pieces: string[]; gapMs?: number; together?: number };
  sentBytes: number;
  close(): void;
}

const usage = { prompt_tokens: 200_000, completion_tokens: 20, total_tokens: 200_020 };
const head = { id: "chatcmpl-1", created: 1, model: "bench" };
const event = (delta: object, finish_reason: string | null = null, more = {}): string =>
  `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }], ...more })}\n\n`;

/** An OpenAI-compatible server that writes only text, takes no time to think, and heeds backpressure. */
export async function startUpstream(): Promise<Upstream> {
  const waiting: (() => void)[] = [];

  async function reply(response: ServerResponse, streams: boolean): Promise<void> {
    const { pieces, gapMs = 0, together = 1 } = upstream.answer;
    await new Promise<void>((resolve) => {
      if (waiting.push(resolve) >= together) for (const start of waiting.splice(0)) start();
    });
    response.setHeader("content-type", streams ? "text/event-stream" : "application/json");
    for (const content of pieces) {
      if (gapMs > 0) await sleep(gapMs);
      if (!streams || response.destroyed) continue;
      const text = event({ content });
      upstream.sentBytes += text.length;
      if (!response.write(text)) await once(response, "drain");
    }
    const choices = [{ index: 0, message: { role: "assistant", content: pieces.join("") }, finish_reason: "stop" }];
    response.end(
      streams ? `${event({}, "stop", { usage })}data: [DONE]\n\n` : JSON.stringify({ ...head, choices, usage }),
    );
  }

  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    if (request.method === "GET") response.end(JSON.stringify({ data: [{ id: "bench" }] }));
    else await reply(response, /"stream": ?true/.test(`${body.subarray(0, 200)}${body.subarray(-200)}`));
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }), "listening");
  const { port } = server.address() as AddressInfo;
  const close = (): void => server.close().closeAllConnections();
  const upstream: Upstream = { url: `http://127.0.0.1:${port}/v1`, port, answer: { pieces: [] }, sentBytes: 0, close };
  return upstream;
}
