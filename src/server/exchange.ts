import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { stringifyJson } from "../base/index.js";
import { type Failure, toFailure } from "./api-error.js";

const USABLE_ID = /^[\w.:=/+-]{1,128}$/;

export interface ErrorBody extends Omit<Failure, "stack" | "headers"> {
  /** It names this request's line in the server's log. */
  request_id: string;
}

/** One request and its response, with what the log will say of them. */
export class Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly started = performance.now();
  readonly id: string;
  readonly method: string;
  readonly path: string;
  /** With its question mark, or empty. */
  readonly query: string;
  /** For the response. */
  readonly headers: Record<string, string | number>;
  /** The path's pattern. Metrics count by it, so it never holds a client's text. */
  route = "other";
  body: Buffer | undefined;
  answer: string | Uint8Array | undefined;
  failure: Failure | undefined;
  readonly #debug: boolean;
  #hangUp: AbortController | undefined;

  /** With `debug`, the answer to an unexpected error names it. */
  constructor(request: IncomingMessage, response: ServerResponse, debug: boolean) {
    this.#debug = debug;
    this.request = request;
    this.response = response;
    const { url = "/", method = "GET" } = request;
    const mark = url.indexOf("?");
    this.method = method;
    this.path = mark === -1 ? url : url.slice(0, mark);
    this.query = url.slice(this.path.length);
    const given = request.headers["x-request-id"];
    this.id = typeof given === "string" && USABLE_ID.test(given) ? given : randomUUID();
    this.headers = { "x-request-id": this.id };
  }

  /** Aborts when the client hangs up. It is made on demand, as that costs more than a small request does. */
  signal(): AbortSignal {
    if (this.#hangUp) return this.#hangUp.signal;
    const hangUp = new AbortController();
    this.#hangUp = hangUp;
    if (this.response.closed) hangUp.abort();
    else this.response.once("close", () => this.response.writableFinished || hangUp.abort());
    return hangUp.signal;
  }

  send(status: number, body: string | Uint8Array, type = "application/json"): void {
    this.answer = body;
    this.headers["content-type"] = type;
    this.headers["content-length"] = Buffer.byteLength(body);
    this.response.writeHead(status, this.headers).end(body);
  }

  /** `body` replaces our own, where the client expects another API's errors. */
  fail(failure: Failure, body = stringifyJson(this.#errorBody(failure))): void {
    this.failure = failure;
    if (this.response.headersSent) return void this.response.destroy();
    Object.assign(this.headers, failure.headers);
    this.send(failure.status, body);
  }

  /** Server-sent events. A failure before the first is an ordinary error, and one after it is the last event. */
  async sendEvents(events: AsyncIterable<unknown>): Promise<void> {
    const { response } = this;
    const headers = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" };
    const frame = (event: unknown): string => `data: ${stringifyJson(event)}\n\n`;
    try {
      for await (const event of events) {
        if (!response.headersSent) response.writeHead(200, { ...this.headers, ...headers });
        if (!response.write(frame(event))) await once(response, "drain", { signal: this.signal() });
      }
      response.end();
    } catch (error) {
      if (!response.headersSent || response.closed) throw error;
      this.failure = toFailure(error);
      response.end(frame({ type: "error", ...this.#errorBody(this.failure) }));
    }
  }

  #errorBody({ error, detail, status, line, stack }: Failure): ErrorBody {
    const cause = this.#debug ? stack?.split("\n", 1)[0] : undefined;
    return { error, detail: cause ?? detail, status, line, request_id: this.id };
  }
}
