import { checkCount, unknownIdError } from "../../base/index.js";
import { getFormat } from "../../formats/index.js";
import { STRICTNESSES } from "../../guard/index.js";
import { type CallOptions, checkAids } from "../../loop/index.js";
import { getProtocol } from "../../protocols/index.js";
import type { Recording } from "../recording/recording.js";

export interface AnswerOptions
  extends Pick<
    CallOptions,
    "format" | "protocol" | "retries" | "undeclared" | "retriever" | "guard" | "lock" | "without"
  > {
  /** With more tools than this, the model sees the best matches and can search for more. By default it sees all. */
  searchOver?: number;
  /** From `recordTraces` or `replayTraces` in `haft/node`. */
  recording?: Recording;
}

/** A mistake here would otherwise reach every client as a fault of its own request. */
export function checkOptions({ format, protocol, guard, without, retries, searchOver }: AnswerOptions): void {
  if (format !== undefined && format !== "auto") getFormat(format);
  if (protocol !== undefined) getProtocol(protocol);
  if (guard !== undefined && !STRICTNESSES.includes(guard)) throw unknownIdError("strictness", guard, STRICTNESSES);
  checkAids(without);
  if (retries !== undefined) checkCount("retries", retries, 0);
  if (searchOver !== undefined) checkCount("searchOver", searchOver);
}
