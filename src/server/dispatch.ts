import type { ModelProxy } from "../proxy/index.js";
import type { AccessRules, Refusal } from "../system/node.js";
import { type ApiParts, answerApi } from "./answer-api.js";
import { answerProxy, failAsVendor, isProxied, proxyRoute } from "./answer-proxy.js";
import { ApiError, toFailure } from "./api-error.js";
import { allowOrigin, answerPreflight, isPreflight } from "./cors.js";
import type { Exchange } from "./exchange.js";
import { pages } from "./pages.js";
import { API } from "./route.js";
import { findRoute, methodNotAllowed } from "./router.js";
import { answerWith } from "./web-handler.js";

export interface ServerParts extends ApiParts {
  access: AccessRules;
  proxy: ModelProxy;
  metricsText(): Promise<string>;
}

const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

/** Checks who is asking, and sends each request to its part of the server. */
export function dispatcher(parts: ServerParts): (exchange: Exchange) => Promise<void> {
  const site = pages(parts.services);
  const requireKey = ({ request }: Exchange): void => refuse(parts.access.checkKey(request.headers));

  function dispatch(exchange: Exchange): Promise<void> | void {
    const { method, path, request } = exchange;
    if (isProxied(exchange)) exchange.route = proxyRoute(exchange);
    const refusal = parts.access.checkSource(request.headers);
    if (refusal?.status === 403 && isPreflight(exchange)) return exchange.send(400, refusal.message, "text/plain");
    refuse(refusal);
    allowOrigin(exchange);
    if (isPreflight(exchange)) return answerPreflight(exchange);

    if (isProxied(exchange)) {
      requireKey(exchange);
      return answerProxy(parts.proxy, exchange, parts.services.telemetry);
    }
    if (path.length > 1 && path.endsWith("/")) return redirect(exchange);
    if (path.startsWith(API)) {
      const { route, pattern, parameter } = findRoute(method, path);
      exchange.route = pattern;
      if (!("open" in route)) requireKey(exchange);
      return answerApi(parts, exchange, route, parameter);
    }
    if (path !== "/metrics") return answerWith(site.fetch, exchange);
    exchange.route = path;
    if (method !== "GET") throw methodNotAllowed(["GET"]);
    requireKey(exchange);
    return parts.metricsText().then((text) => exchange.send(200, text, METRICS_TYPE));
  }

  return async (exchange) => {
    try {
      await dispatch(exchange);
    } catch (error) {
      if (exchange.response.closed) return;
      if (isProxied(exchange)) await failAsVendor(exchange, toFailure(error));
      else exchange.fail(toFailure(error));
    }
  };
}

function refuse(refusal: Refusal | undefined): void {
  if (refusal) throw new ApiError(refusal.status, refusal.code, refusal.message, { headers: refusal.headers });
}

function redirect(exchange: Exchange): void {
  // With two leading slashes it would name another host.
  const path = exchange.path.split(/[/\\]/).filter(Boolean).join("/");
  exchange.headers.location = `/${path}${exchange.query}`;
  exchange.send(307, "", "text/plain");
}
