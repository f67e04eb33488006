import { asObject, asObjects, asText, isObject, type Json, type JsonObject } from "../../base/index.js";
import type { CallLog, Outcome } from "../call-log.js";
import { joinedText, type TraceReader, toolName } from "../reader.js";
import { holdsCall, holdsSignOfCall } from "../signs.js";
import { toArguments } from "../trace.js";

const CALLS = ["tool-call", "tool-input-available", "tool-input-error"];
const STEP_START = ["start-step", "step-start"];
const OTHER_PARTS =
  /^(start|finish|abort|raw|source|file|stream-start|response-metadata|finish-step|step-finish|(text|reasoning|source|data|tool-input|tool-call|tool-approval)-.+)$/;
const WRAPPED_OUTPUTS = ["text", "json", "error-text", "error-json", "content"];

/** Vercel's AI SDK, versions 4 to 7: a result, its steps, model or UI messages, and the parts of either stream. */
export const aiSdk: TraceReader<"ai-sdk"> = {
  id: "ai-sdk",
  open: ({ log }) => ({
    read(record) {
      const steps = asObjects(record.steps);
      const isRun = steps.some(isStep) && steps.every((step) => isStep(step) || !holdsSignOfCall(step));
      // A result's own lists hold the last step or all of them, by version. Its steps are always whole.
      if (isRun) for (const step of steps) readStep(step, log);
      else if (readPart(record, log)) return true;
      // A step of words may repeat the calls of earlier steps. With no earlier step, they are all there is to read.
      else if (hasCalls(record) || (isStep(record) && (log.calls.length > 0 || !holdsCall(record))))
        readStep(record, log);
      else return false;
      return true;
    },
  }),
};

function isStep(record: JsonObject): boolean {
  const isMarked = "finishReason" in record || (Array.isArray(record.toolCalls) && "text" in record);
  return (
    hasCalls(record) || (isMarked && asObjects(record.toolCalls).length + asObjects(record.tool_calls).length === 0)
  );
}

function hasCalls(step: JsonObject): boolean {
  return partsOf(step).some((part) => "toolCallId" in part || "toolName" in part || "toolInvocation" in part);
}

/** A step lists each call in `content` and again in `toolCalls`, but only `content` has the failures. */
function partsOf(step: JsonObject): JsonObject[] {
  const content = asObjects(step.parts ?? step.content);
  if (content.some(({ type }) => asText(type).includes("tool"))) return content;
  return [
    ...asObjects(step.toolCalls).map((call) => ({ type: "tool-call", ...call })),
    ...asObjects(step.toolResults).map((result) => ({ type: "tool-result", ...result })),
    ...asObjects(step.toolInvocations).map((toolInvocation) => ({ type: "tool-invocation", toolInvocation })),
  ];
}

function readStep(step: JsonObject, log: CallLog): void {
  log.startTurn();
  for (const part of partsOf(step)) readPart(part, log);
}

function readPart(part: JsonObject, log: CallLog): boolean {
  const type = asText(part.type);
  if (isObject(part.toolInvocation)) readUiPart(part.toolInvocation, "", log);
  else if ("toolCallId" in part && "state" in part) readUiPart(part, type.replace(/^tool-/, ""), log);
  else if (CALLS.includes(type) && !("tool" in part)) {
    const call = log.addToTurn(part.toolCallId, toolName(part.toolName), toArguments(part.input ?? part.args));
    if (part.invalid || part.errorText) log.settle(call, { failed: true, error: part.errorText ?? part.error });
  } else if (/^tool-(result|error|output-.+)$/.test(type)) {
    if (!part.preliminary) log.answer(part.toolCallId, part.toolName, outcomeOf(type, part));
  } else if (STEP_START.includes(type)) log.startTurn();
  else return OTHER_PARTS.test(type) && !("tool" in part);
  return true;
}

/** A part of a UI message is a call and its outcome in one. */
function readUiPart(part: JsonObject, typeName: string, log: CallLog): void {
  const args = toArguments(part.input ?? part.args ?? part.rawInput);
  const call = log.addToTurn(part.toolCallId, toolName(part.toolName ?? typeName), args);
  log.settle(call, outcomeOf(asText(part.state), part));
}

function outcomeOf(kind: string, part: JsonObject): Outcome {
  const output: Json | undefined = "output" in part ? part.output : part.result;
  const { type, value, reason } = asObject(output);
  if (kind.endsWith("denied") || type === "execution-denied") return { failed: true, error: reason ?? "denied" };
  if (kind.endsWith("error")) return { failed: true, error: part.errorText ?? part.error };
  // Messages wrap an output with its type. Steps, which repeat the input beside it, do not.
  const isWrapped = WRAPPED_OUTPUTS.includes(asText(type)) && value !== undefined && !("input" in part);
  if (!isWrapped) return { result: output, failed: part.isError === true };
  return { result: type === "content" ? joinedText(value) : value, failed: asText(type).startsWith("error") };
}
