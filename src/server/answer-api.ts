import { stringifyJson } from "../base/index.js";
import type { Exchange } from "./exchange.js";
import { invalid, readFields } from "./fields.js";
import type { Intake } from "./intake.js";
import { inRequestSpan } from "./request-span.js";
import type { Route, ServedRoute } from "./route.js";
import type { Services } from "./services.js";
import type { Workshop } from "./workshop.js";

export interface ApiParts {
  services: Services;
  intake: Intake;
  workshop: Workshop;
}

const JSON_TYPE = /^application\/(?:[\w.-]+\+)?json\s*(?:;|$)/i;

/** Reads a request to a route, runs the route and sends its answer. */
export async function answerApi(parts: ApiParts, exchange: Exchange, route: Route, parameter: string): Promise<void> {
  let fields: unknown = {};
  if (route.method === "POST") {
    const body = await parts.intake.readBody(exchange);
    // A page of another site can send any other type without asking first.
    if (!JSON_TYPE.test(exchange.request.headers["content-type"] ?? "")) {
      const msg = "The body must be JSON, sent with Content-Type: application/json.";
      throw invalid({ type: "model_attributes_type", loc: ["body"], msg, input: null });
    }
    const outcome = await parts.workshop.run(route, body, exchange);
    if ("failure" in outcome) return exchange.fail(outcome.failure);
    if ("json" in outcome) return exchange.send(200, outcome.json);
    fields = outcome.fields;
  } else if (route.fields) {
    fields = readFields(route.fields, Object.fromEntries(new URLSearchParams(exchange.query)), "query");
  }

  const { serve, status = 200, asksModel } = route as ServedRoute;
  const respond = async (): Promise<void> => {
    const result = await serve(fields as never, {
      services: parts.services,
      parameter,
      signal: () => exchange.signal(),
    });
    if (Symbol.asyncIterator in Object(result)) await exchange.sendEvents(result as AsyncIterable<unknown>);
    else exchange.send(status, stringifyJson(result));
  };
  return asksModel ? parts.intake.asCall(() => inRequestSpan(parts.services.telemetry, exchange, respond)) : respond();
}
