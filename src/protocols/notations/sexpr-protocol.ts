import { type Json, type JsonObject, limit, stringifyJson } from "../../base/index.js";
import { defineProtocol, type Protocol } from "../protocol.js";
import { SPACE, type Task } from "../reading/cursor.js";
import { addMember, type Reading } from "../reading/reading.js";
import { malformed, type Outcome, type Syntax, unexpected } from "../reading/syntax.js";
import { atLineEnd, isName, looksLikeToolName, mayCall, takeName } from "../reading/words.js";
import { readLiteralOrWord, SPACE_OR_COMMA } from "./literal-or-word.js";

const lispForm: Syntax = {
  id: "sexpr_call",
  *read(reading): Task<Outcome> {
    const { input } = reading;
    if (!input.eat("(")) return "none";
    const name = yield* takeName(input);
    if (!mayCall(reading, name)) return "none";
    while (input.skipping(SPACE)) yield;
    if (input.eat(")")) {
      const named = reading.tools.find(name) ? reading.asked || looksLikeToolName(name) : looksLikeToolName(name);
      if (!named || !((yield* atLineEnd(input)) || input.peek() === "(")) return "none";
      reading.finish(name, {});
      return "read";
    }
    if (input.peek() !== ":") return "none";
    reading.begin(name);
    reading.finish(name, yield* readPropertyList(reading, 0));
    return "read";
  },
};

/** `:key value ...)`. Only the call's own keys are typed by the schema; deeper ones are read as literals. */
function* readPropertyList(reading: Reading, depth: number): Task<JsonObject> {
  const { input } = reading;
  const object: JsonObject = {};
  for (;;) {
    while (input.skipping(SPACE)) yield;
    if (input.eat(")")) return object;
    if (!input.eat(":")) throw unexpected(input.peek(), "a :key");
    const key = yield* takeName(input);
    addMember(object, key, yield* readLispValue(reading, depth === 0 ? key : "", depth));
  }
}

function* readLispValue(reading: Reading, key: string, depth: number): Task<Json> {
  const { input } = reading;
  if (depth > limit("nesting")) throw malformed("the arguments nest too deeply");
  while (input.skipping(SPACE)) yield;
  if (yield* input.accept("#t")) return true;
  if (yield* input.accept("#f")) return false;
  if (!((yield* input.accept("(list ")) || (yield* input.accept("'(")) || input.eat("(")))
    return yield* readLiteralOrWord(reading, key);
  while (input.skipping(SPACE)) yield;
  if (input.peek() === ":") return yield* readPropertyList(reading, depth + 1);
  const items: Json[] = [];
  while (!input.eat(")")) {
    items.push(yield* readLispValue(reading, "", depth + 1));
    while (input.skipping(SPACE_OR_COMMA)) yield;
  }
  return items;
}

export const sexprProtocol: Protocol = defineProtocol({
  id: "sexpr_call",
  summary: "A Lisp form with keyword arguments",
  instruction:
    'To call a tool, reply with one form for each call, each on its own line:\n(TOOL_NAME :ARGUMENT "TEXT" :ARGUMENT 3)\nWrite a list or an object as JSON.',
  syntaxes: [lispForm],
  writeCall: (_call, { name, entries }) =>
    `(${[name(isName), ...entries(isName).map(([key, value]) => `:${key} ${stringifyJson(value)}`)].join(" ")})`,
});
