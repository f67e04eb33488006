import { type CallEvent, type CallOptions, type CallResult, stream } from "../loop/index.js";
import { conventionalPart, modelAttributes, traceModel } from "./trace-model.js";
import { traceTools } from "./trace-tools.js";
import { contentAttribute, inSpan, recordFailure, type Span, type Telemetry } from "./tracer.js";

/** `call`, as one `invoke_agent` span around the spans of its model and its tools. */
export function traceCall(options: CallOptions, telemetry: Telemetry): Promise<CallResult> {
  return traced(options, telemetry, () => {});
}

/** `stream`, with the spans of `traceCall`. Without `telemetry` it is `stream` itself. */
export async function* traceStream(options: CallOptions, telemetry?: Telemetry): AsyncGenerator<CallEvent, void> {
  if (!telemetry) return yield* stream(options);
  // A span is active only within a callback, so the loop runs in one and passes its events out.
  const { readable, writable } = new TransformStream<CallEvent, CallEvent>();
  const writer = writable.getWriter();
  const ended = traced(options, telemetry, (event) => writer.write(event)).then(
    () => writer.close(),
    (error: unknown) => writer.abort(error),
  );
  // A reader that has left makes the writer fail, and there is nobody to tell.
  ended.catch(() => {});
  yield* readable;
}

function traced(options: CallOptions, telemetry: Telemetry, emit: (event: CallEvent) => unknown): Promise<CallResult> {
  const attributes = { "gen_ai.operation.name": "invoke_agent", ...modelAttributes(options.model) };
  const model = traceModel(options.model, telemetry);
  const run = inSpan(telemetry, "invoke_agent", { attributes }, async (span) => {
    for await (const event of stream({ ...options, model, tools: traceTools(options.tools, telemetry) })) {
      if (event.type === "done") return recordResult(span, telemetry, event.result);
      await emit(event);
    }
    throw new Error("the run ended without a result");
  });
  // `done` comes after the span has ended, as its reader may go straight on to export.
  return run.then(async (result) => {
    await emit({ type: "done", result });
    return result;
  });
}

function recordResult(span: Span, telemetry: Telemetry, result: CallResult): CallResult {
  const { final_text, pending, stopped } = result;
  // Calls that were written as text and did not run are in no other span.
  const parts = [
    ...(final_text === "" ? [] : [conventionalPart({ type: "text", text: final_text })]),
    ...pending.map((call) => conventionalPart({ type: "tool_call", ...call })),
  ];
  span.setAttributes({
    "gen_ai.usage.input_tokens": result.prompt_tokens,
    "gen_ai.usage.output_tokens": result.completion_tokens,
    "gen_ai.output.messages": contentAttribute(telemetry, () => [{ role: "assistant", parts, finish_reason: stopped }]),
    "haft.format": result.format_id ?? undefined,
    "haft.protocol": result.protocol_id ?? undefined,
    "haft.stopped": stopped,
  });
  if (result.error_code) recordFailure(span, telemetry, result.error_code, result.error);
  return result;
}
