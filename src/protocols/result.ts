import type { JsonObject } from "../base/index.js";
import type { Validation } from "../tools/index.js";

export const RULES = ["main", "symmetric", "as_written"] as const;

/**
 * Where a flat argument may be moved into the object that declares it, with values coerced:
 * `main` under the protocols that do so in the study, `symmetric` under all, and `as_written` nowhere.
 */
export type Rule = (typeof RULES)[number];

export interface ParsedCall {
  /** The tool's declared name, or the name as written if there is no such tool. */
  name: string;
  arguments: JsonObject;
  /** The arguments as JSON, with every digit of a big integer. */
  arguments_json: string;
  resolved_name: string | null;
  /** The same as `arguments`, under toolform's name. Null for an unknown tool, or a call that could not be read. */
  normalized_arguments: JsonObject | null;
  valid: boolean;
  validation: Validation;
  /** Everything that was changed or assumed, such as `trailing_comma` or `string_to_number:days`. */
  repairs: string[];
  accepted: boolean;
  /** Why it was rejected. Empty when accepted. */
  reason: string;
  /** Its place among all the calls of the reply, accepted or rejected. */
  position: number;
  /** The endpoint's id for a call that it parsed itself. */
  id?: string;
  /** The probability that the model gave to this very call, where the turn could get one. */
  confidence?: number;
  /** The check of the turn that held back a call which was read well. It is not corrected or run. */
  withheld_by?: "fit" | "further";
}

export interface ParseResult {
  protocol_id: string;
  rule: Rule;
  /** Nothing was rejected or cut off, and either every call is valid or the reply says that no tool applies. */
  ok: boolean;
  /** Calls to known tools that were read whole. One may still be invalid: see `valid`. */
  calls: ParsedCall[];
  rejected: ParsedCall[];
  parsed_strict: boolean;
  parsed_lenient: boolean;
  /** A protocol or dialect id, `explicit-no-call`, or empty. */
  matched_syntax: string;
  /** False when calls were written, but none, or not all, in the protocol that was asked for. */
  format_compliant: boolean;
  no_call_declared: boolean;
  hallucinated: string[];
  reasoning_removed: boolean;
  /** The reply stops inside a call, or the model was stopped by a limit. */
  cut_off: boolean;
  note: string;
  /** The reply without its calls, markers and reasoning. */
  text: string;
  reasoning: string;
}

/** Events are provisional, and `done` is the truth: act on calls only then. */
export type ReplyEvent =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "call_start"; index: number; name: string }
  /** Joined, a call's deltas are its arguments as JSON, before any coercion. */
  | { type: "arguments_delta"; index: number; delta: string }
  /** A call was accepted. One that is rejected gets no event after its start. */
  | { type: "call"; index: number; call: ParsedCall }
  /** Discard every event so far: it was reasoning, or a call in it was not one. The right events follow. */
  | { type: "retract" }
  | { type: "done"; result: ParseResult };
