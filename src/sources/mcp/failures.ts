import { existsSync } from "node:fs";
import {
  InsufficientScopeError,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  type Transport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import {
  asObject,
  asObjects,
  type ErrorCode,
  errorMessage,
  HaftError,
  isHaftError,
  maskSecrets,
  truncate,
  tryParseJson,
} from "../../base/index.js";
import { systemErrorCode } from "../../system/node.js";
import type { McpServer } from "./config.js";
import { NO_ANSWER, UNREADABLE } from "./connection.js";
import { StdioTransport } from "./stdio-transport.js";

const SHORTEST_SECRET = 8;

export function httpStatus(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status;
  if (error instanceof SseError) return error.code;
  if (error instanceof InsufficientScopeError) return 403;
  return error instanceof UnauthorizedError ? 401 : undefined;
}

/** Why a server failed, on one line and without its secrets. `details.rpc_code` is set if it answered with an error. */
export function serverFailure(cause: unknown, server: McpServer, transport: Transport): HaftError {
  if (isHaftError(cause)) return cause;
  const status = httpStatus(cause);
  const said = errorInBody(cause);
  // Its 400 must not be taken for a forgotten session, which would have the request sent again.
  if (said?.code === ProtocolErrorCode.InvalidParams && status === 400 && !/session/i.test(said.message)) {
    return serverFailure(said, server, transport);
  }
  const fail = (code: ErrorCode, problem: string, hint: string, details = {}): HaftError => {
    const message = `MCP server "${server.name}" ${truncate(withoutSecrets(problem, server), 400)}`;
    return new HaftError(code, message, { hint, details: { server: server.name, status, ...details } });
  };
  if (cause instanceof ProtocolError && cause.code === NO_ANSWER) {
    return fail("endpoint_failed", cause.message, "See its log.");
  }
  if (cause instanceof ProtocolError) {
    const problem = `answered with error ${cause.code}: ${cause.message}`;
    return fail("endpoint_refused", problem, "See the server's documentation.", {
      rpc_code: cause.code,
      rpc_data: cause.data,
    });
  }
  if (cause instanceof SdkError && cause.code === SdkErrorCode.RequestTimeout) {
    return fail("endpoint_timeout", "did not answer in time", "Check that it runs and speaks MCP.");
  }
  if (cause instanceof InsufficientScopeError && cause.requiredScope) {
    const problem = `refused access (HTTP 403), for want of the scope "${cause.requiredScope}"`;
    return fail("endpoint_unauthorized", problem, "Log in again, and add that to `haft mcp login --scope`.");
  }
  if (status === 401 || status === 403) {
    const hint = 'Log in to it with `haft mcp login`, or give it a token under "headers".';
    return fail("endpoint_unauthorized", `refused access (HTTP ${status})`, hint);
  }
  if (cause instanceof SdkError && cause.code === SdkErrorCode.InvalidResult) {
    return fail("endpoint_failed", `broke the protocol: ${firstIssue(cause.message)}`, "Report that to its authors.");
  }
  if (cause instanceof SyntaxError || (cause instanceof Error && cause.name === "ZodError")) {
    return fail("endpoint_failed", UNREADABLE, "Check that it speaks MCP.");
  }
  if ("url" in server) {
    const reason = status
      ? `HTTP ${status}${said ? `: ${said.message}` : ""}`
      : errorMessage((cause instanceof Error && cause.cause) || cause);
    // A path or a query may hold a key.
    const problem = `failed at ${new URL(server.url).origin} (${reason})`;
    const hint = status === 429 ? "Try again later." : "Check its url, and that it is running.";
    return fail(status ? "endpoint_failed" : "endpoint_unreachable", problem, hint);
  }
  if (transport instanceof StdioTransport && transport.ending) {
    const problem = `${transport.ending}${lastWords(transport.stderr)}`;
    return fail("endpoint_failed", problem, "Run its command by itself to see why.");
  }
  if (systemErrorCode(cause) === "ENOENT") {
    const missing = server.cwd && !existsSync(server.cwd) ? server.cwd : server.command;
    return fail("endpoint_unreachable", `cannot start: ${missing} was not found`, "Install it or correct its entry.");
  }
  return fail("endpoint_failed", `failed: ${errorMessage(cause)}`, "Run its command by itself to see why.");
}

/** Whether a server on HTTP is out of reach, or no longer knows the session: 404 by the rules, and often 400. */
export function endsSession({ code, details: { status } }: HaftError, { sessionId }: Transport): boolean {
  return code === "endpoint_unreachable" || (sessionId !== undefined && (status === 404 || status === 400));
}

/** The JSON-RPC error that came with an HTTP one. Any other body may be a page, or repeat a token. */
function errorInBody(cause: unknown): ProtocolError | undefined {
  if (!(cause instanceof SdkHttpError)) return undefined;
  const { code, message, data } = asObject(asObject(tryParseJson(String(cause.data.text))).error);
  return typeof code === "number" && typeof message === "string" ? new ProtocolError(code, message, data) : undefined;
}

/** The SDK's message is a dump of every schema that the result failed. */
function firstIssue(dump: string): string {
  const [issue] = asObjects(tryParseJson(dump.slice(dump.indexOf("["))));
  return issue ? `${[issue.path].flat().join(".") || "result"}: ${issue.message}` : dump;
}

/** The line of a crash that names the error, else the last line. */
function lastWords(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => line.trim() !== "");
  const line = lines.findLast((one) => /^\S*(error|exception)\b/i.test(one)) ?? lines.at(-1);
  return line === undefined ? "" : `: ${line.trim()}`;
}

function withoutSecrets(text: string, server: McpServer): string {
  const values = Object.values(("url" in server ? server.headers : server.env) ?? {});
  const secrets = values.flatMap((value) => value?.split(" ") ?? []).filter((word) => word.length >= SHORTEST_SECRET);
  return maskSecrets(text, secrets, "***");
}
