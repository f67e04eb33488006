export type ErrorCode =
  // The caller's options
  | "usage"
  | "invalid_option"
  | "unknown_format"
  | "unknown_protocol"
  | "unknown_id"
  // What was read
  | "file_not_found"
  | "file_unreadable"
  | "invalid_input"
  | "invalid_tools"
  | "invalid_trace"
  | "invalid_workflow"
  | "path_refused"
  | "duplicate_tool"
  | "untrusted_code"
  | "tool_changed"
  | "unsupported_version"
  | "limit_exceeded"
  | "context_exceeded"
  | "cannot_write_call"
  // A run
  | "step_failed"
  | "deadline_exceeded"
  | "cap_reached"
  | "cannot_resume"
  // This machine
  | "file_unwritable"
  | "disk_full"
  | "missing_dependency"
  | "offline"
  | "invalid_model"
  | "tool_failed"
  | "address_unavailable"
  // A server
  | "endpoint_unreachable"
  | "endpoint_unauthorized"
  | "endpoint_rate_limited"
  | "endpoint_refused"
  | "endpoint_failed"
  | "endpoint_timeout"
  | "queue_unavailable"
  | "download_failed";

export interface HaftErrorOptions {
  /** What to do next, as a sentence. */
  hint: string;
  /** The facts of the failure, for programs: a status, a line, the names available. */
  details?: Record<string, unknown>;
  cause?: unknown;
}

const marker = Symbol.for("haft.error");

/** A caller's mistake or an outside failure. A bad model reply is a result, never one of these. */
export class HaftError extends Error {
  override readonly name = "HaftError";
  readonly code: ErrorCode;
  readonly hint: string;
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, options: HaftErrorOptions) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.hint = options.hint;
    this.details = options.details ?? {};
    Object.defineProperty(this, marker, { value: true });
  }
}

/** Unlike `instanceof`, this also knows errors from another copy of the package. */
export function isHaftError(error: unknown): error is HaftError {
  return typeof error === "object" && error !== null && marker in error;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The cause and the next step, on one line. */
export function describeError(error: unknown): string {
  const message = errorMessage(error)
    .split("\n")
    .map((line) => line.trim())
    .join(" ");
  return isHaftError(error) ? `${message.replace(/\.$/, "")}. ${error.hint}` : message;
}
