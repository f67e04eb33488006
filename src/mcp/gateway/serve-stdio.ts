import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { atMost, isObject, type Json, type JsonObject, stringifyJson, tryParseJson } from "../../base/index.js";
import type { ByteSource } from "../../system/node.js";
import { linesOf } from "../record/lines.js";
import { Bell } from "./bell.js";
import type { Fleet } from "./fleet.js";
import type { Gateway } from "./gateway.js";
import { serverFactory } from "./server.js";
import { subscribeForListen } from "./subscriber.js";

/** How long the requests in flight have once the input has ended, as it does at once when they are piped in. */
const LAST_ANSWERS_MS = 3000;

export interface Streams {
  input: ByteSource;
  output: { write(text: string): unknown };
}

/** Serves one client until its input ends or `stopped` settles. */
export async function serveGatewayOverStdio(gateway: Gateway, streams: Streams, stopped: Promise<void>): Promise<void> {
  const transport = new LineTransport(streams, gateway.fleet);
  const createServer = serverFactory(gateway);
  const handle = serveStdio(({ era }) => createServer({ era, lasts: true }), { transport });
  try {
    await Promise.race([transport.read(), stopped]);
  } finally {
    await handle.close();
  }
}

/** Unlike the SDK's own, this keeps big integers, and answers a line that is no message. */
class LineTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #streams: Streams;
  readonly #fleet: Fleet;
  readonly #unanswered = new Set<unknown>();
  readonly #listens = new Map<unknown, () => void>();
  readonly #allAnswered = new Bell();

  constructor(streams: Streams, fleet: Fleet) {
    this.#streams = streams;
    this.#fleet = fleet;
  }

  async start(): Promise<void> {}

  async read(): Promise<void> {
    for await (const line of linesOf(this.#streams.input)) {
      const text = line.trim();
      const value = tryParseJson(text);
      if (value !== undefined) for (const message of [value].flat()) this.#receive(message);
      else if (text !== "")
        this.#refuse(null, ProtocolErrorCode.ParseError, "A line is not JSON, or nests too deeply.");
    }
    if (this.#unanswered.size > 0) await atMost(LAST_ANSWERS_MS, this.#allAnswered.next());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#streams.output.write(`${stringifyJson(message)}\n`);
    if (!("method" in message)) this.#settle(message.id);
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  #receive(value: Json): void {
    const fields: JsonObject = isObject(value) ? value : {};
    const { id, method, params } = fields;
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(value);
    } catch {
      this.#refuse(id ?? null, ProtocolErrorCode.InvalidRequest, "That is not a JSON-RPC message.");
      return;
    }
    if (method === "subscriptions/listen") this.#listens.set(id, subscribeForListen(this.#fleet, fields));
    else if (method === "notifications/cancelled" && isObject(params)) this.#settle(params.requestId);
    else if (method !== undefined && id !== undefined) this.#unanswered.add(id);
    try {
      this.onmessage?.(message);
    } catch {
      // The SDK quotes an answer that nobody waits for with JSON.stringify, which throws on a bigint.
    }
  }

  #refuse(id: Json, code: number, message: string): void {
    this.#streams.output.write(`${stringifyJson({ jsonrpc: "2.0", id, error: { code, message } })}\n`);
  }

  #settle(id: unknown): void {
    this.#listens.get(id)?.();
    this.#listens.delete(id);
    if (this.#unanswered.delete(id) && this.#unanswered.size === 0) this.#allAnswered.ring();
  }
}
