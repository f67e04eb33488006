import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseJson, Random, stringifyJson } from "../src/base/index.js";
import { loadBackend } from "../src/models/local/runtime.js";
import { compileGrammar, compileReplySchema, PROTOCOLS, type Protocol, parseReply } from "../src/protocols/index.js";
import { makeObject } from "../src/score/made-up-values.js";
import {
  argumentsView,
  describeProblems,
  mapSchemas,
  readTools,
  type Tool,
  type ToolCall,
  validateArguments,
  validateValue,
} from "../src/tools/index.js";
import { dataPath } from "./support/files.js";
import { sampler } from "./support/grammar.js";

const folder = dataPath("mcp");
const servers = readdirSync(folder)
  .filter((file) => file.endsWith(".json"))
  .map((file) => readTools(parseJson(readFileSync(join(folder, file), "utf8"))));
const everyTool = servers.flat();

/** What the grammar leaves to validation. docs/grammars.md has the same list. */
const UNEXPRESSED = [
  ...["uniqueItems", "multipleOf", "contains", "maxProperties", "not", "if"],
  ...["dependentRequired", "dependentSchemas", "dependencies"],
];

/** One protocol for each way of writing arguments takes every tool. The others differ only in what is around them. */
const IN_FULL = ["tool_call_list", "xml_call", "python_call"];

const { llama } = await loadBackend(undefined, { download: true });

/** llama.cpp's own parser and matcher. It throws for a grammar that it cannot read. */
async function matcher(gbnf: string): Promise<(text: string) => boolean> {
  const grammar = (await llama.createGrammar({ grammar: gbnf })) as { _testText(text: string): boolean };
  return (text) => grammar._testText(text);
}

/** The tool without those keywords, and with `oneOf` free to match twice. */
function expressible(tool: Tool): Tool {
  const inputSchema = mapSchemas(tool.inputSchema, ({ oneOf, ...schema }) => ({
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => !UNEXPRESSED.includes(keyword))),
    ...(oneOf !== undefined && { anyOf: oneOf }),
  }));
  return { ...tool, inputSchema };
}

function faultsOf(reply: string, tool: Tool, protocol: Protocol): string[] {
  const { calls, rejected } = parseReply(reply, { tools: [tool], protocol });
  // No grammar can keep a map from repeating a key. A declared field must never be repeated.
  const repeatsMapKey = (reason: string) => {
    const key = /(".*") is given twice/.exec(reason)?.[1];
    return key !== undefined && !stringifyJson(tool.inputSchema).includes(`${key}:`);
  };
  return [
    ...(calls.length + rejected.length === 0 ? ["no call was read"] : []),
    ...rejected
      .map(({ reason }) => reason)
      .filter((reason) => !repeatsMapKey(reason) && !reason.includes("left unfilled")),
    ...calls.flatMap(({ validation }) => describeProblems(validation)),
  ];
}

/** Valid calls that were made up from the schema, with no help from the grammar. */
function validCalls(tool: Tool): ToolCall[] {
  const random = new Random(tool.name);
  return (["minimum", "ordinary", "maximum"] as const)
    .map((kind) => ({ name: tool.name, arguments: makeObject(argumentsView(tool), { kind, random }) }))
    .filter((call) => validateArguments(tool, call.arguments).ok);
}

test.each(PROTOCOLS.filter(({ grammar }) => grammar))("$id holds real tools to valid calls", async (protocol) => {
  const random = new Random(protocol.id);
  const tools = IN_FULL.includes(protocol.id) ? everyTool : random.shuffle(everyTool).slice(0, 200);
  const faults: string[] = [];
  let written = 0;
  for (const tool of tools) {
    const gbnf = compileGrammar([tool], { protocol, toolChoice: "required", reasoning: "none" }) as string;
    const accepts = await matcher(gbnf);
    const judged = expressible(tool);
    for (const reply of Array.from({ length: 3 }, sampler(gbnf, random))) {
      const found = accepts(reply) ? faultsOf(reply, judged, protocol) : ["llama.cpp refuses it"];
      faults.push(...found.map((fault) => `${tool.name}: ${fault} in ${reply}`));
    }
    for (const call of validCalls(tool)) {
      const reply = protocol.write([call], [tool]);
      if (!accepts(reply)) faults.push(`${tool.name}: the grammar refuses ${reply}`);
      written++;
    }
  }
  expect(faults).toEqual([]);
  expect(written).toBeGreaterThan(tools.length * 2.5);
});

test("one grammar holds all 2,417 tools, and prose cannot open a call of its own", async () => {
  const tools = servers.flatMap((list, at) => list.map((tool) => ({ ...tool, name: `s${at}__${tool.name}` })));
  const accepts = await matcher(compileGrammar(tools, { protocol: "tool_call_list" }) as string);
  const calls = new Random(1).shuffle(tools).slice(0, 20).flatMap(validCalls);
  const list = PROTOCOLS.find(({ id }) => id === "tool_call_list") as Protocol;
  const replies = [
    `Sure. ${list.write(calls, tools)}`,
    "No tool fits.",
    '<tool_call>[{"name": "x", "arguments": {}}]</tool_call>',
  ];
  expect([tools.length, ...replies.map(accepts)]).toEqual([2417, true, true, false]);
});

test("the schema of a reply takes valid calls to each real server's tools", () => {
  const refused = servers.flatMap((tools) => {
    const schema = compileReplySchema(tools);
    const fits = (call: ToolCall) => validateValue(schema, { calls: [call], answer: "" }).ok;
    return tools.flatMap((tool) => validCalls(tool).slice(-1)).filter((call) => !fits(call));
  });
  expect(refused).toEqual([]);
});
