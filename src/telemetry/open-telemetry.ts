import { errorMessage, plural } from "../base/index.js";
import { type Env, packageVersion } from "../system/node.js";
import { fileDestination, httpDestination, readPairs } from "./destinations.js";
import { keyValues, otlpTracer } from "./otlp-tracer.js";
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

const BATCH_MS = 1000;
/** In characters. Collectors refuse a request of more than a few megabytes. */
const BATCH_SIZE = 1_000_000;
const MOST_WAITING = 32 * BATCH_SIZE;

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

/** Sends batches one at a time, and drops spans rather than grow while its destination is slow. */
class SpanQueue {
  readonly #send: (spans: readonly string[]) => Promise<void>;
  readonly #warn: TelemetryOptions["onWarning"];
  #batch: string[] = [];
  #batchSize = 0;
  #waitingSize = 0;
  #timer: NodeJS.Timeout | undefined;
  #sent = Promise.resolve();

  constructor(send: (spans: readonly string[]) => Promise<void>, warn: TelemetryOptions["onWarning"]) {
    this.#send = send;
    this.#warn = warn;
  }

  add(span: string): void {
    this.#batch.push(span);
    this.#batchSize += span.length;
    if (this.#batchSize >= BATCH_SIZE) void this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS).unref();
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    const [spans, size] = [this.#batch, this.#batchSize];
    [this.#timer, this.#batch, this.#batchSize] = [undefined, [], 0];
    const lose = (reason: unknown): void =>
      this.#warn?.(`lost ${plural(spans.length, "span")}: ${errorMessage(reason)}`);
    if (spans.length === 0) return this.#sent;
    if (this.#waitingSize > MOST_WAITING) {
      lose("the destination is not keeping up");
      return this.#sent;
    }
    this.#waitingSize += size;
    this.#sent = this.#sent.then(async () => {
      await this.#send(spans).catch(lose);
      this.#waitingSize -= size;
    });
    return this.#sent;
  }
}
