import { isObject, type Json, type JsonObject, stringifyJson } from "../../base/index.js";
import { defineProtocol, type Protocol } from "../protocol.js";
import { SPACE, type Task } from "../reading/cursor.js";
import { isMention } from "../reading/hedges.js";
import { addMember, type Reading } from "../reading/reading.js";
import { CUT_OFF, malformed, type Outcome, type Syntax, unexpected } from "../reading/syntax.js";
import { isName, mayCall, takeName } from "../reading/words.js";
import { readLiteralOrWord, SPACE_OR_COMMA } from "./literal-or-word.js";

const graphqlMutation: Syntax = {
  id: "graphql_call",
  *read(reading): Task<Outcome> {
    const { input } = reading;
    if (!((yield* input.accept("mutation")) || (yield* input.accept("query"))) || isMention(reading)) return "none";
    yield* input.take(/[\w \t]*/y, 256);
    if (!input.eat("{")) return "none";
    for (let count = 0; ; count++) {
      while (input.skipping(SPACE_OR_COMMA)) yield;
      if (input.eat("}")) return count > 0 ? "read" : "none";
      if (count > 0) reading.open().expected = true;
      let name = yield* takeName(input);
      if (input.eat(":")) {
        while (input.skipping(SPACE)) yield;
        name = yield* takeName(input);
      }
      if (count === 0 && !mayCall(reading, name)) return "none";
      if (!isName(name) || input.done) throw unexpected(input.peek(), "a field");
      reading.begin(name);
      const args = yield* readGraphqlArguments(reading);
      yield* skipSelection(reading);
      reading.finish(name, args);
    }
  },
};

function* readGraphqlArguments(reading: Reading): Task<JsonObject> {
  const { input } = reading;
  const args: JsonObject = {};
  while (input.skipping(SPACE)) yield;
  if (!input.eat("(")) return args;
  for (;;) {
    while (input.skipping(SPACE_OR_COMMA)) yield;
    if (input.eat(")")) return args;
    const key = yield* takeName(input);
    while (input.skipping(SPACE)) yield;
    if (!input.eat(":")) throw unexpected(input.peek(), '":" after a key');
    while (input.skipping(SPACE)) yield;
    if (input.peek() === "$") throw malformed("a variable has no value");
    addMember(args, key, yield* readLiteralOrWord(reading, key));
  }
}

function* skipSelection({ input }: Reading): Task {
  while (input.skipping(SPACE)) yield;
  if (input.done) throw CUT_OFF;
  for (let depth = input.eat("{") ? 1 : 0; depth > 0; input.at++) {
    while (input.skipping(/[^{}]*/y)) yield;
    if (input.done) throw CUT_OFF;
    depth += input.peek() === "{" ? 1 : -1;
  }
}

const isGraphqlName = (name: string): boolean => /^[A-Za-z_]\w{0,255}$/.test(name);

function graphqlValue(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(graphqlValue).join(", ")}]`;
  if (!isObject(value)) return stringifyJson(value);
  return `{${Object.entries(value)
    .map(([key, member]) => `${isGraphqlName(key) ? key : JSON.stringify(key)}: ${graphqlValue(member)}`)
    .join(", ")}}`;
}

export const graphqlProtocol: Protocol = defineProtocol({
  id: "graphql_call",
  summary: "A GraphQL mutation",
  instruction:
    "To call tools, reply with only a GraphQL mutation that has one field for each call, with literal values and no variables:\nmutation { TOOL_NAME(ARGUMENT: VALUE, ARGUMENT: VALUE) { result } }",
  syntaxes: [graphqlMutation],
  writeCall: (_call, { name, entries }) => {
    const args = entries(isGraphqlName).map(([key, value]) => `${key}: ${graphqlValue(value)}`);
    return `${name(isGraphqlName)}${args.length > 0 ? `(${args.join(", ")})` : ""} { result }`;
  },
  join: (fields) => (fields.length > 0 ? `mutation { ${fields.join(" ")} }` : ""),
});
