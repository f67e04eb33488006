import { appendFile, mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { HaftError, retry } from "../base/index.js";
import { type Env, fileError } from "../system/node.js";

/** Takes one OTLP export request, as JSON text. */
export type Destination = (request: string) => Promise<void>;

const RETRIED_STATUSES = [429, 502, 503, 504];
const TIMEOUT_MS = 5000;

/** Appends a request a line, as the Collector's file exporter does. */
export async function fileDestination(path: string): Promise<Destination> {
  const append = async (text: string): Promise<void> => {
    try {
      await mkdir(dirname(path), { recursive: true });
      await appendFile(path, text, { mode: 0o600 });
    } catch (error) {
      throw fileError(error, "write", path);
    }
  };
  await append("");
  return (request) => append(`${request}\n`);
}

/** OTLP over HTTP, in JSON. A bare address gets the standard path. */
export function httpDestination(endpoint: string, env: Env): Destination {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username) {
    throw new HaftError("invalid_option", "the OTLP endpoint is not a plain http or https URL", {
      hint: "Give one such as http://localhost:4318, and put credentials in OTEL_EXPORTER_OTLP_HEADERS.",
    });
  }
  if (!url.pathname.endsWith("/v1/traces")) url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/traces`;
  const given = readPairs(env.OTEL_EXPORTER_OTLP_TRACES_HEADERS || env.OTEL_EXPORTER_OTLP_HEADERS);
  const headers = { ...given, "content-type": "application/json" };

  const post = async (body: string): Promise<void> => {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" }).catch(() => {});
    await response?.body?.cancel();
    if (response?.ok) return;
    const mayPass = response ? RETRIED_STATUSES.includes(response.status) : !signal.aborted;
    const problem = response ? `answered ${response.status}` : "did not answer";
    throw Object.assign(new Error(`${url.origin} ${problem}`), { mayPass });
  };
  const shouldRetry = (error: unknown): boolean => (error as { mayPass?: boolean }).mayPass === true;
  return (body) => retry(() => post(body), { retries: 2, firstDelayMs: 200, shouldRetry });
}

/** `key=value,key=value`, percent-encoded, as OpenTelemetry's variables have them. */
export function readPairs(text = ""): Record<string, string> {
  const pairs = text.split(",").map((pair) => pair.trim().replaceAll("+", "%2B").replaceAll("&", "%26"));
  return Object.fromEntries(
    [...new URLSearchParams(pairs.join("&"))].map(([key, value]) => [key.trim(), value.trim()]),
  );
}
