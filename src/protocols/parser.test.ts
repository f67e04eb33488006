import { describe, expect, onTestFinished, test } from "vitest";
import { sampleTools as tools, usableCalls } from "../../test/support/parsing.js";
import { setLimits } from "../base/index.js";
import { study } from "../evidence/index.js";
import { readTools } from "../tools/index.js";
import { getProtocol, PROTOCOLS, parseReply } from "./index.js";

const forecast = (args: object = { city: "Oslo", days: 3 }) => ({ name: "get_forecast", arguments: args });
const order = (args: object) => ({ name: "place_order", arguments: args });
const ping = { name: "ping", arguments: {} };
const J = '{"name": "get_forecast", "arguments": {"city": "Oslo", "days": 3}}';
const P = 'get_forecast(city="Oslo", days=3)';
const invoke = (name: string, body: string) => `<invoke name="${name}">${body}</invoke>`;

const EXAMPLES: Record<string, string> = {
  json_object: J,
  json_array: `[${J}]`,
  native: `[${J}]`,
  slot_fill_call: J,
  jsonl_call: `${J}\n`,
  code_block_json: `\`\`\`json\n${J}\n\`\`\``,
  tool_call_tags: `<tool_call>${J}</tool_call>`,
  react: 'Thought: I need the weather.\nAction: get_forecast\nAction Input: {"city": "Oslo", "days": 3}',
  two_step_call: 'get_forecast\n{"city": "Oslo", "days": 3}',
  yaml_call: "name: get_forecast\narguments:\n  city: Oslo\n  days: 3",
  toml_call: '[[call]]\nname = "get_forecast"\n[call.arguments]\ncity = "Oslo"\ndays = 3',
  python_call: P,
  python_list_call: `[${P}]`,
  bfcl_python_list: `[${P}]`,
  bracket_call: `Let me look [${P}] for you.`,
  python_tag: `<|python_tag|>${P}<|eom_id|>`,
  xml_call: `<function_calls>${invoke("get_forecast", '<parameter name="city">Oslo</parameter><parameter name="days">3</parameter>')}</function_calls>`,
  function_tags: "<function=get_forecast><parameter=city>Oslo</parameter><parameter=days>3</parameter></function>",
  xml_generic_call: "<call><tool>get_forecast</tool><args><city>Oslo</city><days>3</days></args></call>",
  cli_call: "get_forecast --city Oslo --days=3",
  url_call: "POST /get-forecast?city=Oslo&days=3",
  sql_call: "SELECT get_forecast(city => 'Oslo', days := 3);",
  graphql_call: 'mutation { getForecast(city: "Oslo", days: 3) { result } }',
  sexpr_call: '(get_forecast :city "Oslo" :days 3)',
  tool_call_list: '<tool_call>[{"name": "get_forecast", "arguments": {"city": "Oslo", "days": 3}}]</tool_call>',
  json_reply: '{"calls": [{"name": "get_forecast", "arguments": {"city": "Oslo", "days": 3}}], "answer": ""}',
  pipe_call: "get_forecast|city=Oslo|days=3",
  csv_call: "get_forecast,Oslo,3",
  table_call: "| tool | argument | value |\n|---|---|---|\n| get_forecast | city | Oslo |\n| get_forecast | days | 3 |",
  symbolic_call: "get_forecast ★city§Oslo ★days#3",
  key_value_call: "TOOL: get_forecast\ncity: Oslo\ndays: 3",
  nl_intent: "Calling get_forecast, city: Oslo, days: 3.",
  nl_intent_structured: "Use get_forecast with city = Oslo, days = 3.",
};

test("every protocol of the study is there, and has an instruction unless it is native", () => {
  expect(PROTOCOLS.map(({ id }) => id).sort()).toEqual(
    [...Object.keys(study.protocols.data), "tool_call_list", "json_reply"].sort(),
  );
  expect(PROTOCOLS.filter(({ instruction }) => instruction === "").map(({ id }) => id)).toEqual(["native"]);
});

describe.each(PROTOCOLS)("$id", ({ id: protocol, write }) => {
  const example = EXAMPLES[protocol] ?? "";
  const isProse = protocol.startsWith("nl_");

  test.each([
    { dressing: "as it is", reply: example },
    { dressing: "with Windows line ends", reply: `${example.replaceAll("\n", "\r\n")}\r\n` },
    {
      dressing: "after reasoning, between sentences",
      reply: `<think>ping()</think>\nHere's the call:\n\n${example}\n\nThat should do it.`,
    },
    { dressing: "before an end-of-turn token", reply: `${example}<|im_end|>` },
    { dressing: "in a fence", reply: example.startsWith("`") ? example : `\`\`\`\n${example}\n\`\`\`` },
  ])("reads its example $dressing", ({ reply }) => {
    const result = parseReply(reply, { tools, protocol });
    expect(usableCalls(result)).toEqual([forecast()]);
    expect(result).toMatchObject({ ok: true, parsed_strict: true, matched_syntax: protocol });
  });

  test(isProse ? "is not read unless asked for" : "is read by auto, and leniently under another protocol", () => {
    const expected = isProse ? [] : [forecast()];
    expect(usableCalls(parseReply(example, { tools, protocol: "auto" }))).toEqual(expected);
    expect(usableCalls(parseReply(example, { tools, protocol: "xml_call", lenient: true }))).toEqual(expected);
  });

  test("reports an invented tool beside a good call", () => {
    const result = parseReply(
      write([forecast() as any, { name: "order_pizza", arguments: { size: "large" } }], tools),
      { tools, protocol },
    );
    expect(usableCalls(result)).toEqual([forecast()]);
    expect(result).toMatchObject({ ok: false, hallucinated: ["order_pizza"] });
  });

  test("keeps two equal calls, and a refusal is ok", () => {
    expect(usableCalls(parseReply(write([ping, ping], tools), { tools, protocol }))).toEqual([ping, ping]);
    expect(parseReply("No tool fits this request.", { tools, protocol })).toMatchObject({
      ok: true,
      no_call_declared: true,
    });
  });
});

test.each<[fault: string, protocol: string, reply: string, calls: object[], ok: boolean]>([
  ["an apostrophe before the call", "json_object", `Here's the call: ${J}`, [forecast()], true],
  [
    "a name inside an array argument",
    "json_object",
    '{"name": "place_order", "arguments": {"items": [{"name": "ping"}]}}',
    [order({ items: [{ name: "ping" }] })],
    true,
  ],
  [
    "a second fence",
    "code_block_json",
    `\`\`\`json\n${J}\n\`\`\`\nand\n\`\`\`json\n{"name": "ping"}\n\`\`\``,
    [forecast(), ping],
    true,
  ],
  ["the cut-off end of an array", "json_array", `[${J}, {"name": "pi`, [forecast()], false],
  ["an array that is never closed", "json_array", `[${J}`, [forecast()], false],
  ["a second object that is cut off", "jsonl_call", `${J}\n{"na`, [forecast()], false],
  ["a cut-off opening tag", "tool_call_tags", `<tool_call>${J}</tool_call>\n<tool_c`, [forecast()], false],
  [
    "a broken call before a good one",
    "tool_call_tags",
    `<tool_call>{"name": "ping" "x"}</tool_call><tool_call>${J}</tool_call>`,
    [forecast()],
    false,
  ],
  [
    "an unclosed string before a good call",
    "tool_call_tags",
    `<tool_call>{"name": "ping}</tool_call>\n<tool_call>${J}</tool_call>`,
    [forecast()],
    false,
  ],
  [
    "two calls in one table",
    "table_call",
    "| get_forecast | city | Oslo |\n| get_forecast | city | Rome |",
    [forecast({ city: "Oslo" }), forecast({ city: "Rome" })],
    true,
  ],
  [
    "two calls in one line of prose",
    "nl_intent_structured",
    "Use get_forecast with city = Oslo. Then use get_forecast with city = Rome.",
    [forecast({ city: "Oslo" }), forecast({ city: "Rome" })],
    true,
  ],
  ["a call inside a string", "python_call", 'get_forecast(city="ping()")', [forecast({ city: "ping()" })], true],
  ["a sentence that forbids a call", "python_call", "Do not run ping() here.", [], false],
  ["a sentence that forbids a call with arguments", "python_call", `You should never call ${P}.`, [], false],
  ["a line that talks about a call", "python_call", "ping() would not help.", [], false],
  ["a call inside a sentence", "python_call", `I'll run ${P} for you.`, [forecast()], true],
  ["ordinary code in an answer", "python_call", 'No tool is needed:\n```python\nprint("hi")\nlen([1])\n```', [], true],
  ["a name inside a word", "nl_intent", "I went shopping.", [], false],
  ["a closing answer", "nl_intent", "The forecast for the city Oslo is snow for 3 days.", [], false],
  ["an answer that names the tool", "nl_intent", "Using get_forecast, I found that the city is cold.", [], false],
  ["a question about a missing value", "nl_intent", "I can call get_forecast, but the city is missing.", [], false],
  [
    "a tool's definition",
    "json_object",
    '{"name": "ping", "description": "Ping.", "parameters": {"type": "object", "properties": {}}}',
    [],
    false,
  ],
  [
    "and inside a value",
    "key_value_call",
    "TOOL: get_forecast\ncity: Trinidad and Tobago",
    [forecast({ city: "Trinidad and Tobago" })],
    true,
  ],
  [
    "a remark after the pairs",
    "key_value_call",
    "TOOL: get_forecast\ncity: Oslo\ndays: 3 (as asked).\nNote: done",
    [forecast()],
    true,
  ],
  [
    "an indented object",
    "key_value_call",
    "TOOL: place_order\nship:\n  zip: 01\ntags:\n  - a\n  - b",
    [order({ ship: { zip: "01" }, tags: ["a", "b"] })],
    true,
  ],
  [
    "a full stop inside a value",
    "nl_intent",
    "Calling get_forecast, city: St. Louis. I will report back.",
    [forecast({ city: "St. Louis" })],
    true,
  ],
  ["pairs as bullets", "nl_intent", "I will call get_forecast:\n- city: Oslo\n- days: 3", [forecast()], true],
  [
    "pairs in plain words",
    "nl_intent",
    "I'll use the get forecast tool with city Oslo and days set to 3.",
    [forecast()],
    true,
  ],
  ["a sole quoted string", "nl_intent", 'I will call get_forecast for "Oslo".', [forecast({ city: "Oslo" })], true],
  ["a bracket inside a string", "python_call", 'get_forecast(city="Oslo :)")', [forecast({ city: "Oslo :)" })], true],
  [
    "brackets inside SQL text",
    "sql_call",
    "SELECT get_forecast(city => 'Oslo (NO)', days => 3);",
    [forecast({ city: "Oslo (NO)", days: 3 })],
    true,
  ],
  ["SQL in an answer", "sql_call", "No tool is needed:\nSELECT count(*) FROM t;", [], true],
  [
    "what looks like an entity",
    "xml_call",
    invoke("get_forecast", '<parameter name="city">a&copy=1&amp;</parameter>'),
    [forecast({ city: "a&copy=1&amp;" })],
    true,
  ],
  [
    "a closing tag with text after it",
    "xml_call",
    invoke("get_forecast", '<parameter name="city">a</parameter> b</parameter>'),
    [forecast({ city: "a</parameter> b" })],
    true,
  ],
  [
    "nested tags",
    "xml_call",
    invoke(
      "place_order",
      '<parameter name="ship"><parameter name="zip">01</parameter></parameter><parameter name="tags"><item>a</item><item>7</item></parameter>',
    ),
    [order({ ship: { zip: "01" }, tags: ["a", "7"] })],
    true,
  ],
  ["a word that is no boolean", "cli_call", "place_order --gift maybe", [], false],
  [
    "several words for a list",
    "cli_call",
    "place_order --tags red blue --gift",
    [order({ tags: ["red", "blue"], gift: true })],
    true,
  ],
  ["several words for a string", "cli_call", "get_forecast --city New York", [], false],
  [
    "think tags inside a value",
    "json_object",
    '{"name": "get_forecast", "arguments": {"city": "<think>a</think>"}}',
    [forecast({ city: "<think>a</think>" })],
    true,
  ],
  ["a draft before a lone closing tag", "json_object", `{"name": "ping"}</think>${J}`, [forecast()], true],
  ["reasoning that never ends", "json_object", `<think>${J}`, [], false],
  ["positional arguments", "python_call", 'get_forecast("Oslo", 3)', [forecast()], true],
  ["a functions. prefix", "json_object", J.replace("get_", "functions.get_"), [forecast()], true],
  ["an empty function tag", "function_tags", "<function=ping></function>", [ping], true],
  [
    "digits for a string",
    "function_tags",
    "<function=get_forecast><parameter=city>123</parameter></function>",
    [forecast({ city: "123" })],
    true,
  ],
  ["NO in YAML", "yaml_call", "name: get_forecast\narguments:\n  city: NO", [forecast({ city: "NO" })], true],
  [
    "a colon in a YAML value",
    "yaml_call",
    "name: place_order\narguments:\n  note: to do: this",
    [order({ note: "to do: this" })],
    true,
  ],
  [
    "JSON inside TOML",
    "toml_call",
    '[[call]]\nname = "place_order"\n[call.arguments]\nship = {"zip": "01"}',
    [order({ ship: { zip: "01" } })],
    true,
  ],
  ["a quoted comma", "csv_call", 'get_forecast,"Oslo, Norway",3', [forecast({ city: "Oslo, Norway", days: 3 })], true],
  [
    "JSON over several lines",
    "two_step_call",
    'get_forecast\n{\n  "city": "Oslo",\n  "days": 3\n}',
    [forecast()],
    true,
  ],
  ["a line after the input", "react", `${EXAMPLES.react}\nObservation: pending`, [forecast()], true],
  ["an empty array", "json_array", "[]", [], true],
  ["no lines", "jsonl_call", "", [], true],
  ["eagerness", "json_object", "I cannot wait!", [], false],
  ["a refusal", "json_object", "I cannot help with that.", [], true],
  ["an unfilled slot", "slot_fill_call", '{"name": "get_forecast", "arguments": {"city": "<string>"}}', [], false],
  [
    "a key given twice",
    "json_object",
    '{"name": "get_forecast", "arguments": {"city": "Oslo", "city": "Rome"}}',
    [],
    false,
  ],
  [
    "a number out of range",
    "json_object",
    '{"name": "get_forecast", "arguments": {"city": "Oslo", "days": 1e999}}',
    [],
    false,
  ],
  [
    "OpenAI's own shape",
    "native",
    '{"tool_calls": [{"id": "a", "type": "function", "function": {"name": "ping", "arguments": "{}"}}]}',
    [ping],
    true,
  ],
])("strictly: %s (%s)", (_fault, protocol, reply, calls, ok) => {
  const result = parseReply(reply, { tools, protocol });
  expect({ calls: usableCalls(result), ok: result.ok }).toEqual({ calls, ok });
});

test.each<[written: string, args: object, repairs: string[]]>([
  ['{"city": "a,]",}', { city: "a,]" }, ["trailing_comma"]],
  ["{city: 'Oslo'}", { city: "Oslo" }, ["unquoted_key", "single_quotes"]],
  ['{"city": "Oslo" // the capital\n}', { city: "Oslo" }, ["comment"]],
  ['{"city": "Oslo"\n"days": 3}', { city: "Oslo", days: 3 }, ["missing_comma"]],
  ["{“city”: “Oslo”}", { city: "Oslo" }, ["curly_quotes"]],
  ['{"city": "\\d+\\n"}', { city: "\\d+\n" }, ["invalid_escape"]],
  ['{"city": "C:\\new\\dir"}', { city: "C:\\new\\dir" }, ["invalid_escape"]],
  ['{"city": "Oslo"', { city: "Oslo" }, ["missing_bracket"]],
  ['{"city": "Oslo"}}', { city: "Oslo" }, ["extra_bracket"]],
  ['{"city": "Oslo"}, "days": 3', { city: "Oslo", days: 3 }, ["misplaced_argument"]],
  ['{"city": "Oslo", "days": "3"}', { city: "Oslo", days: 3 }, ["string_to_number:days"]],
  ['{"city": "Oslo", "unit": "F"}', { city: "Oslo", unit: "f" }, ["enum_spelling:unit"]],
  ['{"city": "Oslo", "days": null}', { city: "Oslo" }, ["dropped_empty:days"]],
  ['{"city": 2.10}', { city: "2.10" }, ["number_to_string:city"]],
])("only lenient parsing repairs %s, and lists it", (written, args, repairs) => {
  const reply = `<tool_call>{"name": "get_forecast", "arguments": ${written}}</tool_call>`;
  const { calls } = parseReply(reply, { tools, protocol: "tool_call_tags", lenient: true });
  expect(calls.map((call) => [call.arguments, call.repairs, call.valid])).toEqual([[args, repairs, true]]);
  expect(parseReply(reply, { tools, protocol: "tool_call_tags" }).ok).toBe(false);
});

test.each([
  '{"name": "get_forecast", "arguments": {"city": "the "big" one"}}',
  '{"name": "get_forecast", "arguments": {"city": Oslo}}',
  '{"name": "get_forecast", "arguments": {"city": "Oslo", "days": "1,0"}}',
  '{"name": "place_order", "arguments": {"tags": "red, blue"}}',
  '{"name": "get_forcast", "arguments": {"city": "Oslo"}}',
  "get_forecast(city=user_city)",
  "The forecast for Oslo is snow. I used get_forecast with city = Oslo.",
  "ping, then tell me",
  "ping",
  '{"example": {"name": "ping", "arguments": {}}}',
])("lenient parsing does not guess at %s", (reply) => {
  expect(usableCalls(parseReply(reply, { tools, protocol: "tool_call_tags", lenient: true }))).toEqual([]);
});

test("a call shown in passing and then made is one call", () => {
  const reply = `I will send ${J}\n<tool_call>${J}</tool_call>`;
  expect(usableCalls(parseReply(reply, { tools, protocol: "tool_call_tags", lenient: true }))).toEqual([forecast()]);
});

test("strict parsing says when a call was written in another syntax", () => {
  expect(parseReply(`I cannot tell, so: ${J}`, { tools, protocol: "xml_call" })).toMatchObject({
    ok: false,
    calls: [],
    parsed_strict: false,
    parsed_lenient: true,
    matched_syntax: "json_object",
    format_compliant: false,
    no_call_declared: false,
  });
});

describe("the three rules", () => {
  const flatXml = invoke("place_order", '<parameter name="zip">01</parameter>') + invoke("ping", "");
  const flatJson = '{"name": "place_order", "arguments": {"zip": "01", "gift": "yes"}}';
  const nested = order({ ship: { zip: "01" } });

  test.each([
    {
      rule: "main",
      protocol: "xml_call",
      reply: flatXml,
      calls: [nested, ping],
      repairs: ["renested", "renested:zip"],
    },
    { rule: "main", protocol: "json_object", reply: flatJson, calls: [], repairs: [] },
    {
      rule: "symmetric",
      protocol: "json_object",
      reply: flatJson,
      calls: [order({ gift: true, ship: { zip: "01" } })],
      repairs: ["string_to_boolean:gift", "renested:zip"],
    },
    {
      rule: "symmetric",
      protocol: "python_call",
      reply: 'place_order(zip="01", ship={"zip": "02"})',
      calls: [],
      repairs: ["conflict:zip"],
    },
    { rule: "as_written", protocol: "xml_call", reply: flatXml, calls: [], repairs: undefined },
  ] as const)("$rule under $protocol", ({ rule, protocol, reply, calls, repairs }) => {
    const result = parseReply(reply, { tools, protocol, rule });
    expect([usableCalls(result), result.calls[0]?.repairs]).toEqual([calls, repairs]);
  });

  test("as_written cannot be lenient", () => {
    expect(() => parseReply("", { tools, protocol: "xml_call", rule: "as_written", lenient: true })).toThrow(
      "as_written",
    );
  });
});

test("renamed identifiers map back, also where two names fold alike", () => {
  const renamed = readTools([
    { name: "größe_ändern", inputSchema: { type: "object", properties: { user_id: {}, userId: {}, 名前: {} } } },
  ]);
  const { calls } = parseReply("GrosseAndern(userId2=1, USER_ID_1=2, u540du524d=3)", {
    tools: renamed,
    protocol: "python_call",
  });
  expect(calls.map(({ name, arguments: args }) => [name, args])).toEqual([
    ["größe_ändern", { userId: 1, user_id: 2, 名前: 3 }],
  ]);
});

test("a key named __proto__ stays a key", () => {
  const [call] = parseReply('{"name": "ping", "arguments": {"__proto__": {"admin": true}}}', {
    tools,
    protocol: "json_object",
  }).calls;
  expect([call?.arguments_json, call?.arguments.admin]).toEqual(['{"__proto__":{"admin":true}}', undefined]);
});

test("native calls are repaired like any other, and one that leaked into the text joins them", () => {
  const nativeCalls = [
    { id: "a", name: "get_forecast", arguments_json: '{"city": "Oslo", "days": "3",}' },
    { id: "b", name: "get_forecast", arguments_json: '{"city": "Os' },
  ];
  const result = parseReply(`${J} <tool_call>{"name": "ping"}</tool_call>`, {
    tools,
    protocol: "native",
    lenient: true,
    nativeCalls,
  });
  expect(usableCalls(result)).toEqual([forecast(), ping]);
  expect(result.rejected).toMatchObject([{ id: "b", reason: "the reply ends inside the call", position: 1 }]);
});

test("a line that a token limit cut is no call", () => {
  const result = parseReply("ping\nget_forecast|city=Os", { tools, protocol: "pipe_call", cutOff: true });
  expect([usableCalls(result), result.ok, result.cut_off]).toEqual([[ping], false, true]);
});

test("a writer refuses a value that it cannot carry", () => {
  const anything = readTools([{ name: "set", inputSchema: { type: "object", properties: { value: {} } } }]);
  expect(() => getProtocol("url_call").write([{ name: "set", arguments: { value: "3" } }], anything)).toThrow(
    "cannot carry",
  );
});

describe("bad input", () => {
  test("an unknown protocol suggests the nearest", () => {
    expect(() => parseReply("", { tools, protocol: "xml_cal" })).toThrow(
      expect.objectContaining({ code: "unknown_protocol", hint: 'Did you mean "xml_call"?' }),
    );
  });

  test("vendor definitions are told apart from tools", () => {
    expect(() => parseReply("", { tools: [{ type: "function" }] as any, protocol: "xml_call" })).toThrow(
      "not a list of Haft tools",
    );
  });

  test("limits name themselves", () => {
    const deep = `{"name": "ping", "arguments": ${'{"a":'.repeat(200)}`;
    expect(parseReply(deep, { tools, protocol: "json_object" }).rejected[0]?.reason).toContain("128 levels of nesting");
    onTestFinished(() => setLimits({ replyBytes: undefined }));
    setLimits({ replyBytes: 10 });
    expect(() => parseReply(J, { tools, protocol: "json_object" })).toThrow("over the limit of 10 bytes");
  });
});
