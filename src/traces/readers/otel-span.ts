import {
  asObject,
  asObjects,
  asText,
  isObject,
  type Json,
  type JsonObject,
  numberFromText,
  setKey,
} from "../../base/index.js";

/** A span of any exporter, in one shape. */
export interface Span {
  id: string;
  parentId: string;
  traceId: string;
  name: string;
  /** Nanoseconds since 1970, which a double would round. */
  start: bigint | undefined;
  end: bigint | undefined;
  attributes: JsonObject;
  /** What went wrong, if the span failed. */
  error: string | undefined;
}

export function isSpan(record: JsonObject): boolean {
  if (["tool", "args", "arguments", "calls", "tool_calls", "messages", "choices"].some((key) => key in record))
    return false;
  return typeof record.attributes === "object" || "startTimeUnixNano" in record || "spanId" in record;
}

/** Reads OTLP's JSON, and what the JavaScript and Python SDKs print or hold in memory. */
export function readSpan(span: JsonObject): Span {
  const attributes = Array.isArray(span.attributes) ? fromKeyValues(span.attributes) : asObject(span.attributes);
  const context = asObject(span.context ?? span._spanContext);
  const status = asObject(span.status);
  const code = status.code ?? status.status_code ?? span.status_code ?? span.status;
  const failed = code === 2 || /^2$|error$/i.test(asText(code)) || Boolean(attributes["error.type"]);
  const message = asText(status.message ?? status.description) || asText(attributes["error.type"]) || "failed";
  return {
    id: asText(span.spanId ?? span.span_id ?? context.spanId ?? context.span_id ?? span.id),
    parentId: asText(
      span.parentSpanId ?? span.parent_span_id ?? span.parent_id ?? asObject(span.parentSpanContext).spanId,
    ),
    traceId: asText(span.traceId ?? span.trace_id ?? context.traceId ?? context.trace_id),
    name: asText(span.name),
    start: nanoseconds(
      span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.startTime ?? span.start_time ?? span.timestamp,
    ),
    end: nanoseconds(span.endTimeUnixNano ?? span.end_time_unix_nano ?? span.endTime ?? span.end_time),
    attributes,
    error: failed ? message : undefined,
  };
}

function nanoseconds(time: Json | undefined): bigint | undefined {
  if (typeof time === "bigint") return time;
  if (typeof time === "number") return Number.isInteger(time) ? BigInt(time) : BigInt(Math.round(time * 1e9));
  if (Array.isArray(time)) return (nanoseconds(time[0]) ?? 0n) * 1_000_000_000n + (nanoseconds(time[1]) ?? 0n);
  if (typeof time !== "string") return undefined;
  if (/^\d+$/.test(time)) return BigInt(time);
  const milliseconds = Date.parse(time);
  const finer = /\.\d{3}(\d{1,6})/.exec(time)?.[1] ?? "";
  return Number.isNaN(milliseconds) ? undefined : BigInt(milliseconds) * 1_000_000n + BigInt(finer.padEnd(6, "0"));
}

function fromKeyValues(list: Json | undefined): JsonObject {
  const fields: JsonObject = {};
  for (const { key, value } of asObjects(list)) setKey(fields, asText(key), fromAnyValue(value));
  return fields;
}

function fromAnyValue(value: Json | undefined): Json {
  if (!isObject(value)) return value ?? null;
  const [kind = "", inner = null] = Object.entries(value)[0] ?? [];
  if (/^array/.test(kind)) return asObjects(asObject(inner).values).map(fromAnyValue);
  if (/^kvlist/.test(kind)) return fromKeyValues(asObject(inner).values);
  return /^(int|double)/.test(kind) && typeof inner === "string" ? numberFromText(inner) : inner;
}
