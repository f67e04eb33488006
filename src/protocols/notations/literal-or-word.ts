import type { Json } from "../../base/index.js";
import { SPACE, type Task } from "../reading/cursor.js";
import { LiteralReader } from "../reading/literal.js";
import type { Reading } from "../reading/reading.js";
import { isQuote } from "../reading/strings.js";
import { unexpected } from "../reading/syntax.js";
import { valueFromText } from "../reading/text-value.js";

export const SPACE_OR_COMMA = /[\s,]*/y;
const BARE_WORD = /[^\s,(){}[\]]*/y;

/** A value that is a literal where it looks like one, and otherwise text for the schema to type. */
export function* readLiteralOrWord(reading: Reading, key: string): Task<Json> {
  const { input } = reading;
  while (input.skipping(SPACE)) yield;
  const next = input.peek();
  if (isQuote(next) || next === "[" || next === "{") {
    const value = yield* new LiteralReader(reading, "loose").value();
    return typeof value === "string" ? valueFromText(reading.typeOf(key), value, true) : value;
  }
  const word = yield* input.take(BARE_WORD);
  if (word === "" || input.done) throw unexpected(input.peek(), `a value for ${key}`);
  if (/^(null|nil)$/i.test(word)) return null;
  return valueFromText(
    reading.typeOf(key),
    word.replace(/^(TRUE|FALSE)$/, (upper) => upper.toLowerCase()),
  );
}
