import {
  type ErrorCode,
  errorMessage,
  HaftError,
  isHaftError,
  isObject,
  type Json,
  truncate,
} from "../../base/index.js";
import type { FetchResponse, ReplyHeaders } from "./fetch.js";

/** Why a request failed, where a program can do something about it. It is the error's `details.reason`. */
export type FailureReason =
  /** The server's own tool parser choked on, or swallowed, what the model wrote. Another protocol may work. */
  | "tool_parser_failed"
  /** The server does not take these `tools`. A text protocol will work. */
  | "tools_refused"
  /** The account is out of credit, so waiting does not help. */
  | "no_credit";

export function failureReason(error: unknown): FailureReason | undefined {
  return isHaftError(error) ? (error.details.reason as FailureReason | undefined) : undefined;
}

/** What an error's wording needs to know about the request. */
export interface Exchange {
  /** The address, without credentials or a query. */
  url: string;
  /** What to do about a 401. */
  keyHint: string;
  mask(text: string): string;
}

const CONTEXT_EXCEEDED =
  /context_length_exceeded|exceed_context_size|max_tokens_exceeded|maximum context length|prompt is too long|maximum model length|(exceed|greater than|longer than|overflow).{0,60}context (size|length|window|limit)|context (size|length|window).{0,30}exceeded/i;
const PARSER_FAILED =
  /(failed to|error|unable to|could not) pars(e|ing) (the )?(input at|tool|function|model output)|^failed to parse(?! (the )?(request|messages|grammar|json))|tool_use_failed|tool choice is none, but|does not match the expected .{0,30}format/i;
const TOOLS_REFUSED =
  /(not support|unsupported|unrecognized|unknown (field|param)).{0,40}\b(tools|tool use|(tool|function)[ _]call)|\b(tools|tool use|(tool|function) calling)\b.{0,60}(not (supported|allowed|enabled|permitted)|unsupported|requires --)|enable-auto-tool-choice|support tool use|^Function tools with reasoning_effort/i;
const NO_CREDIT = /insufficient_quota|billing_error|credit balance|spend(ing)? (cap|limit)/i;

/** The statuses of errors that arrive inside a 200, where only a name tells them apart. */
const STATUS_OF_TYPE = new Map([
  ["invalid_request_error", 400],
  ["authentication_error", 401],
  ["permission_error", 403],
  ["not_found_error", 404],
  ["rate_limit_error", 429],
  ["rate_limit_exceeded", 429],
  ["overloaded_error", 529],
]);

/** The error for a reply with a failing status, or for an error that a 200 carries. */
export function replyError(exchange: Exchange, response: FetchResponse, body: Json): HaftError {
  const fault = readFault(body);
  const status = response.ok ? (fault.status ?? 500) : response.status;
  const said = truncate(exchange.mask(fault.message).replace(/\s+/g, " ").trim(), 400);
  const waitMs = askedWait(response.headers);
  const { code, hint, reason, retryable } = diagnose(status, fault, exchange, waitMs);
  const override = response.headers.get("x-should-retry");
  const requestId = ["x-request-id", "request-id", "x-typesafe-request-id"]
    .map((name) => response.headers.get(name))
    .find(Boolean);
  const what = response.ok ? "reported an error" : `answered ${status}`;
  return new HaftError(code, `${exchange.url} ${what}${said && `: ${said}`}`, {
    hint,
    details: {
      status,
      server_message: said,
      retryable: override === null ? retryable === true : override === "true",
      ...(reason && { reason }),
      ...(fault.param && { param: exchange.mask(fault.param) }),
      ...(waitMs !== undefined && { retry_after_ms: waitMs }),
      ...(requestId && { request_id: exchange.mask(requestId) }),
    },
  });
}

interface Diagnosis {
  code: ErrorCode;
  hint: string;
  reason?: FailureReason;
  retryable?: boolean;
}

function diagnose(status: number, fault: Fault, exchange: Exchange, waitMs: number | undefined): Diagnosis {
  const text = `${fault.message} ${fault.names.join(" ")}`;
  if (status === 402 || NO_CREDIT.test(text)) {
    const hint = "Add credit to the account, or raise its spending limit.";
    return { code: status === 429 ? "endpoint_rate_limited" : "endpoint_refused", hint, reason: "no_credit" };
  }
  if (status === 401 || status === 403) return { code: "endpoint_unauthorized", hint: exchange.keyHint };
  if (status === 429) {
    const when = waitMs ? `in ${Math.ceil(waitMs / 1000)} s` : "later";
    return {
      code: "endpoint_rate_limited",
      hint: `Try again ${when}, or send fewer requests at once.`,
      retryable: true,
    };
  }
  if (CONTEXT_EXCEEDED.test(text)) {
    return { code: "context_exceeded", hint: "Send fewer tools or less text, or give the model a larger window." };
  }
  if (PARSER_FAILED.test(text)) return { code: "endpoint_failed", hint: OTHER_PROTOCOL, reason: "tool_parser_failed" };
  if (fault.param === "tools" || TOOLS_REFUSED.test(text)) {
    const hint = "Put the tools in the prompt instead, by choosing a format other than native.";
    return { code: "endpoint_refused", hint, reason: "tools_refused" };
  }
  if (status === 408 || status === 504) return { code: "endpoint_timeout", hint: "Try again later.", retryable: true };
  if (status >= 500) {
    return { code: "endpoint_failed", hint: "Try again later, or read the server's log.", retryable: status !== 501 };
  }
  const misdirected = status < 400 || status === 404 || status === 405;
  const hint = misdirected ? CHECK_ADDRESS : "Change what the server objects to.";
  return { code: "endpoint_refused", hint, retryable: status === 409 };
}

export const OTHER_PROTOCOL = "The server's own tool parser is in the way: choose another protocol.";
const CHECK_ADDRESS = "Check the model's name and the base URL, which usually ends in /v1.";

interface Fault {
  message: string;
  /** The error's type and code, as far as they are words. */
  names: string[];
  status?: number;
  param?: string;
}

/** Reads the envelopes of OpenAI, Anthropic, Gemini, FastAPI and the self-hosted servers, or an HTML page. */
function readFault(body: Json): Fault {
  const envelope = Array.isArray(body) ? body[0] : body;
  const held = isObject(envelope) ? (envelope.error ?? envelope.detail ?? envelope.errors ?? envelope) : envelope;
  const error = Array.isArray(held) ? held[0] : held;
  if (!isObject(error)) {
    const text = String(error ?? "").slice(0, 20_000);
    return { message: /<title>([^<]*)/i.exec(text)?.[1] ?? text, names: [] };
  }
  const names = [error.code, error.type, error.error_type].filter((name) => typeof name === "string");
  const place = Array.isArray(error.loc) ? error.loc.filter((step) => step !== "body").join(".") : "";
  const upstream = isObject(error.metadata) ? error.metadata.raw : undefined;
  const sentences = [place, error.message ?? error.msg, upstream].filter((part) => typeof part === "string" && part);
  const code = Number(error.code);
  return {
    message: (sentences.join(": ") || names.join(", ")).slice(0, 20_000),
    names,
    status: code >= 400 && code < 600 ? code : names.map((name) => STATUS_OF_TYPE.get(name)).find(Boolean),
    param: typeof error.param === "string" ? error.param : undefined,
  };
}

function askedWait(headers: ReplyHeaders): number | undefined {
  const milliseconds = Number.parseFloat(headers.get("retry-after-ms") ?? "");
  if (milliseconds >= 0) return milliseconds;
  const text = headers.get("retry-after")?.trim();
  if (!text) return undefined;
  const wait = Number.isNaN(Number(text)) ? Date.parse(text) - Date.now() : Number(text) * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

const START_SERVER = "Check that the server is running and that the base URL is right.";
const NETWORK_CAUSES: { pattern: RegExp; cause: string; hint: string; retryable?: boolean }[] = [
  { pattern: /ECONNREFUSED/, cause: "the connection was refused", hint: START_SERVER, retryable: true },
  {
    pattern: /ENOTFOUND|EAI_AGAIN/,
    cause: "the host's name was not found",
    hint: "Check the base URL and the network.",
  },
  { pattern: /CONNECT_TIMEOUT|E(HOST|NET)UNREACH/, cause: "the host does not answer", hint: START_SERVER },
  {
    pattern: /WRONG.VERSION.NUMBER|PACKET.LENGTH/i,
    cause: "it does not speak TLS",
    hint: "Try http:// in the base URL.",
  },
  {
    pattern: /CERT|UNABLE_TO_VERIFY/,
    cause: "its certificate is not trusted",
    hint: "Name your authority's certificate in NODE_EXTRA_CA_CERTS.",
  },
  { pattern: /bad port/, cause: "fetch does not allow that port", hint: START_SERVER },
];

/** The error for a `fetch` that threw, or a body that broke off. */
export function networkError(exchange: Exchange, error: unknown, answered: boolean): HaftError {
  const inner = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const said = exchange.mask(errorMessage(inner));
  if (answered) return brokenReplyError(exchange.url, `broke off (${said})`);
  const systemCode = String((inner as { code?: unknown } | undefined)?.code ?? "");
  const known = NETWORK_CAUSES.find(({ pattern }) => pattern.test(`${systemCode} ${said}`));
  // The original is not kept as the cause, since a caller's own fetch may have put the key in it.
  return new HaftError("endpoint_unreachable", `cannot reach ${exchange.url}: ${known?.cause ?? said}`, {
    hint: known?.hint ?? START_SERVER,
    details: { retryable: known ? known.retryable === true : true, ...(systemCode && { system_code: systemCode }) },
  });
}

export function brokenReplyError(url: string, what: string): HaftError {
  return new HaftError("endpoint_failed", `the reply from ${url} ${what}`, {
    hint: "Try again, or read the server's log.",
    details: { retryable: true },
  });
}

export function unreadableReplyError(url: string, expected: string): HaftError {
  return new HaftError("endpoint_failed", `the reply from ${url} is not ${expected}`, { hint: CHECK_ADDRESS });
}
