import type { CallGrammar } from "../grammar/call-grammar.js";
import { choice, type Expression, sequence } from "../grammar/expression.js";
import { spacedJson } from "./spaced-json.js";

/** `{"name": ..., "arguments": {...}}`, for the protocols that differ only in what stands around it. */
export const JSON_CALL: Pick<CallGrammar, "literal" | "call"> = {
  literal: spacedJson,
  call: (tool, { values }) =>
    sequence(
      `{"name": ${JSON.stringify(tool.name)}, "arguments": `,
      values.rules.named(tool.name, values.argumentsObject(tool)),
      "}",
    ),
};

/** A brace that starts a line or is followed by a key, and a list that starts a line and may hold objects. */
export const BARE_JSON = String.raw`(^|\n)(\{|\[[\s{])|\{\s*(["'“/]|name|tool|function)`;

export const inArray: CallGrammar["calls"] = (call, several) => sequence("[", several(call, ", "), "]");

export const aloneOrInArray: CallGrammar["calls"] = (call, several): Expression =>
  choice([call, inArray(call, several)]);
