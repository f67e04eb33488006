import { type Json, type JsonObject, stringifyJson } from "../../base/index.js";
import { defineProtocol, type Protocol } from "../protocol.js";
import { SPACE, type Task } from "../reading/cursor.js";
import { addMember, type Reading } from "../reading/reading.js";
import { CUT_OFF, type Outcome, type Syntax, unexpected } from "../reading/syntax.js";
import { valueFromText } from "../reading/text-value.js";
import { isName, looksLikeToolName, mayCall, takeName } from "../reading/words.js";
import { readLiteralOrWord } from "./literal-or-word.js";

const sqlSelect: Syntax = {
  id: "sql_call",
  *read(reading): Task<Outcome> {
    const { input } = reading;
    if (!/[sScC]/.test(input.peek()) || !/^(select|call)$/i.test(yield* takeName(input)) || !input.eat(" "))
      return "none";
    if (!(yield* input.accept("* FROM "))) yield* input.accept("* from ");
    const name = yield* takeName(input);
    if (!mayCall(reading, name) || !input.eat("(")) return "none";
    const args: JsonObject = {};
    for (let count = 0; ; count++) {
      while (input.skipping(SPACE)) yield;
      if (input.eat(")")) break;
      if (count > 0 && !input.eat(",")) throw unexpected(input.peek(), '"," or ")"');
      while (input.skipping(SPACE)) yield;
      const key = yield* takeName(input);
      while (input.skipping(SPACE)) yield;
      const named = isName(key) && ((yield* input.accept("=>")) || (yield* input.accept(":=")) || input.eat("="));
      // `SELECT count(*)` in an answer is not an invented tool.
      if (named || (reading.asked && reading.tools.find(name))) reading.begin(name);
      if (!named) throw unexpected(input.peek(), "a named argument");
      addMember(args, key, yield* readSqlValue(reading, key));
    }
    if (!reading.draft && !reading.tools.find(name) && !looksLikeToolName(name)) return "none";
    reading.finish(name, args);
    yield* input.accept(";");
    return "read";
  },
};

function* readSqlValue(reading: Reading, key: string): Task<Json> {
  const { input } = reading;
  while (input.skipping(SPACE)) yield;
  if (!input.eat("'")) {
    yield* input.accept("ARRAY");
    return yield* readLiteralOrWord(reading, key);
  }
  const pieces: string[] = [];
  do {
    pieces.push(yield* input.take(/[^']*/y));
    if (!input.eat("'")) throw CUT_OFF;
  } while (yield* input.accept("'"));
  const cast = (yield* input.accept("::")) ? yield* takeName(input) : "";
  return valueFromText(reading.typeOf(key), pieces.join("'"), !/^json/i.test(cast));
}

function sqlValue(value: Json): string {
  const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
  if (typeof value === "string") return quoted(value);
  return typeof value === "object" && value !== null
    ? `${quoted(stringifyJson(value))}::json`
    : stringifyJson(value).replace(/^[a-z]+$/, (word) => word.toUpperCase());
}

export const sqlProtocol: Protocol = defineProtocol({
  id: "sql_call",
  summary: "A SQL function call with named arguments",
  instruction:
    "To call a tool, reply with one SQL statement for each call:\nSELECT TOOL_NAME(ARGUMENT => 'TEXT', ARGUMENT => 3);\nWrite a list or an object as JSON in single quotes.",
  syntaxes: [sqlSelect],
  writeCall: (_call, { name, entries }) =>
    `SELECT ${name(isName)}(${entries(isName)
      .map(([key, value]) => `${key} => ${sqlValue(value)}`)
      .join(", ")});`,
});
