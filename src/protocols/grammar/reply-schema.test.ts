import { expect, test } from "vitest";
import type { Json, JsonObject } from "../../base/index.js";
import { type Tool, validateValue } from "../../tools/index.js";
import { compileReplySchema, createReplyParser, parseReply, type ReplySchemaOptions } from "../index.js";

const node = {
  type: "object",
  properties: { id: { type: "integer" }, next: { $ref: "#/$defs/Node" } },
  required: ["id"],
};
const tools: Tool[] = [
  {
    name: "walk",
    description: "",
    inputSchema: {
      type: "object",
      properties: {
        from: { $ref: "#/$defs/Node" },
        mode: { oneOf: [{ const: "fast" }, { const: 2 }] },
        note: { type: ["string", "null"] },
      },
      required: ["from"],
      $defs: { Node: node },
    },
  },
  { name: "ping", description: "", inputSchema: { type: "object" } },
];
const protocol = "json_reply";
const walk = (args: JsonObject) => ({ name: "walk", arguments: args });
const ping = { name: "ping", arguments: {} };
const fits = (reply: Json, options?: ReplySchemaOptions) => validateValue(compileReplySchema(tools, options), reply).ok;

test("the schema takes valid calls or an answer, and nothing else", () => {
  const deep = (id: Json) => walk({ from: { id: 1, next: { id: 2, next: { id } } }, mode: 2 });
  const lists = [
    [],
    [deep(3), ping],
    [deep("3")],
    [walk({})],
    [{ ...ping, name: "pong" }],
    [{ ...ping, name: "walk" }],
  ];
  expect(lists.map((calls) => fits({ calls, answer: "" }))).toEqual([true, true, false, false, false, false]);
});

test("it keeps to the tool choice, and to one call", () => {
  expect([[], [ping]].map((calls) => fits({ calls }, { toolChoice: "required" }))).toEqual([false, true]);
  expect(fits({ calls: [ping] }, { toolChoice: { name: "walk" } })).toBe(false);
  expect(fits({ calls: [ping, ping], answer: "" }, { parallelCalls: false })).toBe(false);
  expect(compileReplySchema(tools, { toolChoice: "none" }).required).toEqual(["answer"]);
});

test("in the strict form every field is written, and null leaves an optional one out", () => {
  const reply = { calls: [walk({ from: { id: 1, next: { id: 2, next: null } }, mode: null, note: null })], answer: "" };
  expect(fits(reply, { strict: true })).toBe(true);
  expect(fits({ ...reply, calls: [walk({ from: { id: 1 } })] }, { strict: true })).toBe(false);
  const { ok, calls } = parseReply(JSON.stringify(reply), { tools, protocol });
  expect([ok, calls[0]?.arguments]).toEqual([true, { from: { id: 1, next: { id: 2 } }, note: null }]);
});

test("limits that servers refuse are left to validation", () => {
  const properties = {
    a: { type: "string", pattern: "^[a-z]+(-[0-9]{2})?$", maxLength: 9 },
    b: { type: "string", pattern: "\\d", maxLength: 9000, format: "uri" },
  };
  const schema: any = compileReplySchema([{ name: "f", description: "", inputSchema: { properties } }]);
  expect(schema.properties.calls.items.properties.arguments.properties).toEqual({
    a: properties.a,
    b: { type: "string" },
  });
});

test("the answer streams as text, and a call inside it is not one", () => {
  const answer = `Like "this":\n${JSON.stringify(ping)} 📌`;
  const parser = createReplyParser({ tools, protocol, lenient: true });
  const reply = JSON.stringify({ calls: [], answer }, null, 2);
  const events = reply.split("").flatMap((unit) => parser.push(unit));
  expect(events.length).toBeGreaterThan(20);
  expect(events.map((event) => (event.type === "text" ? event.text : "!")).join("")).toBe(answer);
  expect(parser.end()).toMatchObject([{ result: { ok: true, calls: [], text: answer, no_call_declared: true } }]);
});

test.each([
  [
    '{"answer": "Looking.", "calls": [{"name": "ping", "arguments": {}}]}',
    false,
    { ok: true, calls: [ping], text: "Looking." },
  ],
  ['{"answer": "Hello"}', false, { ok: true, calls: [], text: "Hello" }],
  ['{"calls": [], "answer": "It is sun', true, { ok: false, cut_off: true, rejected: [], text: "It is sun" }],
  ['{"calls": [{"name": "ping", "arguments": {}}, {"name": "wa', true, { ok: false, calls: [ping], rejected: [{}] }],
  [
    '{"calls": "ping", "answer": ""}',
    false,
    { ok: false, rejected: [{ reason: "malformed call: the calls are not a list" }] },
  ],
])("reads %s", (reply, cutOff, expected) => {
  expect(parseReply(reply, { tools, protocol, cutOff })).toMatchObject(expected);
  expect(parseReply(reply, { tools, protocol, cutOff, lenient: true })).toMatchObject(expected);
});
