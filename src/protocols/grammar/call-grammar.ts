import { escapeRegExp, type Json } from "../../base/index.js";
import type { Tool } from "../../tools/index.js";
import type { Expression } from "./expression.js";
import type { Values } from "./values.js";

/** What a protocol adds to the grammar of a reply. Prose, reasoning and values are the same for all. */
export interface CallGrammar {
  /** A regular expression for whatever its reader could take for the start of a call. Prose may not hold that. */
  reserved: string;
  /** How it writes a constant. */
  literal(value: Json): string;
  call(tool: Tool, context: GrammarContext): Expression;
  /** The calls of a reply. `several` gives one or more of its item, or just one if calls may not be parallel. */
  calls(call: Expression, several: (item: Expression, separator: string) => Expression): Expression;
  /** How it says outright that there is no call. */
  noCall?: string;
  /** Where its reader needs a break between prose and a call: the characters that make one. */
  breaks?: string;
}

export interface GrammarContext {
  values: Values;
  /** The tool's name: as declared if `allowed`, else in a spelling that maps back. */
  name(allowed: (name: string) => boolean): string;
  /** A parameter's name, likewise. */
  key(declared: string, allowed: (name: string) => boolean): string;
}

/** A pattern for any of `markers`, and for the start of one at the end of a reply, which reads as a call cut off. */
export function reservedMarkers(...markers: readonly string[]): string {
  const starts = markers.flatMap((marker) => Array.from(marker.slice(3), (_, at) => marker.slice(0, at + 3)));
  return `${markers.map(escapeRegExp).join("|")}|(${[...new Set(starts)].map(escapeRegExp).join("|")})$`;
}
