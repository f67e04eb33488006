import { type ModelProxy, proxyRefusal } from "../proxy/index.js";
import { answerOnNode } from "../proxy/node.js";
import type { Telemetry } from "../telemetry/index.js";
import type { Failure } from "./api-error.js";
import type { Exchange } from "./exchange.js";
import { inRequestSpan } from "./request-span.js";

const KNOWN_PATH = /^\/v1\/(chat\/completions|responses|messages|messages\/count_tokens|models)$/;

export function isProxied({ path }: Exchange): boolean {
  return path.startsWith("/v1/");
}

/** What metrics count a proxied request under. */
export function proxyRoute({ path }: Exchange): string {
  return KNOWN_PATH.test(path) ? path : "/v1/*";
}

/** The proxy reads its own bodies, and has its own limits on them and on requests at the model. */
export function answerProxy(proxy: ModelProxy, exchange: Exchange, telemetry: Telemetry | undefined): Promise<void> {
  const { request, response, headers } = exchange;
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  const answer = (): Promise<void> => answerOnNode(proxy, request, response);
  return exchange.method === "POST" ? inRequestSpan(telemetry, exchange, answer) : answer();
}

/** Answers in the error shape of the vendor whose API the client speaks. */
export async function failAsVendor(exchange: Exchange, failure: Failure): Promise<void> {
  // The request's own Host may be what was refused, so it is not made into a URL.
  const version = exchange.request.headers["anthropic-version"];
  const request = new Request(`http://localhost${exchange.path}`, {
    headers: version === undefined ? {} : { "anthropic-version": String(version) },
  });
  const refusal = proxyRefusal(request, { status: failure.status, message: String(failure.detail) });
  exchange.fail({ ...failure, status: refusal.status }, await refusal.text());
}
