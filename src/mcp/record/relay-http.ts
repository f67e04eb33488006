import {
  type JSONRPCMessage,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { errorMessage, HaftError, isObject, type Json, type JsonObject, stringifyJson } from "../../base/index.js";
import { exactFetch, fetchFor, type HttpServer, restoreBigIntegers, tagBigIntegers } from "../../sources/node.js";
import { messagesIn } from "./session-log.js";

const INTERNAL_ERROR = -32603;
const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";

/** Lets a client that speaks stdio use a server on HTTP. Returns whether every message was delivered. */
export async function relayHttp(
  server: HttpServer,
  lines: AsyncIterable<string>,
  reply: (line: string) => void,
): Promise<boolean> {
  const options = { requestInit: { headers: server.headers ?? {} }, fetch: exactFetch(await fetchFor(server)) };
  const url = new URL(server.url);
  const transport: Transport =
    server.type === "sse" ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
  const unanswered = new Map<string, () => void>();
  let delivered = true;

  const settle = (id: Json | undefined): void => {
    unanswered.get(stringifyJson(id))?.();
    unanswered.delete(stringifyJson(id));
  };
  const receive = (message: JsonObject): void => {
    const version = isObject(message.result) && message.result.protocolVersion;
    if (typeof version === "string") transport.setProtocolVersion?.(version);
    reply(`${stringifyJson(message)}\n`);
    if (!("method" in message)) settle(message.id);
  };
  transport.onmessage = (message: JSONRPCMessage) => receive(restoreBigIntegers(message as Json) as JsonObject);

  const exchange = async (message: JsonObject): Promise<void> => {
    const { id, method, params } = message;
    const { requestId, _meta: meta } = isObject(params) ? params : ({} as JsonObject);
    if (method === "notifications/cancelled") settle(requestId);
    if (isObject(meta) && typeof meta[VERSION_KEY] === "string") transport.setProtocolVersion?.(meta[VERSION_KEY]);
    const isRequest = method !== undefined && id !== undefined;
    const answered = isRequest && new Promise<void>((resolve) => unanswered.set(stringifyJson(id), resolve));
    const fail = (reason: string): void => {
      if (isRequest && !unanswered.has(stringifyJson(id))) return;
      delivered = false;
      const error = { code: INTERNAL_ERROR, message: `${url.origin} failed: ${reason}` };
      if (isRequest) receive({ jsonrpc: "2.0", id, error });
    };
    try {
      await transport.send(tagBigIntegers(message) as JSONRPCMessage, {
        onRequestStreamEnd: () => isRequest && fail("it hung up before answering"),
      });
      await answered;
    } catch (error) {
      fail(errorMessage((error instanceof Error && error.cause) || error));
    }
  };

  await transport.start().catch((cause) => {
    const hint = "Check its url, and that it is running.";
    throw new HaftError("endpoint_unreachable", `${url.origin} failed: ${errorMessage(cause)}`, { hint, cause });
  });
  const exchanges: Promise<void>[] = [];
  for await (const line of lines) {
    for (const message of messagesIn(line)) {
      exchanges.push(exchange(message));
      // Later messages need the session that the handshake opens.
      if (/^(initialize|notifications\/initialized)$/.test(String(message.method))) await exchanges.at(-1);
    }
  }
  await Promise.all(exchanges);
  if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession().catch(() => {});
  await transport.close();
  return delivered;
}
