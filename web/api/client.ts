import { tryParseJson } from "../../src/base/index.js";
import { askForKey, currentKey } from "./key.js";

export interface Call {
  /** Under `api/v1/`. */
  path: string;
  body?: object;
  /** The default is POST with a body and GET without. */
  method?: "DELETE";
  signal?: AbortSignal;
}

interface ErrorBody {
  detail?: string | { loc: (string | number)[]; msg: string }[];
  hint?: string;
  line?: number;
}

/** A refusal by the server, or with status 0 no answer at all. */
export class ApiError extends Error {
  readonly status: number;
  readonly hint: string | undefined;
  readonly line: number | undefined;

  constructor(status: number, { detail = `The server answered with status ${status}`, hint, line }: ErrorBody) {
    super(typeof detail === "string" ? detail : detail.map(({ loc, msg }) => `${loc.at(-1)}: ${msg}`).join("; "));
    this.status = status;
    this.hint = hint;
    this.line = line;
  }
}

/** Relative to the page, so that it works behind a proxy that adds a prefix. */
export function urlOf(path: string): URL {
  return new URL(`api/v1/${path}`, location.href);
}

export async function request<Result>(call: Call): Promise<Result> {
  return readResult(await (await send(call)).text());
}

/** Keeps every digit of a large integer, unless the result nests past the limit of Haft's reader. */
export function readResult<Result>(text: string): Result {
  return (tryParseJson(text) ?? JSON.parse(text)) as Result;
}

/** A successful response. If the server wants a key, the user is asked and the request is sent again. */
export async function send(call: Call): Promise<Response> {
  const { path, body, method = body ? "POST" : "GET", signal } = call;
  const key = currentKey();
  const headers = {
    ...(body && { "content-type": "application/json" }),
    ...(key && { authorization: `Bearer ${key}` }),
  };
  const response = await fetch(urlOf(path), { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw unreachable();
  });
  if (response.ok) return response;
  if (response.status !== 401) throw new ApiError(response.status, await response.json().catch(() => ({})));
  if (key !== currentKey() || (await askForKey())) return send(call);
  throw new ApiError(401, { detail: "This server needs an API key", hint: "Try again to enter it." });
}

export function unreachable(): ApiError {
  return new ApiError(0, { detail: "The server does not answer", hint: "Check that `haft serve` is still running." });
}
