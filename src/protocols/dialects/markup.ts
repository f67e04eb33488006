import { SPACE, type Task } from "../reading/cursor.js";
import { CUT_OFF, ignored, type Outcome, type Syntax } from "../reading/syntax.js";
import { harmony } from "./harmony.js";
import { REASONING_SYNTAXES } from "./reasoning.js";

const WRAPPER_TAGS = [
  ...["function_calls", "function_call", "minimax:tool_call", "seed:tool_call", "TOOLCALL"],
  ...["tool_calls", "function_calls", " calls"].map((tag) => `｜DSML｜${tag}`),
];

/** What goes around a run of calls. It carries nothing, but a reply that ends on it was cut off. */
const wrapper: Syntax = {
  id: "markup",
  openers: [
    ...WRAPPER_TAGS.map((tag) => `<${tag}>`),
    "<｜tool▁calls▁begin｜>",
    "<|tool_calls_section_begin|>",
    "<|open|>tools<|sep|>",
  ],
  *read(reading): Task<Outcome> {
    while (reading.input.skipping(SPACE)) yield;
    if (!reading.input.done) return "read";
    reading.open().expected = true;
    throw CUT_OFF;
  },
};

/** Markers that no call accounts for. Where a syntax starts with the same one, that syntax is tried first. */
const strayMarkers = ignored(
  ...["tool_call", "tool_calls", "tool_use"].flatMap((tag) => [`<${tag}>`, `</${tag}>`]),
  ...[...WRAPPER_TAGS, "function", "invoke"].map((tag) => `</${tag}>`),
  ...["<|close|>tools<|sep|>", "<|im_start|>assistant", "<|start_header_id|>assistant", "<end_of_turn>", "<turn|>"],
  ...["<|tool_call>", "<tool_call|>", "<|tool_response>", "<start_function_call>", "<end_function_call>"],
  ...["<start_function_response>", "[TOOL_CALLS]", "[TOOL_REQUEST]", "[END_TOOL_REQUEST]"],
);

/** Where no call can be meant, the markers of calls are text like any other. */
export const markersAsText: Syntax = {
  id: "markup",
  openers: [...(wrapper.openers ?? []), ...(strayMarkers.openers ?? [])].filter((marker) =>
    /call|function|invoke|tool/i.test(marker),
  ),
  // biome-ignore lint/correctness/useYield: the opener was all that there is to read
  *read() {
    return "text";
  },
};

/** Any other special token, such as `<|eot_id|>`. */
const specialToken: Syntax = {
  id: "markup",
  openers: ["<|", "<｜"],
  *read({ input }): Task<Outcome> {
    const name = yield* input.take(/[\w▁]*/y, 48);
    return name !== "" && (input.done || (yield* input.accept("|>")) || (yield* input.accept("｜>"))) ? "read" : "none";
  },
};

/** `</s>` is also HTML, so it is a marker only where it ends the reply. */
const endOfSequence: Syntax = {
  id: "markup",
  openers: ["</s>"],
  *read({ input, lead }): Task<Outcome> {
    while (input.skipping(SPACE)) yield;
    return input.done && !lead.includes("<s>") ? "read" : "none";
  },
};

/** Read under every protocol, strict or lenient: reasoning holds no call, and no marker is text. */
export const ALWAYS_READ: readonly Syntax[] = [
  ...REASONING_SYNTAXES,
  harmony,
  wrapper,
  strayMarkers,
  specialToken,
  endOfSequence,
];
