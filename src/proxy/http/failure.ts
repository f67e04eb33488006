import { describeError, type ErrorCode, HaftError, isHaftError } from "../../base/index.js";
import { failureReason } from "../../models/index.js";

/** A failure as clients tell them apart. Each API words it in its own way. */
export interface Failure {
  status: number;
  /** What a client can act on, where the status does not say. */
  cause?: "context" | "no_credit" | "not_recorded";
  message: string;
  param?: string;
  /** The prompt's size and the window, for a `context` failure where they are known. */
  overflow?: { tokens: number; window: number };
  retryAfterMs?: number;
  /** The same request would fail again, whatever the status suggests. */
  final?: boolean;
}

/** An error that is answered with exactly this failure. */
export function refusal(failure: Failure, hint: string): HaftError {
  return new HaftError("invalid_input", failure.message, { hint, details: { failure } });
}

const CLIENTS_FAULT: readonly ErrorCode[] = [
  "invalid_input",
  "invalid_tools",
  "invalid_option",
  "duplicate_tool",
  "unknown_id",
  "tool_changed",
];
const OVERLOADED = [503, 529];

export function failureOf(error: unknown): Failure {
  if (!isHaftError(error)) return { status: 500, message: "Haft failed on this request. The server's log says why." };
  const message = describeError(error);
  const { failure, status, tokens, window, limit, retry_after_ms: wait } = error.details;
  if (failure) return { ...(failure as Failure), message };
  if (failureReason(error) === "no_credit") return { status: 429, cause: "no_credit", message, final: true };
  const retryAfterMs = typeof wait === "number" ? wait : undefined;
  switch (error.code) {
    case "context_exceeded": {
      const overflow = typeof tokens === "number" && typeof window === "number" ? { tokens, window } : undefined;
      return { status: 400, cause: "context", message, overflow };
    }
    case "endpoint_rate_limited":
      return { status: 429, message, retryAfterMs };
    case "endpoint_refused":
      return { status: status === 404 || status === 413 ? status : 400, message };
    // A 401 would send the client to check its own key, which is not the one at fault.
    case "endpoint_unauthorized":
      return { status: 502, message, final: true };
    case "endpoint_timeout":
      return { status: 504, message };
    case "endpoint_unreachable":
    case "endpoint_failed":
      return { status: OVERLOADED.includes(Number(status)) ? 503 : 502, message, retryAfterMs };
    case "limit_exceeded":
      return { status: limit === "replyBytes" ? 502 : 400, message, final: true };
    default:
      return { status: CLIENTS_FAULT.includes(error.code) ? 400 : 500, message, final: true };
  }
}

export function failureHeaders({ retryAfterMs: wait, final }: Failure): Record<string, string> {
  return {
    ...(wait !== undefined && { "retry-after": String(Math.ceil(wait / 1000)), "retry-after-ms": String(wait) }),
    ...(final && { "x-should-retry": "false" }),
  };
}
