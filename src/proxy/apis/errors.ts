import { type JsonObject, stringifyJson } from "../../base/index.js";
import type { Failure } from "../http/failure.js";
import type { Incoming } from "../http/wire.js";

const ANTHROPIC_TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  503: "overloaded_error",
  504: "timeout_error",
};
const OPENAI_CODES: Record<string, string> = {
  context: "context_length_exceeded",
  no_credit: "insufficient_quota",
  not_recorded: "not_recorded",
  401: "invalid_api_key",
  429: "rate_limit_exceeded",
  503: "server_is_overloaded",
};

export function isAnthropicClient({ url, headers }: Incoming): boolean {
  if (/\/v1\/(chat|responses)\b/.test(url)) return false;
  return /\/v1\/messages\b/.test(url) || headers.get("anthropic-version") !== null;
}

export function wordFailure(failure: Failure, anthropic: boolean): { status: number; body: JsonObject } {
  if (!anthropic) return { status: failure.status, body: { error: openaiError(failure) } };
  const status = failure.cause === "no_credit" ? 402 : failure.status === 503 ? 529 : failure.status;
  return { status, body: { type: "error", error: anthropicError(failure) } };
}

/** The event that ends a failed stream of messages, or of chat completions. */
export function failureEvent(failure: Failure, anthropic: boolean): string {
  return `${anthropic ? "event: error\n" : ""}data: ${stringifyJson(wordFailure(failure, anthropic).body)}\n\n`;
}

/** Clients match on the vendors' own phrases for an overflow, and on their codes. */
export function openaiError({ status, cause, message, param, overflow }: Failure): JsonObject {
  const sizes = overflow
    ? `This model's maximum context length is ${overflow.window} tokens. However, your messages resulted in ${overflow.tokens} tokens.`
    : `Your input exceeds the context window of this model (its maximum context length): ${message}`;
  const type = status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
  return {
    message: cause === "context" ? sizes : message,
    type: cause === "no_credit" ? "insufficient_quota" : type,
    param: param ?? null,
    code: OPENAI_CODES[cause ?? status] ?? (status >= 500 ? "server_error" : null),
  };
}

function anthropicError({ status, cause, message, overflow }: Failure): JsonObject {
  const sizes = overflow ? `${overflow.tokens} tokens > ${overflow.window} maximum` : message;
  const type = ANTHROPIC_TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error");
  return {
    type: cause === "no_credit" ? "billing_error" : type,
    message: cause === "context" ? `prompt is too long: ${sizes}` : message,
  };
}
