import { describe, expect, test } from "vitest";
import { accepts, sampler } from "../../../test/support/grammar.js";
import { type JsonObject, Random } from "../../base/index.js";
import { followGrammar } from "../../models/local/forced-text.js";
import type { Tool } from "../../tools/index.js";
import { compileGrammar, type GrammarOptions, PROTOCOLS, parseReply } from "../index.js";

const tool = (name: string, properties: JsonObject, required: string[] = []): Tool => ({
  name,
  description: "",
  inputSchema: { type: "object", properties, required },
});

const tools = [
  tool(
    "get_forecast",
    {
      city: { type: "string" },
      days: { type: "integer", minimum: 1, maximum: 14 },
      unit: { enum: ["c", "f", "2", "<k", null] },
      code: { type: ["string", "null"], pattern: "^[A-Z]{2}-\\d+$" },
      note: { type: "string", minLength: 2, maxLength: 30 },
      "x:stops": {
        type: "array",
        items: { type: "object", properties: { at: { type: "string" }, wet: { type: "boolean" } }, required: ["at"] },
      },
    },
    ["city"],
  ),
  tool("ping", {}),
];
const oslo = { name: "get_forecast", arguments: { city: "Oslo", days: 3 } };
const ping = { name: "ping", arguments: {} };

describe.each(PROTOCOLS.filter(({ grammar }) => grammar))("$id", (protocol) => {
  const grammar = (options: Partial<GrammarOptions> = {}) => compileGrammar(tools, { protocol, ...options }) as string;
  const [auto, required] = [grammar(), grammar({ toolChoice: "required" })];
  const call = protocol.write([oslo], tools);
  const invalid = protocol.write([{ name: "get_forecast", arguments: { city: "Oslo", days: 99 } }], tools);

  test("accepts what the protocol writes, alone or after prose or reasoning", () => {
    const stops = [{ at: "</parameter></city>", wet: true }];
    const awkward = { city: ' <b>"Ås"</b>\n', unit: "<k", code: null, note: "a\n<b>", "x:stops": stops };
    const several = protocol.write([oslo, ping, { ...oslo, arguments: awkward }], tools);
    for (const reply of [call, several, `Let me look.\n${call}`, `<think>${invalid}</think>\n\n${call}`])
      expect(accepts(auto, reply), reply).toBe(true);
  });

  test.each(["", "No tool fits.", "1 < 2, and <b>this</b> (é) is a [link].\n- Item"])(
    "accepts the prose %j",
    (prose) => {
      expect([accepts(auto, prose), accepts(required, prose)]).toEqual([true, false]);
    },
  );

  test("refuses an invalid or invented call, wherever it stands", () => {
    for (const bad of [invalid, protocol.write([{ name: "order_pizza", arguments: { size: 1 } }])])
      for (const reply of [
        bad,
        `Sure: ${bad}`,
        `Sure.\n${bad}`,
        `<<${bad}`,
        `${call}\n${bad}`,
        `<think></think>${bad}`,
      ])
        expect(accepts(auto, reply), reply).toBe(false);
  });

  test("keeps to the tool choice, and to one call", () => {
    const replies = [call, protocol.write([ping], tools), protocol.write([oslo, oslo], tools), "Hello."];
    const taken = (options: Partial<GrammarOptions>) => replies.map((reply) => accepts(grammar(options), reply));
    expect(taken({ toolChoice: { name: "ping" } })).toEqual([false, true, false, false]);
    expect(taken({ toolChoice: "none" })).toEqual([false, false, false, true]);
    expect(taken({ parallelCalls: false })).toEqual([true, true, false, true]);
  });

  test("its random calls parse strictly and are valid", () => {
    const next = sampler(required, new Random(protocol.id));
    for (const reply of Array.from({ length: 60 }, next))
      expect(parseReply(reply, { tools, protocol }), reply).toMatchObject({ ok: true, parsed_strict: true });
  });

  test("no mangled call that it takes for prose is read as an invalid call", () => {
    const random = new Random(protocol.id);
    for (let count = 0; count < 300; count++) {
      const at = random.integer(0, Math.min(invalid.length, 40));
      const filler = random.pick(["", " ", "\n", "\t", "'", "`", "x", ": "]);
      const reply = invalid.slice(0, at) + filler + invalid.slice(at + random.integer(0, 2));
      const calls = accepts(auto, reply) ? parseReply(reply, { tools, protocol }).calls : [];
      expect(
        calls.filter(({ valid }) => !valid),
        reply,
      ).toEqual([]);
    }
  });
});

test("a protocol without a grammar gives none", () => {
  expect(compileGrammar(tools, { protocol: "yaml_call" })).toBeUndefined();
});

test.each([
  ["tool_call_list", "<tool_call>[]</tool_call>"],
  ["json_array", "[]"],
])("%s can say that there is no call, unless one is required", (protocol, reply) => {
  expect(accepts(compileGrammar(tools, { protocol }) as string, reply)).toBe(true);
  expect(accepts(compileGrammar(tools, { protocol, toolChoice: "required" }) as string, reply)).toBe(false);
  expect(parseReply(reply, { tools, protocol })).toMatchObject({ ok: true, no_call_declared: true });
});

test("function_tags takes Qwen3-Coder's layout", () => {
  const parameters = "<parameter=city>\nOslo\n</parameter>\n<parameter=days>\n3\n</parameter>";
  const reply = `<tool_call>\n<function=get_forecast>\n${parameters}\n</function>\n</tool_call>`;
  expect(accepts(compileGrammar(tools, { protocol: "function_tags" }) as string, reply)).toBe(true);
  expect(parseReply(reply, { tools, protocol: "function_tags" }).calls).toMatchObject([oslo]);
});

test("reasoning that the template opened is free, and must be closed", () => {
  const gbnf = compileGrammar(tools, { protocol: "tool_call_tags", reasoning: "open" }) as string;
  const replies = ["<tool_call>x</think>Hi", "Hi", "a</think><tool_call>x", "a</thought><tool_call>x</think>"];
  expect(replies.map((reply) => accepts(gbnf, reply))).toEqual([true, false, false, false]);
});

test("a required call is forced up to the model's first real choice", () => {
  const options = {
    protocol: "tool_call_list",
    toolChoice: "required",
    reasoning: "none",
    parallelCalls: false,
  } as const;
  let follower = followGrammar(compileGrammar(tools, options) as string);
  const forcedAfter = (text: string) => {
    const forced = follower?.after(text)?.forced();
    follower = follower?.after(text + forced);
    return forced;
  };
  expect(["", "g", 'Oslo",', "d", "3}"].map(forcedAfter)).toEqual([
    '<tool_call>[{"name": "',
    'et_forecast", "arguments": {"city": "',
    ' "',
    'ays": ',
    "}]</tool_call>",
  ]);
  expect(follower?.isFinished()).toBe(true);
});

test("a call that is required but impossible is an error, and otherwise the tool is left out", () => {
  const impossible = [tool("f", { a: false }, ["a"])];
  expect(() => compileGrammar(impossible, { protocol: "json_object", toolChoice: "required" })).toThrow(
    /no valid call/,
  );
  expect(compileGrammar(impossible, { protocol: "json_object" })).toBe(compileGrammar([], { protocol: "json_object" }));
  expect(() => compileGrammar(tools, { protocol: "json_object", toolChoice: { name: "pong" } })).toThrow(/pong/);
});
