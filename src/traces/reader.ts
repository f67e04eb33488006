import { asObject, HaftError, type Json, type JsonObject } from "../base/index.js";
import type { CallLog } from "./call-log.js";

export interface Reading {
  log: CallLog;
  /** The user named this format, so a record needs no telltale field to be read as it. */
  named: boolean;
  /** Reads the records inside a record, with whichever reader knows them. */
  visit(value: Json | undefined): void;
}

export interface RecordReader {
  /** Reads a record and returns true, or returns false when the record is not of this format. */
  read(record: JsonObject): boolean;
  /** True for a record that can only be of this format, so that no other reader need look at it. */
  owns?(record: JsonObject): boolean;
  /** Called after the last record, for a format that must see them all first. */
  end?(): void;
}

/** A trace format. To add one, write a file in `readers/` and list it in `registry.ts`. */
export interface TraceReader<Id extends string = string> {
  id: Id;
  open(reading: Reading): RecordReader;
}

/** A tool's name. Dropping a call that has none would hide it from every check. */
export function toolName(value: Json | undefined): string {
  if (typeof value === "string" && value !== "") return value;
  throw traceError("a call has no tool name", "Record the trace again, from its start.");
}

/** Content as one text when it is all text blocks, else as it is. */
export function joinedText(content: Json | undefined): Json | undefined {
  if (!Array.isArray(content) || content.length === 0) return content;
  const texts = content.map((block) => asObject(block).text);
  return texts.every((text) => typeof text === "string") ? texts.join("\n") : content;
}

/** A fault in the record being read. `readTrace` adds the place. */
export function traceError(problem: string, hint: string): HaftError {
  return new HaftError("invalid_trace", problem, { hint });
}
