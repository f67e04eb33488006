import { inSpan, SPAN_KIND, type Telemetry } from "../telemetry/index.js";
import type { Exchange } from "./exchange.js";

/** Runs a request that asks a model under a span, which ties the model's spans to the log and to the caller's trace. */
export function inRequestSpan(
  telemetry: Telemetry | undefined,
  exchange: Exchange,
  run: () => Promise<void>,
): Promise<void> {
  if (!telemetry) return run();
  const { method, path, route, id, request, response } = exchange;
  const attributes = { "http.request.method": method, "http.route": route, "url.path": path, "haft.request_id": id };
  const traced = (): Promise<void> =>
    inSpan(telemetry, `${method} ${route}`, { kind: SPAN_KIND.server, attributes }, async (span) => {
      await run();
      span.setAttributes({ "http.response.status_code": response.statusCode });
    });
  return telemetry.continueTrace?.(request.headers.traceparent?.toString(), traced) ?? traced();
}
