import { asObject, asObjects, isObject, type JsonObject } from "../../base/index.js";
import type { CallLog } from "../call-log.js";
import { type TraceReader, toolName } from "../reader.js";
import { holdsCall } from "../signs.js";
import { toArguments } from "../trace.js";
import { applyPartialArguments } from "./gemini-partial.js";

/** Gemini's responses, whole or in chunks, and its lists of contents. */
export const gemini: TraceReader<"gemini"> = {
  id: "gemini",
  open({ log }) {
    /** The arguments of a call that is still arriving in pieces. */
    let growing: JsonObject | undefined;
    let lastResponse: unknown;

    function readPart(part: JsonObject): void {
      const call = part.functionCall ?? part.function_call;
      if (isObject(call)) {
        if (call.name || !growing)
          growing = log.addToTurn(call.id, toolName(call.name), structuredClone(toArguments(call.args))).args;
        applyPartialArguments(growing, asObjects(call.partialArgs ?? call.partial_args));
        if (!(call.willContinue ?? call.will_continue)) growing = undefined;
      }
      readResponse(part, log);
    }

    function readChunk(chunk: JsonObject): void {
      if (chunk.responseId !== lastResponse) log.startTurn();
      lastResponse = chunk.responseId;
      for (const candidate of asObjects(chunk.candidates)) {
        for (const part of asObjects(asObject(candidate.content).parts)) readPart(part);
        if (candidate.finishReason ?? candidate.finish_reason) log.startTurn();
      }
    }

    return {
      read(record) {
        const parts = asObjects(record.parts ?? asObject(record.content).parts);
        const isEmptyChunk = parts.length === 0 && ("promptFeedback" in record || "usageMetadata" in record);
        if (Array.isArray(record.candidates) || (isEmptyChunk && !holdsCall(record))) readChunk(record);
        else if (parts.length > 0 && !parts.some((part) => "type" in part || "part_kind" in part)) {
          log.startTurn();
          for (const part of parts) readPart(part);
        } else if (isLonePart(record)) readPart(record);
        else return false;
        return true;
      },
    };
  },
};

function isLonePart(record: JsonObject): boolean {
  // OpenAI's old `function_call` has the same key, with `arguments` for `args`.
  const isCall = isObject(record.functionCall) || "args" in asObject(record.function_call);
  return isCall || isObject(record.functionResponse ?? record.function_response);
}

function readResponse(part: JsonObject, log: CallLog): void {
  const answer = part.functionResponse ?? part.function_response;
  if (!isObject(answer)) return;
  const { error } = asObject(answer.response);
  log.answer(answer.id, answer.name, { result: answer.response, failed: Boolean(error), error });
}
