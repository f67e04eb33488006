import { escapeRegExp, HaftError, isHaftError, type Json, limit, retry } from "../../base/index.js";
import { startDeadline } from "../deadline.js";
import type { Gate } from "../model.js";
import { type Exchange, networkError, unreadableReplyError } from "./failures.js";
import type { Fetch, FetchInit, FetchResponse, ReplyHeaders } from "./fetch.js";
import { FETCH_PATIENCE_MS, patientDispatcher } from "./patient-dispatcher.js";
import { type Payload, readPayloads } from "./read-body.js";
import { writeBody } from "./write-body.js";

export interface EndpointOptions {
  /** Such as `http://localhost:8000/v1`. A query is kept on every request. */
  baseUrl: string;
  apiKey?: string;
  /** The variable that the key comes from, so that an error can name it. */
  apiKeyName?: string;
  fetch?: Fetch;
  /** Added to every request, over Haft's own. */
  headers?: Readonly<Record<string, string>>;
  /** The deadline for a request, with its retries and its whole reply. Default 10 minutes; `Infinity` for none. */
  timeoutMs?: number;
  /** Tries after the first, when another could succeed. Default 3. */
  retries?: number;
  onRetry?(error: unknown, delayMs: number): void;
}

export interface EndpointRequest {
  /** Sent as JSON in a POST. Without one, the request is a GET. */
  body?: unknown;
  gate?: Gate;
  signal?: AbortSignal;
  timeoutMs?: number;
  retries?: number;
}

export interface Forwarded {
  body: string;
  headers?: Readonly<Record<string, string>>;
  signal?: AbortSignal;
}

export interface ForwardedReply {
  status: number;
  headers: ReplyHeaders;
  /** It must be read to its end, or the request's signal aborted. A failure's body has any key masked. */
  body: AsyncGenerator<Uint8Array, void>;
}

const DEFAULT_TIMEOUT_MS = 600_000;
const DEFAULT_RETRIES = 3;
/** A server that is down is reported soon. One more try or two only bridges a restart. */
const RETRIES_WHEN_DOWN = 2;
const LONGEST_WAIT_MS = 60_000;
const PLAIN_PATH = /^\w[\w/]*$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;

/** A JSON API over HTTP, with retries, a deadline, the reply size limit, and errors that never show a key. */
export class Endpoint {
  /** The base URL without its credentials or query: safe to show and to store. */
  readonly address: string;
  readonly #query: string;
  /** Not `Headers`, whose first use makes Node load the whole of its `fetch`. */
  readonly #headers = new Map<string, string>();
  readonly #options: EndpointOptions;
  readonly #secrets: RegExp | undefined;
  readonly #keyHint: string;

  /** The key goes as a bearer token, unless `keyHeader` names a header for it. */
  constructor(options: EndpointOptions, keyHeader?: string) {
    const url = parseBaseUrl(options.baseUrl);
    checkNumbers(options);
    this.address = `${url.origin}${url.pathname.replace(/\/+$/, "")}`;
    this.#query = url.search.slice(1);
    this.#options = options;

    const key = options.apiKey?.trim();
    const login = url.username && btoa(unescape(`${url.username}:${url.password}`));
    if (login) this.#setHeader("authorization", `Basic ${login}`);
    if (key) this.#setHeader(keyHeader ?? "authorization", keyHeader ? key : `Bearer ${key}`);
    for (const [name, value] of Object.entries(options.headers ?? {})) this.#setHeader(name, value);

    const secrets = [...this.#headers, ...url.searchParams, ["password", url.password]]
      .filter(([name = ""]) => /auth|key|token|secret|cookie|password|sig/i.test(name))
      .map(([, value = ""]) => value.replace(/^(Bearer|Basic) /i, ""));
    this.#secrets = secretPattern([key ?? "", ...secrets]);
    const place = options.apiKeyName ?? "the apiKey option";
    this.#keyHint = this.#secrets ? `Check the key in ${place}.` : `No API key was sent: set ${place}.`;
  }

  /** The URL of `path`, which may climb out of the base with `../`. */
  url(path: string): string {
    if (PLAIN_PATH.test(path)) return `${this.address}/${path}`;
    return path === "" ? this.address : new URL(path.replace(/^\//, ""), `${this.address}/`).href;
  }

  /** One request whose reply is a JSON document. */
  async json(path: string, request: EndpointRequest = {}): Promise<{ body: Json; headers: ReplyHeaders }> {
    const replies = this.stream(path, request, async function* (payloads, headers) {
      for await (const payload of payloads) if (payload.kind === "whole") yield { body: payload.data, headers };
    });
    for await (const reply of replies) return reply;
    throw unreadableReplyError(this.url(path), "JSON");
  }

  /** One request whose reply `read` turns into items. It is tried again only until the first item is out. */
  async *stream<T>(
    path: string,
    request: EndpointRequest,
    read: (payloads: AsyncIterable<Payload>, headers: ReplyHeaders) => AsyncGenerator<T, void>,
  ): AsyncGenerator<T, void> {
    const url = this.url(path);
    const exchange = this.#exchange(url);
    let body = request.body === undefined ? undefined : writeBody(request.body);
    const timeoutMs = request.timeoutMs ?? this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const { signal, endsAt, clear } = startDeadline(timeoutMs, exchange.url, request.signal);
    let items: AsyncGenerator<T, void> | undefined;
    let tries = 0;
    try {
      const attempt = async (): Promise<IteratorResult<T, void>> => {
        tries++;
        await request.gate?.enter(signal);
        try {
          const response = await this.#send(url, body, signal).catch((error: unknown) => {
            throw networkError(exchange, error, false);
          });
          items = read(readPayloads(response, exchange), response.headers);
          return await items.next();
        } catch (error) {
          request.gate?.fail(signal.aborted ? signal.reason : error);
          throw error;
        }
      };
      const first = await retry(attempt, {
        retries: request.retries ?? this.#options.retries ?? DEFAULT_RETRIES,
        shouldRetry: (error) => retryVerdict(error, tries, endsAt - Date.now()),
        onRetry: this.#options.onRetry,
        signal,
      });
      if (first.done) return;
      // It cannot be sent again now, and a server holds hundreds of streams.
      body = undefined;
      yield first.value;
      for await (const item of items ?? []) {
        request.signal?.throwIfAborted();
        yield item;
      }
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      clear();
      await items?.return();
    }
  }

  /** One request whose body and reply pass as they are. It has the deadline, and is not tried again. */
  async forward(path: string, { body, headers, signal: outer }: Forwarded): Promise<ForwardedReply> {
    const url = this.url(path);
    const exchange = this.#exchange(url);
    const { signal, clear } = startDeadline(this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS, exchange.url, outer);
    signal.addEventListener("abort", clear);
    const failure = (error: unknown, answered: boolean): unknown =>
      signal.aborted ? signal.reason : networkError(exchange, error, answered);
    const response = await this.#send(url, body, signal, headers).catch((error: unknown) => {
      clear();
      throw failure(error, false);
    });
    const reader = response.body?.getReader();
    async function* read(): AsyncGenerator<Uint8Array, void> {
      const decoder = new TextDecoder();
      let complaint = "";
      try {
        for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
          if (response.ok) yield chunk.value;
          else complaint += decoder.decode(chunk.value, { stream: true });
          if (complaint.length > limit("replyBytes")) break;
        }
        if (complaint !== "") yield new TextEncoder().encode(exchange.mask(complaint));
      } catch (error) {
        throw failure(error, true);
      } finally {
        clear();
        await reader?.cancel().catch(() => {});
      }
    }
    return { status: response.status, headers: response.headers, body: read() };
  }

  #exchange(url: string): Exchange {
    return {
      url: url.replace(/\?.*/, ""),
      keyHint: this.#keyHint,
      mask: (text) => (this.#secrets ? text.replace(this.#secrets, "***") : text),
    };
  }

  async #send(
    url: string,
    body: string | undefined,
    signal: AbortSignal,
    headers?: Forwarded["headers"],
  ): Promise<FetchResponse> {
    const { fetch: ownFetch, timeoutMs = 0 } = this.#options;
    // A caller's fetch may bring a dispatcher of its own, so it is offered ours only when the deadline needs it.
    const patient = !ownFetch || timeoutMs > FETCH_PATIENCE_MS;
    const init: FetchInit = {
      method: body === undefined ? "GET" : "POST",
      headers: {
        ...(body !== undefined && { "content-type": "application/json" }),
        ...Object.fromEntries(this.#headers),
        ...headers,
      },
      body,
      signal,
      // On a redirect to another host, fetch withholds only the Authorization header.
      redirect: this.#headers.has("x-api-key") || this.#headers.has("api-key") ? "manual" : "follow",
      ...(patient && { dispatcher: patientDispatcher }),
    };
    const query = this.#query && `${url.includes("?") ? "&" : "?"}${this.#query}`;
    return (ownFetch ?? fetch)(url + query, init);
  }

  #setHeader(name: string, value: string): void {
    const trimmed = String(value).trim();
    if (!HEADER_NAME.test(name) || !HEADER_VALUE.test(trimmed)) {
      throw new HaftError("invalid_option", `the header ${JSON.stringify(name)} holds a character that HTTP forbids`, {
        hint: "Look for a line break or a typographic character in the header or the API key.",
      });
    }
    this.#headers.set(name.toLowerCase(), trimmed);
  }
}

export function parseBaseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const shown = String(text).replace(/[^/]*@|\?.*/g, "");
  throw new HaftError("invalid_option", `the base URL ${JSON.stringify(shown)} is not an http or https address`, {
    hint: "Write it in full, as in http://localhost:8000/v1.",
  });
}

function checkNumbers({ timeoutMs = 1, retries = 0 }: EndpointOptions): void {
  if (timeoutMs > 0 && Number.isInteger(retries) && retries >= 0) return;
  throw new HaftError("invalid_option", `${timeoutMs > 0 ? `retries is ${retries}` : `timeoutMs is ${timeoutMs}`}`, {
    hint: "Give a timeout above 0, and a whole number of retries from 0.",
  });
}

function secretPattern(secrets: readonly string[]): RegExp | undefined {
  const longestFirst = secrets.filter(Boolean).sort((a, b) => b.length - a.length);
  // A placeholder key such as "x" is masked only as a word, or it would shred the message.
  const patterns = longestFirst.map((text) =>
    text.length < 8 ? `(?<!\\w)${escapeRegExp(text)}(?!\\w)` : escapeRegExp(text),
  );
  return patterns.length > 0 ? new RegExp(patterns.join("|"), "g") : undefined;
}

function retryVerdict(error: unknown, tries: number, remainingMs: number): boolean | number {
  if (!isHaftError(error) || error.details.retryable !== true) return false;
  if (error.code === "endpoint_unreachable") return tries <= RETRIES_WHEN_DOWN;
  const waitMs = error.details.retry_after_ms;
  if (typeof waitMs !== "number") return true;
  return waitMs <= Math.min(LONGEST_WAIT_MS, remainingMs) && waitMs;
}
