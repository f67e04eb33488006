import type { Json, JsonObject } from "../../base/index.js";
import type { Spend } from "../../jobs/index.js";
import type { ModelReply } from "../../models/index.js";
import type { TraceCall } from "../../traces/index.js";
import type { Failure } from "../options.js";

/** The first line. */
export interface StartRecord {
  type: "start";
  format: "haft_journal";
  format_version: number;
  run_id: string;
  workflow: string;
  /** As JSON text, which keeps `1.0` apart from `1`. */
  inputs: string;
  inputs_hash: string;
  fingerprint: Record<string, string>;
}

export interface EndRecord {
  type: "end";
  /** `partial`: it reached its end, but items of a map failed. `stopped`: by a cap, a deadline or Ctrl-C. */
  status: "finished" | "partial" | "failed" | "stopped";
  error?: string;
  failures: Failure[];
  /** Since the run began. It includes requests that were cut short, and estimates where a server reports no usage. */
  spent?: Spend;
}

/** A record of work. Of those with one id, the last is the truth. */
export type WorkRecord = { id: string; where: string } & (
  | { type: "model"; model: string; reply: ModelReply; cost: number | null; duration_s: number }
  | { type: "tool"; step: string; tool: string; args: JsonObject; result?: Json; error?: string; duration_s: number }
  | { type: "step"; value: Json; calls: TraceCall[] }
  /** The step's replies were of no use, so its next try must not reuse them. */
  | { type: "step_failed"; tries: number }
  | { type: "agent"; native_tools: boolean }
  /** `value` is JSON text. It is kept where reading the source again might give another. */
  | { type: "source"; hashes: Record<string, string>; value?: string }
  /** A write or a tool call is about to be made. */
  | { type: "begin"; content?: string; files?: string[]; addition?: { offset: number; length: number; hash: string } }
  /** What was begun is known not to have happened. */
  | { type: "undone" }
  /** `value` is JSON text. */
  | { type: "write"; content: string; value: string }
);

export type JournalRecord = (
  | StartRecord
  | { type: "resume"; fingerprint: Record<string, string> }
  | EndRecord
  | WorkRecord
) & {
  /** ISO 8601. The journal adds it. */
  at?: string;
  /** Something shaped like a key was taken out, and cannot be put back. */
  masked?: boolean;
};

/** Where a run keeps its work. On a worker it is the submitter's, so both sides may take time. */
export interface Journal {
  find(id: string): WorkRecord | undefined | Promise<WorkRecord | undefined>;
  /** Settles once the record is on the disk. */
  append(record: WorkRecord): Promise<void>;
}

/** The id under which the `begin` of a write is also found, for each of its files. */
export function writtenFileId(name: string): string {
  return `file ${name}`;
}
