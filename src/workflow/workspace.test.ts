import { expect, test } from "vitest";
import { scratch } from "../../test/support/files.js";
import { haftIn, map, project, sequential, sink, source, step, template } from "../../test/support/workflows.js";

const ask = sequential(step("draft", "on {inputs/topic}"));

test.each([
  { process: { type: "lop" }, error: 'processes[1].type cannot be "lop". Did you mean "loop"?' },
  { process: { type: "loop", body: [{ type: "map" }] }, error: "processes[1].body[0].items is missing" },
  { process: { type: "loop", condition: "a.b" }, error: "processes[1].condition is not a valid expression" },
  { process: { type: "loop", max_iterations: 0 }, error: "processes[1].max_iterations cannot be 0" },
  { process: { type: "parallel", steps: [] }, error: "processes[1].steps cannot be in a parallel process" },
  { process: sequential({ name: "s", system_message: "a", prompt_templat: "b" }), error: 'Is "prompt_templat" meant' },
  { process: sequential(step("s", "a", { agent: "mok" })), error: 'processes[1].steps[0] names the agent "mok"' },
  { process: sequential(step("s", "")), error: "processes[1].steps[0].prompt_template is empty" },
  { process: sequential(step("s", "a", { output_schema: { type: "strng" } })), error: "output_schema is not valid" },
  {
    process: source({ type: "text", text: "a" }, { splitter: { chunk_size: 50 } }),
    error: "processes[1].splitter.chunk_overlap is 100",
  },
  {
    process: sink({ type: "http", url: "http://127.0.0.1:1", token: "t" }),
    error: "processes[1].sink.token would put a secret",
  },
  { process: sink("stream", "drat"), error: 'Did you mean "draft"?' },
  { process: map("nothing", {}), error: "there is no result named nothing" },
  { process: map("[1]", { collect: "txet", body: template("a") }), error: 'there is no output "txet"' },
])("refused before any model call: $error", async ({ process, error }) => {
  const { run, asked } = await project([ask, process]);
  expect([await run(), asked()]).toMatchObject([
    { code: 1, outputs: undefined, stderr: expect.stringContaining(error) },
    [],
  ]);
});

test.each([
  { provider: { api_key: "sk-1" }, error: "agents[0].provider.api_key would put a key" },
  { provider: { api_key_env: "UNSET" }, error: "UNSET is not set" },
  { provider: { settings: { max_tokens: 5 } }, error: "agents[0].provider.settings.max_tokens is not a setting" },
  { provider: { extra_settings: { top_p: 1 } }, error: 'Move it to "settings"' },
  { provider: { base_url: " " }, error: "agents[0].provider.base_url is missing" },
  { provider: { protocol: "xml" }, error: 'unknown protocol "xml"' },
])("a provider is refused: $error", async ({ provider, error }) => {
  expect(await (await project([ask], { provider })).run()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(error),
  });
});

test.each([
  { argv: ["run", "nope"], code: 2 },
  { argv: ["run", "w"], files: { ".haft/workflows/w.json": "{" }, code: 2 },
  { argv: ["run", "w"], files: { ".haft/workflows/w.json": "[]" }, code: 2 },
  { argv: ["run", "w"], files: { ".haft/prompts/a.md": "", ".haft/prompts/a.txt": "" }, code: 2 },
  { argv: ["run", "w"], files: { ".haft/providers/z.json": [{ name: "mock" }] }, code: 2 },
  { argv: ["run", "w", "--output", "outputs/nope"], code: 2 },
  { argv: ["--workspace", "nowhere", "list"], code: 2 },
  { argv: ["list", "things"], code: 2 },
  { argv: ["run", "w", "--arg", "topic"], code: 1 },
  { argv: ["run", "w", "--json", "[1]"], code: 1 },
  { argv: ["--env-file", "nowhere", "--traceback", "run", "w"], code: 1 },
  { argv: ["--workspace=.haft", "run", "w.json"], code: 0 },
])("$argv exits $code", async ({ argv, files, code }) => {
  expect((await (await project([template("a")], { files })).cli(argv)).code).toBe(code);
});

test("a .haft folder of profiles alone hides no workspace", async () => {
  const path = scratch({
    ".haft/profiles/a.json": "{}",
    ".tool-agents/workflows/w.json": {},
    ".tool-agents/adapter/input/a.py": "",
    "a/b": "",
  });
  expect((await haftIn(path("a"), ["list", "--json"])).json()).toMatchObject({
    workflows: ["w"],
    adapters: ["input/a"],
    tools: [],
  });
});

test(".env fills in what is not set, as people write it", async () => {
  const files = {
    ".haft/.env": `\uFEFF# keys\r\nexport START=from\r\nFILE_KEY="\${START}-file"\r\nMOCK_KEY=unused\r\n`,
  };
  const keyOf = async (api_key_env: string) => {
    const { run, server } = await project([ask], { files, provider: { api_key_env } });
    await run();
    return server.requests[0]?.headers.authorization;
  };
  expect([await keyOf("FILE_KEY"), await keyOf("MOCK_KEY")]).toEqual(["Bearer from-file", "Bearer x"]);
});

test("mistakes that tool-agents lets pass are warned of, and fail a dry run", async () => {
  const { run, cli, asked } = await project([ask, { type: "sequential", name: "b", step: [] }], { script: [""] });
  const dry = await cli(["run", "w", "--dry-run", "--json-output"]);
  expect([dry.code, dry.json().problems.length, asked()]).toEqual([1, 2, []]);
  const { code, stderr } = await run();
  expect([code, stderr.trim().split("\n")]).toEqual([
    0,
    [
      'warning: .haft/workflows/w.json: processes[1].step is not a field here, so it is ignored. Did you mean "steps"?',
      "warning: {inputs/topic} has no value. Give it with --arg topic=VALUE, or correct the name.",
      "warning: ask / draft: the reply is empty. Check the model's name and the prompt.",
    ],
  ]);
});

test("results are printed in short, or one in full, and progress goes to stderr", async () => {
  const { cli } = await project([ask, template("😀".repeat(201)), map("['é']", { body: template("{item}") })]);
  const run = (...flags: string[]) => cli(["run", "w", "--arg", "topic=x", ...flags]);
  const { stdout, stderr } = await run();
  expect(stdout).toBe(`draft: ON X\ntext: ${"😀".repeat(200)}... (201 chars)\neach_results: [{"text": "\\u00e9"}]\n`);
  expect(stderr).toContain("  ask / draft: calling model\n  ask / draft: 4 characters\n");
  expect(await run("--output", "outputs/draft", "--quiet")).toMatchObject({ stdout: "ON X\n", stderr: "" });
});

test("show lists every input, and draws the flow", async () => {
  const { cli } = await project([
    source({ type: "file", path: "{folder}/a" }, { section: "inputs" }),
    sequential(step("draft", "{inputs/user/city} {tone} {documents} {prompts/x}")),
    map("pages[:inputs['most']]", { steps: [step("s", "{item} {index} {draft}")] }),
    { type: "loop", name: 'a "b"', condition: "strict == true and len(v) < 3", steps: [step("v", "{v}")] },
  ]);
  const { inputs, mermaid } = (await cli(["show", "w", "--mermaid", "--json"])).json();
  expect(inputs).toEqual(["folder", "most", "pages", "strict", "tone", "user/city"]);
  expect(mermaid).toContain(
    '  n3 -->|item| n4\n  n4 --> n3\n  n5{{"a #34;b#34;<br>until strict == true and len(v) #60; 3, at most 10 times"}}\n',
  );
  expect((await cli(["show", "w"])).stdout).toContain("  map: each  (each of pages[:inputs['most']])\n    step: s\n");
});
