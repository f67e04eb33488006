import { truncate } from "../base/index.js";
import type { Log } from "../system/node.js";
import { maskCredentials } from "../traces/index.js";
import type { Exchange } from "./exchange.js";

const LONGEST_PATH = 200;
const LONGEST_CONTENT = 16_384;

/** One line a request. Bodies, queries and the details of errors can hold a user's text, so they need `content`. */
export function logRequest(log: Log, exchange: Exchange, status: number, ms: number, content: boolean): void {
  const { id, method, path, body, failure } = exchange;
  const fields: Record<string, unknown> = {
    request_id: id,
    method,
    path: truncate(path, LONGEST_PATH),
    status,
    duration_ms: Math.round(ms * 100) / 100,
    request_bytes: body?.length,
    response_bytes: exchange.headers["content-length"],
    error: failure?.error,
    stack: failure?.stack && maskCredentials(failure.stack),
  };
  if (content) Object.assign(fields, { request_body: shown(body), response_body: shown(exchange.answer) });
  log(status >= 500 ? "error" : status >= 400 ? "warn" : "info", "request", fields);
}

function shown(body: string | Uint8Array | undefined): string | undefined {
  if (body === undefined) return undefined;
  // Masking comes before the last cut, which could leave half of a key that no pattern knows.
  const start = body.slice(0, 2 * LONGEST_CONTENT);
  return truncate(maskCredentials(typeof start === "string" ? start : Buffer.from(start).toString()), LONGEST_CONTENT);
}
