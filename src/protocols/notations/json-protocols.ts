import type { Json } from "../../base/index.js";
import type { ToolCall } from "../../tools/index.js";
import { reservedMarkers } from "../grammar/call-grammar.js";
import { sequence } from "../grammar/expression.js";
import { defineProtocol, type Protocol } from "../protocol.js";
import { bareJson } from "./bare-json.js";
import { aloneOrInArray, BARE_JSON, inArray, JSON_CALL } from "./json-grammar.js";
import { spacedJson } from "./spaced-json.js";
import { toolCallTag } from "./tool-call-tag.js";

const SHAPE = '{"name": "TOOL_NAME", "arguments": {"ARGUMENT": VALUE}}';

const writeCall = (call: ToolCall): string => spacedJson({ name: call.name, arguments: call.arguments });
const asArray = (calls: readonly string[]): string => `[${calls.join(", ")}]`;
const oneOrArray = (calls: readonly string[]): string => (calls.length === 1 ? calls.join("") : asArray(calls));
const json = { syntaxes: [bareJson], writeCall };
const bare = { ...JSON_CALL, reserved: BARE_JSON };
const tagged = { ...JSON_CALL, reserved: reservedMarkers(...(toolCallTag.openers ?? [])) };

function hasUnfilledSlot(value: Json): boolean {
  if (typeof value === "string") return /^<[^<>]+>$/.test(value);
  return typeof value === "object" && value !== null && Object.values(value).some(hasUnfilledSlot);
}

export const jsonProtocols: Protocol[] = [
  defineProtocol({
    ...json,
    id: "json_object",
    summary: "A JSON object with the name and the arguments",
    instruction: `To call a tool, reply with only this JSON:\n${SHAPE}\nFor several calls, put such objects in one JSON array.`,
    join: oneOrArray,
    grammar: { ...bare, calls: aloneOrInArray },
  }),
  defineProtocol({
    ...json,
    id: "json_array",
    summary: "A JSON array of calls",
    instruction: `Reply with only a JSON array that holds one object for each call:\n[${SHAPE}]\nIf there is nothing to call, reply with [].`,
    join: asArray,
    grammar: { ...bare, calls: inArray, noCall: "[]", breaks: "\n " },
  }),
  defineProtocol({ ...json, id: "native", summary: "The endpoint's own tool calls", instruction: "", join: asArray }),
  defineProtocol({
    ...json,
    id: "slot_fill_call",
    summary: "The tool's JSON template, filled in",
    instruction:
      "To call a tool, copy its template and put a real value in place of each <slot>. Delete the optional slots that you do not need. " +
      `Reply with only the finished JSON:\n${SHAPE}\nFor several calls, put the finished templates in one JSON array.`,
    join: oneOrArray,
    refuses: (args) => (hasUnfilledSlot(args) ? "a slot of the template was left unfilled" : undefined),
    grammar: { ...bare, calls: aloneOrInArray },
  }),
  defineProtocol({
    ...json,
    id: "jsonl_call",
    summary: "One JSON call a line",
    instruction: `Write each call as JSON on a line of its own, and nothing else:\n${SHAPE}\nIf there is nothing to call, write no such line.`,
    silenceDeclares: true,
    grammar: { ...bare, calls: (call, several) => several(call, "\n") },
  }),
  defineProtocol({
    ...json,
    id: "code_block_json",
    summary: "A JSON call in a fenced code block",
    instruction: `To call a tool, reply with one fenced block:\n\`\`\`json\n${SHAPE}\n\`\`\`\nFor several calls, put a JSON array of them in the block.`,
    join: (calls) => `\`\`\`json\n${oneOrArray(calls)}\n\`\`\``,
    grammar: {
      ...bare,
      calls: (call, several) => sequence("```json\n", aloneOrInArray(call, several), "\n```"),
    },
  }),
  defineProtocol({
    id: "tool_call_tags",
    summary: "A JSON call between <tool_call> tags",
    instruction: `To call a tool, reply with its name and arguments as JSON between tags:\n<tool_call>\n${SHAPE}\n</tool_call>\nWrite one such block for each call.`,
    syntaxes: [toolCallTag],
    writeCall: (call) => `<tool_call>\n${writeCall(call)}\n</tool_call>`,
    grammar: { ...tagged, calls: (call, several) => several(sequence("<tool_call>\n", call, "\n</tool_call>"), "\n") },
  }),
  // SmolLM2 was trained on this shape. The study did not measure it.
  defineProtocol({
    id: "tool_call_list",
    summary: "A JSON array of calls between <tool_call> tags",
    instruction: `Write the calls as a JSON array between tags:\n<tool_call>[{"name": "tool_name", "arguments": {"parameter": "value"}}]</tool_call>\nIf no tool can do what is asked, leave the array empty: <tool_call>[]</tool_call>`,
    syntaxes: [toolCallTag],
    writeCall,
    join: (calls) => `<tool_call>${asArray(calls)}</tool_call>`,
    grammar: {
      ...tagged,
      calls: (call, several) => sequence("<tool_call>", inArray(call, several), "</tool_call>"),
      noCall: "<tool_call>[]</tool_call>",
    },
  }),
];
