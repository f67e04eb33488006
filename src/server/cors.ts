import type { Exchange } from "./exchange.js";

export function isPreflight({ method, request: { headers } }: Exchange): boolean {
  return method === "OPTIONS" && headers.origin !== undefined && "access-control-request-method" in headers;
}

/** Lets the page that sent a request read its answer, error or not. Call it only for an allowed origin. */
export function allowOrigin({ request, headers }: Exchange): void {
  if (request.headers.origin === undefined) return;
  headers["access-control-allow-origin"] = request.headers.origin;
  headers["access-control-expose-headers"] = "retry-after, x-request-id, x-haft-model, x-haft-status, x-haft-warning";
  headers.vary = "Origin";
}

export function answerPreflight(exchange: Exchange): void {
  const { headers, request } = exchange;
  const asked = request.headers["access-control-request-headers"];
  headers["access-control-allow-methods"] = "GET, POST, DELETE, OPTIONS";
  headers["access-control-max-age"] = 600;
  if (asked !== undefined) headers["access-control-allow-headers"] = asked;
  if (request.headers["access-control-request-private-network"])
    headers["access-control-allow-private-network"] = "true";
  exchange.send(200, "OK", "text/plain");
}
