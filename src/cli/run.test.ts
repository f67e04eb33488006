import { expect, test } from "vitest";
import { haft } from "../../test/support/cli.js";
import { openaiError, openaiServer } from "../../test/support/openai-server.js";
import { commandGroups } from "./registry.js";

const names = commandGroups.flatMap((group) => group.commands.map(({ name }) => name));

test("--help lists every command under its group", async () => {
  const { code, stdout } = await haft(["--help"]);
  expect(code).toBe(0);
  for (const text of [...commandGroups.map(({ title }) => `${title}:`), ...names.map((name) => `\n  ${name} `)])
    expect(stdout).toContain(text);
});

test.each(names)("%s --help has an example of the command", async (name) => {
  const { code, stdout } = await haft([...name.split(" "), "--help"]);
  expect([code, stdout.split(/\nExamples?:\n/)[1]]).toEqual([0, expect.stringContaining(`haft ${name}`)]);
});

test.each([
  { argv: ["prase"], message: 'unknown command "prase". Did you mean "parse"?' },
  { argv: ["models", "pul"], message: 'unknown command "models pul". Did you mean "models pull"?' },
  { argv: ["parse"], message: "TOOLS is missing. See: haft parse --help" },
  { argv: ["parse", "t.json"], message: "--protocol is required. See: haft parse --help" },
  { argv: ["parse", "t.json", "--protocl", "x"], message: "unknown option --protocl. Did you mean --protocol?" },
  { argv: ["parse", "t.json", "--protocol"], message: "--protocol needs a value. See: haft parse --help" },
  {
    argv: ["parse", "t.json", "--rule", "symetric"],
    message: '--rule cannot be "symetric". Did you mean "symmetric"?',
  },
  { argv: ["call", "t.json", "--max-steps", "0"], message: '--max-steps cannot be "0". Give a whole number from 1.' },
  { argv: ["version", "now"], message: 'unexpected argument "now". See: haft version --help' },
])("$argv is a usage error", async ({ argv, message }) => {
  expect(await haft(argv)).toMatchObject({ code: 2, stdout: "", stderr: `error: ${message}\n` });
});

test.each([
  { argv: ["--debug"], env: {} },
  { argv: [], env: { TOOLFORM_DEBUG: "1" } },
])("$argv with $env shows the stack, and keeps the exit code", async ({ argv, env }) => {
  const { code, stderr } = await haft([...argv, "convert", "missing.json", "--to", "mcp"], { env: env as any });
  expect([code, /\n\s+at /.test(stderr)]).toEqual([3, true]);
});

test("version names the evidence too", async () => {
  expect((await haft(["--version", "--json"])).json()).toMatchObject({
    evidence: "2026-09-25.3",
    node: process.versions.node,
  });
});

test("doctor passes, with a warning for a model that is not fetched yet", async () => {
  const { code, json } = await haft(["doctor", "--json", "--base-url", (await openaiServer([])).url]);
  const notOk = json().checks.filter(({ status }: any) => status !== "ok");
  expect([code, notOk]).toEqual([0, [expect.objectContaining({ name: "embedded model", status: "warn" })]]);
});

test.each([
  { model: "gemma3", status: "ok" },
  { model: "gemma3:12b", status: "warn" },
])("doctor says $status of $model where gemma3:latest is listed", async ({ model, status }) => {
  const server = await openaiServer([], { kind: "ollama", model: "gemma3:latest" });
  const { json } = await haft(["doctor", "--json", "--base-url", server.url, "--model", model]);
  expect(json().checks.at(-1)).toMatchObject({ name: "endpoint", status });
});

test("doctor fails when the endpoint refuses", async () => {
  const server = await openaiServer([openaiError(500, "down")], { apiKey: "secret" });
  const { code, stdout } = await haft(["doctor", "--base-url", server.url]);
  expect([code, stdout.trimEnd().split("\n").at(-1)]).toEqual([
    1,
    expect.stringMatching(/^fail {2}endpoint .*OPENAI_API_KEY/),
  ]);
});
