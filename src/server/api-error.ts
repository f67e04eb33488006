import { describeError, type ErrorCode, isHaftError } from "../base/index.js";

export interface FieldProblem {
  type: string;
  /** The path to the field, from `body` or `query`. */
  loc: (string | number)[];
  msg: string;
  input: unknown;
  ctx?: Record<string, unknown>;
}

/** A failure as plain data, so that it can cross between threads. */
export interface Failure {
  error: string;
  /** Text, but for a `validation_error`. */
  detail: string | FieldProblem[];
  status: number;
  /** Where tools that were sent as text could not be read. */
  line?: number;
  /** For the log alone. */
  stack?: string;
  headers?: Record<string, string>;
}

export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly failure: Failure;

  constructor(status: number, error: string, detail: Failure["detail"], more: Partial<Failure> = {}) {
    super(typeof detail === "string" ? detail : error);
    this.failure = { error, detail, status, ...more };
  }
}

export function badRequest(detail: string): ApiError {
  return new ApiError(400, "bad_request", detail);
}

export function tooMany(error: string, detail: string, retryAfterSeconds = 1): ApiError {
  return new ApiError(429, error, detail, { headers: { "retry-after": String(retryAfterSeconds) } });
}

/** The status for a code of the library, and the API's name for it if that differs. Any other is a bad request. */
const STATUSES: Partial<Record<ErrorCode, [status: number, error?: string]>> = {
  unknown_format: [404],
  unknown_protocol: [404],
  limit_exceeded: [413, "payload_too_large"],
  invalid_tools: [422, "loader_error"],
  duplicate_tool: [422, "loader_error"],
  context_exceeded: [400],
  endpoint_unreachable: [502],
  endpoint_unauthorized: [502],
  endpoint_rate_limited: [502],
  endpoint_refused: [502],
  endpoint_failed: [502],
  endpoint_timeout: [504],
  queue_unavailable: [503],
  download_failed: [503],
  disk_full: [503],
  file_unwritable: [503],
  invalid_model: [503],
  missing_dependency: [503],
  offline: [503],
};

export function failureFor(code: ErrorCode, detail: string): Failure {
  const [status, error = code] = STATUSES[code] ?? [400, "bad_request"];
  return { error, detail, status };
}

export function toFailure(error: unknown): Failure {
  if (error instanceof ApiError) return error.failure;
  if (isHaftError(error)) return failureFor(error.code, describeError(error));
  const stack = (error instanceof Error && error.stack) || String(error);
  return { error: "internal_error", detail: "The server failed. Its log has the cause.", status: 500, stack };
}
