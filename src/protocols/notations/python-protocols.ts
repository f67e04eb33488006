import { isObject, type Json, stringifyJson } from "../../base/index.js";
import type { ToolCall } from "../../tools/index.js";
import { reservedMarkers } from "../grammar/call-grammar.js";
import { sequence } from "../grammar/expression.js";
import { type CallContext, defineProtocol, type Protocol } from "../protocol.js";
import { Markers, SPACE, type Task } from "../reading/cursor.js";
import { malformed, type Outcome, type Syntax, unexpected } from "../reading/syntax.js";
import { isName } from "../reading/words.js";
import { bareJson } from "./bare-json.js";
import { BARE_JSON, inArray } from "./json-grammar.js";
import { pythonList, pythonStatement, readPythonCalls, seesPythonCall } from "./python-calls.js";
import { PYTHON_CALL_START, pythonCall } from "./python-grammar.js";
import { readJsonBody } from "./tool-call-tag.js";

/** Llama 3's tag, before Python or JSON calls. Its end tokens are often stripped, so none is needed. */
const pythonTag: Syntax = {
  id: "python_tag",
  openers: ["<|python_tag|>", "<|python_start|>"],
  closers: new Markers("<|eom_id|>", "<|eot_id|>", "<|python_end|>"),
  *read(reading): Task<Outcome> {
    const { input } = reading;
    while (input.skipping(SPACE)) yield;
    if (yield* seesPythonCall(reading)) {
      do {
        yield* readPythonCalls(reading);
        reading.close();
        while (input.skipping(/[\s,;]*/y)) yield;
      } while (yield* seesPythonCall(reading));
    } else if (input.peek() === "{" || input.peek() === "[") yield* readJsonBody(reading);
    else throw input.done ? unexpected("", "a call") : malformed("the tag is not followed by a call");
    return "read";
  },
};

function pythonLiteral(value: Json): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(pythonLiteral).join(", ")}]`;
  if (!isObject(value)) return stringifyJson(value);
  return `{${Object.entries(value)
    .map(([key, member]) => `${JSON.stringify(key)}: ${pythonLiteral(member)}`)
    .join(", ")}}`;
}

function writeCall(call: ToolCall, { name }: CallContext): string {
  const entries = Object.entries(call.arguments);
  const args = entries.every(([key]) => isName(key))
    ? entries.map(([key, value]) => `${key}=${pythonLiteral(value)}`).join(", ")
    : `**${pythonLiteral(call.arguments)}`;
  return `${name(isName)}(${args})`;
}

const SHAPE = "TOOL_NAME(ARGUMENT=VALUE, ARGUMENT=VALUE)";
const python = { syntaxes: [pythonStatement, pythonList], writeCall };
const grammar = { literal: pythonLiteral, call: pythonCall, reserved: PYTHON_CALL_START };
// A bracket and a letter at the start of a line must go on as a call, which steers the model to a real name.
const listGrammar = { ...grammar, reserved: `${PYTHON_CALL_START}|(^|\\n)\\[[A-Za-z_]`, calls: inArray };
const asList = (calls: readonly string[]): string => `[${calls.join(", ")}]`;

export const pythonProtocols: Protocol[] = [
  defineProtocol({
    ...python,
    id: "python_call",
    summary: "A Python call with keyword arguments",
    instruction: `To call a tool, reply with only a Python call, with keyword arguments and literal values:\n${SHAPE}\nPut each call on a line of its own.`,
    grammar: { ...grammar, calls: (call, several) => several(call, "\n"), breaks: "\n " },
  }),
  defineProtocol({
    ...python,
    id: "python_list_call",
    summary: "A Python list of calls",
    instruction: `To call tools, reply with only a Python list of calls, with keyword arguments and literal values:\n[${SHAPE}]`,
    join: asList,
    grammar: listGrammar,
  }),
  defineProtocol({
    ...python,
    id: "bfcl_python_list",
    summary: "A Python list of calls, in the manner of the BFCL benchmark",
    instruction:
      "Work out which function calls would fulfil the request. If it lacks a value that a function requires, say which. " +
      `Otherwise your whole reply must be the calls, in one pair of square brackets:\n[${SHAPE}, OTHER_TOOL_NAME(ARGUMENT=VALUE)]`,
    join: asList,
    grammar: listGrammar,
  }),
  defineProtocol({
    ...python,
    id: "bracket_call",
    summary: "A bracketed call inside a sentence",
    instruction: `Answer in a sentence. Where you need a tool, put its call there, in square brackets and with Python literals as values:\n[${SHAPE}]`,
    join: (calls) => calls.map((call) => `[${call}]`).join(" "),
    grammar: { ...listGrammar, calls: (call, several) => several(sequence("[", call, "]"), " ") },
  }),
  defineProtocol({
    id: "python_tag",
    summary: "A Python call after <|python_tag|>",
    instruction: `To call a tool, reply with this tag and then a Python call, with keyword arguments and literal values:\n<|python_tag|>${SHAPE}\nRepeat the tag for each call.`,
    syntaxes: [pythonTag, pythonStatement, pythonList, bareJson],
    writeCall: (call, context) => `<|python_tag|>${writeCall(call, context)}`,
    grammar: {
      ...grammar,
      reserved: [reservedMarkers(...(pythonTag.openers ?? [])), PYTHON_CALL_START, BARE_JSON].join("|"),
      calls: (call, several) => several(sequence("<|python_tag|>", call), "\n"),
    },
  }),
];
