import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { stringifyJson, tryParseJson } from "../../src/base/index.js";
import type { ScriptedAnswer } from "../../src/models/index.js";

export interface SeenRequest {
  method: string;
  path: string;
  query: string;
  headers: IncomingHttpHeaders;
  body: any;
  /** The client's port, which tells connections apart. */
  port: number;
  /** Settles when the reply ends or the client hangs up. */
  closed: Promise<void>;
}

/** A reply on the wire. */
export interface RawReply {
  status?: number;
  headers?: Record<string, string>;
  /** Text is sent as it is, and anything else as JSON. */
  body?: unknown;
  /** Server-sent events. Text is sent as it is, an object as one event, and a number is a pause in milliseconds. */
  events?: (object | string | Uint8Array | number)[];
  /** A pause before the headers. */
  delayMs?: number;
  /** What happens after the last event, in place of an orderly end. */
  ending?: "hang" | "reset";
}

/** A model's answer, which the server words as its vendor would, or `{ raw }` for anything else. */
type ServerReply = string | ScriptedAnswer | { raw: RawReply };

/** The replies in order, the last one repeating, or a function of each request's body and its number. */
export type ServerScript = ServerReply[] | ((body: any, index: number) => ServerReply | Promise<ServerReply>);

export async function nextReply(
  script: ServerScript,
  body: any,
  index: number,
): Promise<ScriptedAnswer | { raw: RawReply }> {
  const reply = typeof script === "function" ? await script(body, index) : (script[index] ?? script.at(-1) ?? "");
  return typeof reply === "string" ? { text: reply } : reply;
}

/** A server on a free local port, which is closed when the test ends. */
export async function httpServer(answer: (request: SeenRequest) => RawReply | Promise<RawReply>) {
  const requests: SeenRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => []);
    const url = new URL(incoming.url ?? "/", "http://localhost");
    const request = {
      method: incoming.method ?? "",
      path: url.pathname,
      query: url.search,
      headers: incoming.headers,
      body: tryParseJson(Buffer.concat(chunks).toString()),
      port: incoming.socket.remotePort ?? 0,
      closed: new Promise<void>((resolve) => response.once("close", resolve)),
    };
    requests.push(request);
    await send(await answer(request), response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(async () => void (await close()));
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close, server };
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms).unref());

async function send({ status = 200, headers, body = "", events, delayMs, ending }: RawReply, response: ServerResponse) {
  if (delayMs) await pause(delayMs);
  response.writeHead(status, { "content-type": events ? "text/event-stream" : "application/json", ...headers });
  if (!events) return response.end(typeof body === "string" ? body : stringifyJson(body));
  response.flushHeaders();
  for (const event of events) {
    if (typeof event === "number") await pause(event);
    else if (typeof event === "string" || event instanceof Uint8Array) response.write(event);
    else response.write(`${"type" in event ? `event: ${event.type}\n` : ""}data: ${stringifyJson(event)}\n\n`);
  }
  if (ending === "reset") await pause(20).then(() => response.destroy());
  else if (ending !== "hang") response.end();
}

/** Text in the pieces that a server streams it in. */
export function pieces(text = ""): string[] {
  return text.match(/.{1,8}/gsu) ?? [];
}

export function argumentsText(args: unknown = {}): string {
  return typeof args === "string" ? args : stringifyJson(args);
}
