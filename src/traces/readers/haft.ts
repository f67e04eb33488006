import { asObjects, checkFormatVersion, type JsonObject } from "../../base/index.js";
import type { CallLog } from "../call-log.js";
import { joinedText, type TraceReader, toolName, traceError } from "../reader.js";
import { callsOfRun, TRACE_FORMAT_VERSION, type TracedRun, toArguments } from "../trace.js";
import { readPlainCall } from "./custom.js";

/** A trace that Haft wrote, the result of `call` as it is, or the messages of one. */
export const haft: TraceReader<"haft"> = {
  id: "haft",
  open: ({ log }) => ({
    read(record) {
      const isRun = typeof record.stopped === "string" && Array.isArray(record.steps);
      if (!isRun && record.format !== "haft") return readMessage(record, log);
      if (!isRun) checkFormatVersion(record.format_version, TRACE_FORMAT_VERSION, log.source);
      const isWhole = isRun
        ? asObjects(record.steps).every((step) => Array.isArray(step.executed))
        : Array.isArray(record.calls);
      if (!isWhole) throw traceError("a Haft trace has no list of calls", "Record the trace again.");

      const calls = isRun ? callsOfRun(record as unknown as TracedRun) : asObjects(record.calls).map(readPlainCall);
      // Each run counts its turns from 0, and a file may hold several runs.
      const firstTurn = (log.calls.at(-1)?.turn ?? -1) + 1;
      for (const call of calls) log.add(call.turn === undefined ? call : { ...call, turn: firstTurn + call.turn });
      return true;
    },
  }),
};

function readMessage({ content }: JsonObject, log: CallLog): boolean {
  const parts = asObjects(content);
  const calls = parts.filter((part) => part.type === "tool_call" && "arguments_json" in part);
  const results = parts.filter((part) => part.type === "tool_result" && "call_id" in part);
  if (calls.length > 0) log.startTurn();
  for (const { id, name, arguments_json } of calls) log.addToTurn(id, toolName(name), toArguments(arguments_json));
  for (const { call_id, name, content: output, is_error } of results) {
    log.answer(call_id, name, { result: joinedText(output), failed: is_error === true });
  }
  return calls.length + results.length > 0;
}
