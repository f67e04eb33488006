import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import type { Attributes, Span, SpanOptions, Telemetry, Tracer } from "./tracer.js";

interface Place {
  traceId: string;
  spanId: string;
}

const TRACEPARENT = /^00-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-[\da-f]{2}$/;

/**
 * A tracer that hands over each finished span in OTLP's JSON form. It stands in for OpenTelemetry's SDK and
 * exporters, which a program that only writes spans need not install.
 */
export function otlpTracer(onEnd: (span: object) => void): Required<Pick<Telemetry, "tracer" | "continueTrace">> {
  const active = new AsyncLocalStorage<Place | undefined>();

  function startSpan(name: string, { kind = 0, attributes: given }: SpanOptions = {}): Span & { place: Place } {
    const parent = active.getStore();
    const place = { traceId: parent?.traceId ?? randomHex(16), spanId: randomHex(8) };
    const startTimeUnixNano = now();
    const attributes = { ...given };
    let status = {};
    return {
      place,
      setAttributes: (more) => Object.assign(attributes, more),
      setStatus(next) {
        status = next;
      },
      end() {
        const times = { startTimeUnixNano, endTimeUnixNano: now() };
        const identity = { ...place, parentSpanId: parent?.spanId, name, kind: kind + 1 };
        onEnd({ ...identity, ...times, attributes: keyValues(attributes), status });
      },
    };
  }

  const tracer: Tracer = {
    startSpan,
    startActiveSpan(name, options, run) {
      const span = startSpan(name, options);
      return active.run(span.place, run as (span: Span) => ReturnType<typeof run>, span);
    },
  };
  return {
    tracer,
    continueTrace(traceparent, run) {
      const [, traceId, spanId] = TRACEPARENT.exec(traceparent ?? "") ?? [];
      return active.run(traceId && spanId ? { traceId, spanId } : undefined, run);
    },
  };
}

export function keyValues(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : { key, value: anyValue(key, value) },
  );
}

function anyValue(key: string, value: NonNullable<Attributes[string]>): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map((item) => anyValue(key, item)) } };
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  const isInteger = Number.isSafeInteger(value) && key !== "gen_ai.request.temperature";
  return isInteger ? { intValue: String(value) } : { doubleValue: value };
}

function randomHex(bytes: number): string {
  return randomBytes(bytes).toString("hex");
}

let clockOffsetMs = performance.timeOrigin;

/** Nanoseconds since 1970. The steady clock orders spans, and is set again when it strays, as it does in sleep. */
function now(): string {
  const steady = performance.now();
  if (Math.abs(Date.now() - (clockOffsetMs + steady)) > 1000) clockOffsetMs = Date.now() - steady;
  return `${Math.round((clockOffsetMs + steady) * 1000)}000`;
}
