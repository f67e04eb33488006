import { defineProtocol, type Protocol } from "../protocol.js";
import { SPACE, type Task } from "../reading/cursor.js";
import { LiteralReader } from "../reading/literal.js";
import type { Reading } from "../reading/reading.js";
import { readString } from "../reading/strings.js";
import { CUT_OFF, Fault, malformed, type Outcome, type Syntax } from "../reading/syntax.js";
import { bareJson } from "./bare-json.js";
import { readJsonCalls } from "./json-calls.js";
import { spacedJson } from "./spaced-json.js";

/** `{"calls": [...], "answer": "..."}`: a whole reply as one JSON value, for servers that enforce only a schema. */
export const jsonReply: Syntax = {
  id: "json_reply",
  openers: ["{"],
  *read(reading): Task<Outcome> {
    const { input } = reading;
    const start = input.position - 1;
    while (input.skipping(SPACE)) yield;
    if (!(yield* input.sees('"calls"')) && !(yield* input.sees('"answer"'))) return "none";
    input.rewind(start);
    const literals = new LiteralReader(reading, "json");
    literals.enter();
    let answering = false;
    try {
      for (let count = 0; yield* literals.hasNext("}", count); count++) {
        const key = yield* literals.key();
        answering = key === "answer";
        if (key === "calls") yield* readCalls(reading);
        else if (answering && input.peek() === '"') yield* readAnswer(reading);
        else yield* literals.value();
      }
    } catch (fault) {
      // An answer that a limit cut short is still text. Any other fault may have cost a call.
      if (fault === CUT_OFF && answering) return "read";
      if (fault instanceof Fault) reading.open().expected = true;
      throw fault;
    }
    // This counts only if no call was found.
    reading.listener.noCall();
    return "read";
  },
};

function* readCalls(reading: Reading): Task {
  if (reading.input.peek() !== "[") throw reading.input.done ? CUT_OFF : malformed("the calls are not a list");
  yield* readJsonCalls(reading, true);
  reading.close();
}

/** Reports the answer as text, piece by piece as it arrives. */
function* readAnswer(reading: Reading): Task {
  yield* readString(
    reading,
    () => {},
    "json",
    (piece) => reading.listener.text(piece),
  );
}

export const jsonReplyProtocol: Protocol = defineProtocol({
  id: "json_reply",
  summary: "One JSON object with the calls and the answer",
  instruction:
    'Reply with only one JSON object:\n{"calls": [{"name": "TOOL_NAME", "arguments": {"ARGUMENT": VALUE}}], "answer": ""}\n' +
    'To answer without a tool, leave "calls" empty and write your whole answer in "answer".',
  syntaxes: [jsonReply, bareJson],
  nullOmits: true,
  writeCall: (call) => spacedJson({ name: call.name, arguments: call.arguments }),
  join: (calls) => `{"calls": [${calls.join(", ")}], "answer": ""}`,
});
