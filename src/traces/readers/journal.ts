import { asObject, asObjects, asText, checkFormatVersion, type Json, type JsonObject } from "../../base/index.js";
import { JOURNAL_FORMAT_VERSION } from "../journal-format.js";
import { type TraceReader, toolName } from "../reader.js";
import type { TraceCall } from "../trace.js";
import { readPlainCall } from "./custom.js";

/** The journal of a workflow's run. A step's calls stay together, in the order in which the steps first made one. */
export const journal: TraceReader<"journal"> = {
  id: "journal",
  open({ log }) {
    const byStep = new Map<string, TraceCall[]>();
    let runId: Json | undefined;
    const owns = (record: JsonObject): boolean =>
      record.format === "haft_journal" || (runId !== undefined && typeof record.type === "string" && "at" in record);
    return {
      owns,
      read(record) {
        if (!owns(record)) return false;
        const { type, id, step, tool, args, result, error, duration_s, where = null } = record;
        if (type === "start") {
          checkFormatVersion(record.format_version, JOURNAL_FORMAT_VERSION, log.source);
          runId = record.run_id ?? null;
        }
        const key = `${runId} ${type === "tool" ? step : id}`;
        const metadata = { step: where };
        // A finished step lists all its calls, the invalid ones too. One that was cut short has only those that ran.
        if (type === "step" && asObjects(record.calls).length > 0)
          byStep.set(
            key,
            asObjects(record.calls).map((call) => ({ ...readPlainCall(call), metadata })),
          );
        if (type !== "tool") return true;
        const calls = byStep.get(key) ?? [];
        const outcome = error === undefined ? { result } : { error: asText(error) || "failed" };
        calls.push({
          tool: toolName(tool),
          args: asObject(args),
          ...outcome,
          turn: calls.length,
          duration: Number(duration_s),
          metadata,
        });
        byStep.set(key, calls);
        return true;
      },
      end() {
        for (const calls of byStep.values()) {
          const firstTurn = (log.calls.at(-1)?.turn ?? -1) + 1;
          for (const call of calls) log.add({ ...call, turn: firstTurn + (call.turn ?? 0) });
        }
      },
    };
  },
};
