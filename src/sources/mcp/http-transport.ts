import {
  type JSONRPCMessage,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { untagBigIntegers } from "./big-integers.js";
import type { HttpServer } from "./config.js";
import { NO_ANSWER } from "./connection.js";
import { fetchWithLogin } from "./oauth/fetch-with-login.js";

export function httpTransport(server: HttpServer, type: "http" | "sse"): Transport {
  const send = fetchWithLogin(server);
  const options = {
    requestInit: { headers: server.headers ?? {} },
    fetch: (url: string | URL, init?: RequestInit) =>
      send(url, typeof init?.body === "string" ? { ...init, body: untagBigIntegers(init.body) } : init),
  };
  const url = new URL(server.url);
  return type === "sse" ? new SSEClientTransport(url, options) : new HttpTransport(url, options);
}

/** The SDK's own leaves a request waiting when its stream ends with no answer, as it does when the server dies. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!("method" in message && "id" in message) || options?.onRequestStreamEnd) return super.send(message, options);
    // The client passes over this if the request was answered.
    const error = { code: NO_ANSWER, message: "hung up before answering" };
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
