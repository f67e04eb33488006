import { argumentsView } from "../../tools/index.js";
import type { CallGrammar } from "../grammar/call-grammar.js";
import { NOTHING, sequence } from "../grammar/expression.js";
import { defineProtocol, type Protocol } from "../protocol.js";
import { SPACE, type Task } from "../reading/cursor.js";
import { LiteralReader } from "../reading/literal.js";
import { argumentsFromPairs } from "../reading/pairs.js";
import type { Reading } from "../reading/reading.js";
import { CUT_OFF, malformed, type Outcome, type Syntax } from "../reading/syntax.js";
import { atLineEnd, isName, looksLikeToolName, mayCall, takeLine, takeName } from "../reading/words.js";
import { readJsonArguments } from "./json-calls.js";
import { spacedJson } from "./spaced-json.js";
import { skipFence } from "./tool-call-tag.js";

const DECORATION = /[ \t*`"'[\]]*/y;

/** JSON arguments at the cursor, in a fence or not. Tells whether there were any. */
export function* readFencedArguments(reading: Reading, name: string): Task<boolean> {
  const { input } = reading;
  const start = input.position;
  while (input.skipping(SPACE)) yield;
  const fenced = yield* skipFence(reading);
  if (input.peek() !== "{") {
    input.rewind(start);
    return false;
  }
  yield* readJsonArguments(reading, name);
  while (fenced && input.skipping(SPACE)) yield;
  if (fenced) yield* input.accept("```");
  return true;
}

const reactAction: Syntax = {
  id: "react",
  inSentences: true,
  *read(reading): Task<Outcome> {
    const { input } = reading;
    if (!(yield* acceptLabel(reading, "Action:"))) return "none";
    while (input.skipping(DECORATION)) yield;
    const name = yield* takeName(input);
    while (input.skipping(DECORATION)) yield;
    if (!isName(name) || !((yield* atLineEnd(input)) || (yield* input.sees("Action Input:")))) return "none";
    const afterName = input.position;
    while (input.skipping(SPACE)) yield;
    const known = reading.tools.find(name) !== undefined;
    if (!(yield* acceptLabel(reading, "Action Input:"))) {
      if (!known || !reading.asked) return "none";
      // Only a tool without parameters is complete without its input.
      if (parameterNames(reading, name).length > 0) {
        reading.open(name);
        throw input.done ? CUT_OFF : malformed("the action has no input");
      }
      input.rewind(afterName);
      reading.finish(name, {});
    } else if (!known && /^(none|null|n\/a)$/i.test(name)) {
      return "none";
    } else if (!(yield* readFencedArguments(reading, name))) {
      yield* readPlainInput(reading, name);
    }
    return "read";
  },
};

/** A label, bold or not. */
function* acceptLabel({ input }: Reading, label: string): Task<boolean> {
  yield* input.accept("**");
  const found = yield* input.accept(label);
  if (found) yield* input.accept("**");
  return found;
}

/** The original ReAct gives a tool one string, which is unambiguous for a tool with one parameter. */
function* readPlainInput(reading: Reading, name: string): Task {
  reading.begin(name);
  const text = (yield* takeLine(reading.input)).trim();
  if (reading.input.done && (text === "" || reading.cutOff)) throw CUT_OFF;
  const [key, ...others] = parameterNames(reading, name);
  if (/^(none|null|n\/a|)$/i.test(text)) return reading.finish(name, {});
  if (key === undefined || others.length > 0) throw malformed("the action's input is not a JSON object");
  reading.repair("plain_input");
  reading.finish(name, argumentsFromPairs(reading, [[key, text]]));
}

function parameterNames({ tools }: Reading, name: string): string[] {
  const tool = tools.find(name);
  return tool ? argumentsView(tool).fields.map((field) => field.name) : [];
}

const nameThenJson: Syntax = {
  id: "two_step_call",
  *read(reading): Task<Outcome> {
    const { input } = reading;
    const name = yield* takeName(input);
    if (!mayCall(reading, name) || !(reading.tools.find(name) || looksLikeToolName(name))) return "none";
    // Servers strip special tokens, which leaves these of Mistral's, Kimi's and Gemma's calls.
    if (!(yield* input.accept("[ARGS]")) && input.eat(":")) yield* input.take(/\d*/y, 8);
    if (!(yield* atLineEnd(input)) && input.peek() !== "{") return "none";
    if (input.peek() === "{" && /\bcall:$/.test(reading.lead)) {
      reading.finish(name, yield* new LiteralReader(reading, "loose").object());
      return "read";
    }
    if (yield* readFencedArguments(reading, name)) return "read";
    if (!reading.asked || !reading.tools.find(name) || parameterNames(reading, name).length > 0) return "none";
    reading.finish(name, {});
    return "read";
  },
};

function namedGrammar(reserved: string, label: (name: string) => string): CallGrammar {
  return {
    reserved,
    literal: spacedJson,
    call: (tool, { values, name }) =>
      isName(name(isName))
        ? sequence(label(name(isName)), values.rules.named(tool.name, values.argumentsObject(tool)))
        : NOTHING,
    calls: (call, several) => several(call, "\n"),
    breaks: "\n",
  };
}

const reactLabel = (name: string): string => `Action: ${name}\nAction Input: `;

export const namedJsonProtocols: Protocol[] = [
  defineProtocol({
    id: "react",
    summary: "Thought, Action and Action Input lines",
    instruction:
      'To call a tool, reply with these three lines and stop:\nThought: what you need to do\nAction: TOOL_NAME\nAction Input: {"ARGUMENT": VALUE}\nThe input is a JSON object.',
    syntaxes: [reactAction],
    writeCall: (call, { name }) => reactLabel(name(isName)) + spacedJson(call.arguments),
    grammar: namedGrammar("Action:", reactLabel),
  }),
  defineProtocol({
    id: "two_step_call",
    summary: "The tool's name on one line, and its JSON arguments on the next",
    instruction:
      'To call a tool, write its name alone on one line, and its arguments as JSON on the next:\nTOOL_NAME\n{"ARGUMENT": VALUE}\nWrite such a pair for each call.',
    syntaxes: [nameThenJson],
    writeCall: (call, { name }) => `${name(isName)}\n${spacedJson(call.arguments)}`,
    grammar: namedGrammar("\\{", (name) => `${name}\n`),
  }),
];
