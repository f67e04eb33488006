import { asObjects, asText, type Json, type JsonObject, tryParseJson } from "../../base/index.js";
import type { CallLog } from "../call-log.js";
import { type TraceReader, toolName, traceError } from "../reader.js";
import { toArguments } from "../trace.js";
import { isSpan, readSpan, type Span } from "./otel-span.js";

const NESTING = [
  "resourceSpans",
  "resource_spans",
  "batches",
  "scopeSpans",
  "scope_spans",
  "instrumentationLibrarySpans",
  "spans",
];

/** How each convention marks the span of a tool's run, and the attributes that hold the call. */
const CONVENTIONS = [
  {
    marks: { "gen_ai.operation.name": "execute_tool", "mcp.method.name": "tools/call" },
    name: "gen_ai.tool.name",
    id: "gen_ai.tool.call.id",
    args: "gen_ai.tool.call.arguments",
    result: "gen_ai.tool.call.result",
  },
  {
    marks: { "openinference.span.kind": "TOOL" },
    name: "tool.name",
    id: "tool.id",
    args: "input.value",
    result: "output.value",
  },
  {
    marks: { "ai.operationId": "ai.toolCall" },
    name: "ai.toolCall.name",
    id: "ai.toolCall.id",
    args: "ai.toolCall.args",
    result: "ai.toolCall.result",
  },
];

/** The name of a call in a model's reply, as OpenInference and OpenLLMetry flatten it into attributes. */
const FLATTENED_CALL =
  /^(llm\.output_messages\.\d+\.message\.tool_calls\.\d+\.tool_call|gen_ai\.completion\.\d+\.tool_calls\.\d+)(\.function)?\.name$/;

interface SpanCall {
  id: string;
  tool: string;
  args: Json | undefined;
  result?: Json | undefined;
}

/** OpenTelemetry spans, in the GenAI, OpenInference and AI SDK conventions. */
export const otel: TraceReader<"otel"> = {
  id: "otel",
  open({ log, visit }) {
    const spans: Span[] = [];
    return {
      read(record) {
        const inner = NESTING.find((key) => Array.isArray(record[key]));
        if (inner) visit(record[inner]);
        else if (isSpan(record)) spans.push(readSpan(record));
        else return isEmptyGroup(record);
        return true;
      },
      // Spans are exported as they end, so none can be placed until all are read.
      end: () =>
        readSpans(
          spans.sort((a, b) => Number((a.start ?? 0n) - (b.start ?? 0n))),
          log,
        ),
    };
  },
};

/** OTLP leaves out a list with nothing in it. */
function isEmptyGroup(record: JsonObject): boolean {
  const keys = Object.keys(record);
  return keys.length > 0 && keys.every((key) => /^(scope|resource|schema_?url)$/i.test(key));
}

function readSpans(spans: readonly Span[], log: CallLog): void {
  const runs = toolRuns(spans);
  // A call's id is unique only within its run, and a file may hold many runs.
  const requested = new Map<string, SpanCall & { by: Span }>();
  for (const span of spans) {
    for (const call of requestedCalls(span.attributes))
      requested.set(`${span.traceId} ${call.id || requested.size}`, { ...call, by: span });
  }

  let previous: { asker: Span | undefined; end: bigint } | undefined;
  for (const [span, { id, tool, args, result }] of runs) {
    const request = requested.get(`${span.traceId} ${id}`);
    const { start, end, error } = span;
    // Without the model's span to tell, tools that ran at the same time were asked for together.
    const sameTurn = request ? request.by === previous?.asker : (start ?? 0n) < (previous?.end ?? 0n);
    if (!sameTurn) log.startTurn();
    previous = {
      asker: request?.by,
      end: sameTurn && previous && previous.end > (end ?? 0n) ? previous.end : (end ?? 0n),
    };

    // Recording arguments on a tool's span is optional.
    const call = log.addToTurn(id, tool, toArguments(args ?? request?.args, "input"));
    const duration = start === undefined || end === undefined ? undefined : Number(end - start) / 1e9;
    const parsed = typeof result === "string" ? (tryParseJson(result) ?? result) : result;
    log.settle(call, { result: parsed, failed: error !== undefined, error, duration });
    if (start !== undefined) call.timestamp = Number(start) / 1e9;
  }
  if (runs.size > 0) return;

  if (requested.size === 0 && spans.some(isUnknownToolSpan)) {
    throw traceError(
      "a span is about a tool, in a convention that is not known",
      'Set its "gen_ai.operation.name" to "execute_tool".',
    );
  }

  // Only the model is instrumented, so what it asked for is all that is known.
  let asker: Span | undefined;
  for (const { id, tool, args, by } of requested.values()) {
    if (by !== asker) log.startTurn();
    asker = by;
    log.addToTurn(id, tool, toArguments(args));
  }
}

function isUnknownToolSpan({ attributes }: Span): boolean {
  if (CONVENTIONS.some(({ marks }) => Object.keys(marks).some((key) => key in attributes))) return false;
  return Object.entries(attributes).some(
    ([key, value]) => /(^|\.)tool[._]name$/.test(key) || (key.endsWith("span.kind") && /^tool$/i.test(asText(value))),
  );
}

/** The call of each tool span. One inside a span of the same tool is the same call, seen by an MCP client or server. */
function toolRuns(spans: readonly Span[]): Map<Span, SpanCall> {
  const runs = new Map<Span, SpanCall>();
  const bySpanId = new Map<string, SpanCall>();
  for (const span of spans) {
    const call = callOf(span);
    if (!call) continue;
    runs.set(span, call);
    if (span.id !== "") bySpanId.set(span.id, call);
  }
  for (const [span, call] of [...runs].reverse()) {
    const outer = bySpanId.get(span.parentId);
    const sameCall = "mcp.method.name" in span.attributes || (call.id !== "" && call.id === outer?.id);
    if (outer?.tool !== call.tool || !sameCall) continue;
    outer.args ??= call.args;
    outer.result ??= call.result;
    runs.delete(span);
  }
  return runs;
}

function callOf({ name, attributes }: Span): SpanCall | undefined {
  const convention = CONVENTIONS.find(({ marks, name: nameKey }) => {
    const unmarked = nameKey in attributes && Object.keys(marks).every((key) => !(key in attributes));
    const isMarked = Object.entries(marks).some(([key, value]) => attributes[key] === value);
    return isMarked || (unmarked && /^(execute_tool |ai\.toolCall$)/.test(name));
  });
  if (!convention) return undefined;
  return {
    id: asText(attributes[convention.id]),
    tool: toolName(attributes[convention.name] ?? name.replace(/^(execute_tool|tools\/call) ?/, "")),
    args: attributes[convention.args],
    result: attributes[convention.result],
  };
}

/** The calls in the reply that a model's span records. */
function requestedCalls(attributes: JsonObject): SpanCall[] {
  const listAt = (key: string): JsonObject[] => asObjects(tryParseJson(asText(attributes[key])) ?? attributes[key]);
  const parts = listAt("gen_ai.output.messages").flatMap((message) => asObjects(message.parts));
  const flattened = Object.keys(attributes)
    .map((key) => FLATTENED_CALL.exec(key))
    .filter((match) => match !== null);
  return [
    ...parts.filter(({ type }) => type === "tool_call").map((part) => [part.id, part.name, part.arguments]),
    ...listAt("ai.response.toolCalls").map((call) => [call.toolCallId, call.toolName, call.input ?? call.args]),
    ...flattened.map(([, call, inner = ""]) =>
      [".id", `${inner}.name`, `${inner}.arguments`].map((field) => attributes[`${call}${field}`]),
    ),
  ].map(([id, name, args]) => ({ id: asText(id), tool: toolName(name), args }));
}
