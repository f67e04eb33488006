import { errorMessage, HaftError, mapValues } from "../../base/index.js";
import type { Fetch } from "../../models/index.js";
import { systemErrorCode } from "../../system/node.js";
import { allProcesses, type Process } from "../document/document.js";
import type { HttpSink } from "../document/io-specs.js";
import type { Environment } from "../environment.js";
import { fillPath, fillTemplate, type Lookup } from "../placeholders.js";
import { Results } from "../results.js";
import { writeValue } from "../values/json-text.js";
import { type Dict, isDict, itemsOf, type Value } from "../values/value.js";
import { sinkText } from "./write-files.js";

type FetchInit = Parameters<Fetch>[1];

/** Failures that come before any of the request has left. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|CONNECT_TIMEOUT|ERR_INVALID_|ERR_TLS|.*CERT)/;

/** Where the sink sends to. A host that only a model or a file chose must be in `allowed`. */
export function urlOf(
  sink: HttpSink,
  results: Lookup,
  { processes, inputs }: { processes: readonly Process[]; inputs: Dict },
  allowed: readonly string[] = [],
): URL {
  const text = fillPath(sink.url, results, "the sink's url");
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url)
    throw new HaftError("invalid_input", "the sink's url is not an http or https address", {
      hint: "Write it in full.",
    });
  if (allowed.includes(url.host) || allowed.includes(url.hostname)) return url;
  const given = new Results();
  given.sections.set("inputs", inputs);
  const names = (written: string): boolean =>
    (written.match(/https?:\/\/[^\s/?#"\\]+/gi) ?? []).some(
      (each) => URL.canParse(each) && new URL(each).host === url.host,
    );
  const isIn = (template: string): boolean => names(fillTemplate(template, given, () => {}));
  if (isIn(sink.url) || addressesIn(processes).some(isIn) || names(writeValue(inputs))) return url;
  throw new HaftError("path_refused", `neither the workflow nor its inputs name the host ${url.host}`, {
    hint: `To send to it all the same, pass --allow-host ${url.host}.`,
  });
}

/** The templates and text sources that hold only an address. One that is mentioned in prose is no place to send to. */
function addressesIn(processes: readonly Process[]): string[] {
  return allProcesses(processes)
    .flatMap((each) => {
      if (each.type === "template") return each.template;
      return each.type === "source" && each.source.type === "text" ? each.source.text : [];
    })
    .filter((text) => /^https?:\S+$/i.test(text));
}

export function headersOf(sink: HttpSink, environment: Environment): Record<string, string> {
  const secrets = mapValues(sink.headersFromEnv, (variable, header) => {
    const value = environment.secret(variable);
    if (value !== undefined) return value;
    throw new HaftError("invalid_option", `${variable}, which holds the header ${header}, is not set`, {
      hint: "Set it.",
    });
  });
  const all = { "content-type": sink.asJson ? "application/json" : "text/plain", ...sink.headers, ...secrets };
  return Object.fromEntries(Object.entries(all).map(([name, value]) => [name.toLowerCase(), value]));
}

export function bodyOf(sink: HttpSink, value: Value): string {
  if (!sink.asJson) return sinkText(value);
  return writeValue(isDict(value) || itemsOf(value) ? value : new Map([[sink.field, value]]));
}

/** Sends once, and gives the status. An error's `details.undone` says that the server did not take the request. */
export async function send(
  sink: HttpSink,
  url: URL,
  request: Pick<FetchInit, "headers" | "body" | "signal">,
  fetch: Fetch,
): Promise<number> {
  // A webhook's secret is often its path.
  const subject = `the ${sink.method} to ${url.origin}`;
  const late = AbortSignal.timeout(sink.timeout * 1000);
  const login = url.username && `Basic ${btoa(unescape(`${url.username}:${url.password}`))}`;
  const { status, body } = await fetch(url.origin + url.pathname + url.search, {
    method: sink.method as FetchInit["method"],
    // On a kept connection that breaks, a request is sent again. A write must not be.
    headers: { ...(login && { authorization: login }), ...request.headers, connection: "close" },
    body: request.body,
    redirect: "manual",
    signal: AbortSignal.any([request.signal, late]),
  }).catch((cause: unknown) => {
    request.signal.throwIfAborted();
    const code = systemErrorCode(cause) ?? systemErrorCode((cause as Error).cause) ?? "";
    const reason = late.aborted ? `had no answer within ${sink.timeout} s` : `failed: ${errorMessage(cause) || code}`;
    const details = { undone: NEVER_SENT.test(code) };
    throw new HaftError("endpoint_unreachable", `${subject} ${reason}`, { hint: "Check the server.", details, cause });
  });
  await body?.getReader().cancel();
  // 303 is how a server says that it took the request. Another redirect would carry the headers elsewhere.
  if (status < 300 || status === 302 || status === 303) return status;
  throw new HaftError("endpoint_refused", `${subject} was answered with status ${status}`, {
    hint: status < 400 ? "Give the sink the address that it redirects to." : "Check the sink's url and headers.",
    // A proxy that gives up on the server behind it cannot say what that one did.
    details: { status, undone: status !== 502 && status !== 504 },
  });
}
