import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { haft } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/files.js";
import { forecast } from "../../../test/support/format-tools.js";

const run = (words: string, ...more: string[]) =>
  haft(["render", "-", ...words.split(" "), ...more], { stdin: JSON.stringify([forecast]) });

/** It makes one token of each word. */
const tokenizer = {
  added_tokens: [],
  normalizer: null,
  pre_tokenizer: { type: "WhitespaceSplit" },
  post_processor: null,
  decoder: null,
  model: { type: "WordPiece", vocab: { "[UNK]": 0 }, unk_token: "[UNK]", continuing_subword_prefix: "##" },
};

test("prints the block, the instruction and a size that is called an estimate", async () => {
  const { code, stdout, stderr } = await run("--format xml_schema");
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(
    /^<tools>\n.+<\/tools>\n\n.+<invoke.+\n\nxml_schema: \d+ chars, about \d+ tokens \(estimated as characters \/ 4\)\n$/s,
  );
});

test("passes on every option", async () => {
  const result = await run(
    "--format json_schema_flat --protocol xml_call --no-descriptions --no-constraints --no-defaults --no-returns --minify --case camel --persona bare --trust-line --no-null-clause --json",
  );
  const { tool_block, system_prompt, protocol_id, instructions } = result.json();
  expect(tool_block).toBe(
    '[{"name":"getForecast","parameters":{"type":"object","properties":{"city":{"type":"string"},"days":{"type":"integer"},"unit":{"type":"string","enum":["c","f"]}},"required":["city"]}}]',
  );
  expect(protocol_id).toBe("xml_call");
  expect(system_prompt).toMatch(/^The tool definitions/);
  expect(system_prompt.endsWith(instructions)).toBe(true);
});

test("--messages prints the bare array, and changes nothing with --json", async () => {
  expect((await run("--format csv --messages --request Oslo")).json()).toMatchObject([
    { role: "system" },
    { role: "user", content: "Oslo" },
  ]);
  expect((await run("--format csv --messages --request Oslo --json")).json().format_id).toBe("csv");
});

test("warns of hidden fields without --json", async () => {
  const { code, stderr } = await run("--format names_only");
  expect(code).toBe(0);
  expect(stderr).toContain("warning: names_only hides 3 fields, 1 required (get_forecast.city)");
});

test("--compare sizes the menu of a two-stage format", async () => {
  const { stdout } = await run("--compare --formats xml_schema,names_then_schema");
  expect(stdout).toMatch(
    /\nnames_then_schema \(novel\) +json +4\nxml_schema +markup +\d+ +57\.05% +67\.52%\n\nTokens are estimated/,
  );
  expect((await run("--compare --json")).json().rows).toHaveLength(129);
});

test("--out writes the prompt with no size line, or the JSON", async () => {
  const path = scratch();
  const { stdout } = await run("--format names_only --out", path("a.txt"));
  const { instructions } = (await run("--format names_only --json --out", path("b.json"))).json();
  expect(stdout).toContain(`Wrote ${path("a.txt")}`);
  expect(readFileSync(path("a.txt"), "utf8")).toBe(`- get_forecast\n\n${instructions}\n`);
  expect(JSON.parse(readFileSync(path("b.json"), "utf8")).tool_block).toBe("- get_forecast");
});

test.each(["tokenizer.json", ""])("--tokenizer counts with the file or its folder (%j)", async (name) => {
  const source = scratch({ "tokenizer.json": tokenizer })(name);
  expect((await run("--format names_only --tokenizer", source)).stdout).toContain("14 chars, 2 tokens (counted by");
  const { rows } = (await run("--compare --formats names_only --json --tokenizer", source)).json();
  expect(rows).toMatchObject([{ tokens: 2, tokens_estimate: 4, tokens_are_estimated: false }]);
});

test.each([
  { content: undefined, message: "tokenizer.json" },
  { content: "{", message: "tokenizer.json" },
  { content: "[]", message: "is not a usable tokenizer" },
  { content: '{"model": {"type": "Unknown"}}', message: "is not a usable tokenizer" },
])("refuses the tokenizer $content", async ({ content, message }) => {
  const folder = scratch(content === undefined ? {} : { "tokenizer.json": content })();
  expect(await run("--format csv --tokenizer", folder)).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test.each([
  { words: "--minify", code: 2, message: "--format is required" },
  { words: "--format csv --messages", code: 2, message: "--messages needs a request" },
  { words: "--format csv --case title", code: 2, message: "--case" },
  { words: "--format typescrip", code: 3, message: 'Did you mean "typescript"?' },
  { words: "--compare --formats csv,nope", code: 3, message: 'unknown format "nope"' },
  { words: "--format names_then_schema", code: 3, message: "takes two turns" },
])("$words exits $code", async ({ words, code, message }) => {
  expect(await run(words)).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(message) });
});

test("--grammar gbnf prints the grammar of the protocol, or of the format's own", async () => {
  const { code, stdout, stderr } = await run("--grammar gbnf");
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/^root ::= .+"<tool_call>/s);
  expect((await run("--grammar gbnf --format xml_schema --json")).json()).toMatchObject({ protocol_id: "xml_call" });
  const one = await run(`--grammar gbnf --protocol python_call --tool-choice ${forecast.name} --no-parallel-calls`);
  expect(one.stdout).toMatch(/^root ::= \("<think>" [^)]+\)\? call\n/);
});

test("--grammar json-schema prints the schema of a whole reply", async () => {
  expect(JSON.parse((await run("--grammar json-schema")).stdout).required).toEqual(["calls", "answer"]);
  const { json_schema } = (await run("--grammar json-schema --strict --tool-choice required --json")).json();
  const { required, properties } = json_schema.properties.calls.items.properties.arguments;
  expect(json_schema.required).toEqual(["calls"]);
  expect(required).toEqual(Object.keys(properties));
});

test.each([
  ["--grammar gbnf --protocol yaml_call", /yaml_call has no grammar.+tool_call_tags/s, 2],
  ["--grammar gbnf --tool-choice nope", /unknown tool.+nope/, 3],
  ["--grammar gbnf --compare", /cannot be used with --compare/, 2],
])("refuses %s", async (words, message, code) => {
  expect(await run(words)).toMatchObject({ code, stderr: expect.stringMatching(message) });
});
