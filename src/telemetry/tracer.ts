import { errorMessage, isHaftError, stringifyJson } from "../base/index.js";
import { maskCredentials } from "../traces/index.js";

export type Attributes = Record<string, string | number | boolean | string[] | undefined>;

/** The part of OpenTelemetry's `Span` that is used. */
export interface Span {
  setAttributes(attributes: Attributes): unknown;
  setStatus(status: { code: number; message?: string }): unknown;
  end(): void;
}

export interface SpanOptions {
  kind?: number;
  attributes?: Attributes;
}

/** The part of OpenTelemetry's `Tracer` that is used, so `trace.getTracer("haft")` is one. */
export interface Tracer {
  startSpan(name: string, options?: SpanOptions): Span;
  startActiveSpan<Run extends (span: Span) => unknown>(name: string, options: SpanOptions, run: Run): ReturnType<Run>;
}

export interface Telemetry {
  tracer: Tracer;
  /** Also record prompts, replies, arguments and results. Credentials of known kinds are masked. */
  content?: boolean;
  /** Runs `run` with its spans under the one that a W3C `traceparent` header names. */
  continueTrace?<Result>(traceparent: string | undefined, run: () => Result): Result;
}

/** The API's numbers, each one less than OTLP's. */
export const SPAN_KIND = { internal: 0, server: 1, client: 2 } as const;
const STATUS_ERROR = 2;

/** Runs `run` in a span, which is the parent of those that start inside it. */
export function inSpan<Result>(
  telemetry: Telemetry,
  name: string,
  options: SpanOptions,
  run: (span: Span) => Result | Promise<Result>,
): Promise<Result> {
  return telemetry.tracer.startActiveSpan(name, options, async (span: Span) => {
    try {
      return await run(span);
    } catch (error) {
      recordError(span, telemetry, error);
      throw error;
    } finally {
      span.end();
    }
  });
}

export function recordError(span: Span, telemetry: Telemetry, error: unknown): void {
  const type = isHaftError(error) ? error.code : error instanceof Error ? error.name : "_OTHER";
  recordFailure(span, telemetry, type, errorMessage(error));
}

/** An error's message may quote a prompt or an argument, so it counts as content. */
export function recordFailure(span: Span, { content }: Telemetry, type: string, message: string): void {
  span.setAttributes({ "error.type": type });
  span.setStatus({ code: STATUS_ERROR, ...(content && { message: maskCredentials(message) }) });
}

/** A value as an attribute: JSON text, or nothing unless content was asked for. */
export function contentAttribute({ content }: Telemetry, value: () => unknown): string | undefined {
  if (!content) return undefined;
  try {
    return stringifyJson(maskCredentials(value()));
  } catch {
    // A tool may return a cycle, and watching a run must not break it.
    return '"[not JSON]"';
  }
}
