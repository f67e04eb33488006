import { type Env, packageVersion } from "../system/node.js";
import { fileDestination, httpDestination, readPairs } from "./destinations.js";
import { keyValues, otlpTracer } from "./otlp-tracer.js";
import { SpanQueue } from "./span-queue.js";
import type { Telemetry } from "./tracer.js";

export interface TelemetryOptions {
  /** Spans are appended to it as OTLP JSON Lines, which `haft eval` reads. */
  file?: string;
  /** A collector that takes OTLP over HTTP, such as http://localhost:4318. */
  endpoint?: string;
  content?: boolean;
  /** For `OTEL_SERVICE_NAME`, `OTEL_RESOURCE_ATTRIBUTES` and `OTEL_EXPORTER_OTLP_HEADERS`. */
  env?: Env;
  /** Told when spans are lost. A collector that is down never fails a run. */
  onWarning?(message: string): void;
}

export interface OpenTelemetry extends Telemetry {
  /** Sends the spans that have ended. Await it before the process exits. */
  flush(): Promise<void>;
}

/** Telemetry that exports by itself, with no OpenTelemetry package. */
export async function openTelemetry(options: TelemetryOptions): Promise<OpenTelemetry> {
  const { file, endpoint, content, env = process.env, onWarning } = options;
  const destinations = [
    ...(endpoint === undefined ? [] : [httpDestination(endpoint, env)]),
    ...(file === undefined ? [] : [await fileDestination(file)]),
  ];
  const envelope = envelopeFor(env);
  const queues = destinations.map((send) => new SpanQueue((spans) => send(envelope(spans)), onWarning));
  const tracing = otlpTracer((span) => {
    const text = JSON.stringify(span);
    for (const queue of queues) queue.add(text);
  });
  return { ...tracing, content, flush: async () => void (await Promise.all(queues.map((queue) => queue.flush()))) };
}

function envelopeFor(env: Env): (spans: readonly string[]) => string {
  const given = readPairs(env.OTEL_RESOURCE_ATTRIBUTES);
  const service = env.OTEL_SERVICE_NAME || given["service.name"] || "haft";
  const resource = JSON.stringify({ attributes: keyValues({ ...given, "service.name": service }) });
  const scope = JSON.stringify({ name: "haft", version: packageVersion() });
  return (spans) =>
    `{"resourceSpans":[{"resource":${resource},"scopeSpans":[{"scope":${scope},"spans":[${spans.join(",")}]}]}]}`;
}
