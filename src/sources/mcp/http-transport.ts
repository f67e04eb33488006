import {
  type JSONRPCMessage,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { describeError, enforceNesting, isHaftError, type Json } from "../../base/index.js";
import { restoreBigIntegers } from "./big-integers.js";
import type { HttpServer } from "./config.js";
import { NO_ANSWER, UNREADABLE } from "./connection.js";
import { deliver } from "./deliver.js";
import { exactFetch } from "./exact-fetch.js";
import { fetchWithLogin } from "./oauth/fetch-with-login.js";

/**
 * Unlike the SDK's own, this keeps big integers, fails a request whose stream ends with no answer, as it does when
 * the server dies, and closes the stream of a request that is cancelled, which servers leave open.
 */
export class HttpTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly hasPerRequestStream: boolean;
  readonly #inner: Transport;
  readonly #unanswered = new Map<unknown, AbortController>();
  /** The SDK reports why a stream broke just before it says whose stream that was. */
  #breakage: unknown;

  constructor(server: HttpServer, type: "http" | "sse") {
    const options = { requestInit: { headers: server.headers ?? {} }, fetch: exactFetch(fetchWithLogin(server)) };
    this.hasPerRequestStream = type === "http";
    this.#inner = new (type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport)(
      new URL(server.url),
      options,
    );
    this.#inner.onclose = () => this.onclose?.();
    this.#inner.onmessage = (message) => this.#receive(message);
    this.#inner.onerror = (error) => {
      this.#breakage = error.cause;
      this.onerror?.(error);
    };
  }

  get sessionId(): string | undefined {
    return this.#inner.sessionId;
  }

  setProtocolVersion(version: string): void {
    this.#inner.setProtocolVersion?.(version);
  }

  start(): Promise<void> {
    return this.#inner.start();
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if ("method" in message && message.method === "notifications/cancelled") {
      return this.#inner.send(message, options).finally(() => this.#forget(message.params?.requestId)?.abort());
    }
    if (!("method" in message && "id" in message) || options?.onRequestStreamEnd) {
      return this.#inner.send(message, options);
    }
    const { id } = message;
    const stream = new AbortController();
    this.#unanswered.set(id, stream);
    // Under the newer protocol the SDK cancels with a signal of its own.
    options?.requestSignal?.addEventListener("abort", () => this.#forget(id));
    const requestSignal = options?.requestSignal ?? stream.signal;
    const onRequestStreamEnd = (): void => {
      const cause = this.#breakage;
      this.#breakage = undefined;
      this.#fail(id, isHaftError(cause) ? `was cut off, as ${describeError(cause)}` : "hung up before answering");
    };
    await this.#inner.send(message, { ...options, requestSignal, onRequestStreamEnd }).catch((error) => {
      this.#forget(id);
      throw error;
    });
  }

  async terminateSession(): Promise<void> {
    if (this.#inner instanceof StreamableHTTPClientTransport) await this.#inner.terminateSession();
  }

  close(): Promise<void> {
    return this.#inner.close();
  }

  #receive(message: JSONRPCMessage): void {
    const answered = "method" in message ? undefined : message.id;
    try {
      enforceNesting(message, "a message");
    } catch {
      this.#fail(answered, UNREADABLE);
      return;
    }
    this.#forget(answered);
    // A server's own request keeps a big id as its tag, which goes back as digits.
    const exact = { ...(restoreBigIntegers(message as Json) as object), ...("id" in message && { id: message.id }) };
    deliver(this, exact as JSONRPCMessage);
  }

  #fail(id: string | number | undefined, message: string): void {
    if (this.#forget(id)) deliver(this, { jsonrpc: "2.0", id, error: { code: NO_ANSWER, message } });
  }

  #forget(id: unknown): AbortController | undefined {
    const stream = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    return stream;
  }
}
