import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { map, project, sequential, sink, source, step } from "../../test/support/workflows.js";

const ask = sequential(step("draft", "{inputs/topic}"));
const save = sink({ type: "file", path: "out.txt" }, "draft");
const badSplitter = source({ type: "text", text: "x" }, { splitter: { chunk_size: 50 } });
const TOPIC = ["--arg", "topic=otters"];

test("a fault of the document stops the run before any call, though a write comes first", async () => {
  const { run, asked } = await project([ask, save, badSplitter]);
  const { code, stderr } = await run(...TOPIC, "--allow-writes");
  expect([code, stderr, asked()]).toEqual([1, expect.stringContaining("processes[2].splitter.chunk_overlap"), []]);
});

test.each(["False", "draft == 'no'", "True"])(
  "a dry run names a bad splitter once, under `if %s`",
  async (condition) => {
    const { run } = await project([ask, { process_type: "conditional", condition, else: badSplitter }]);
    expect((await run(...TOPIC, "--dry-run")).json()).toMatchObject({
      problems: [expect.stringContaining("processes[1].else.splitter.chunk_overlap")],
      warnings: [],
    });
  },
);

test("a wrong --output is found before any call", async () => {
  const { cli, asked } = await project([ask]);
  const argv = ["run", "w", ...TOPIC, "--output", "outputs/drfat"];
  const stderr = expect.stringContaining("Did you mean outputs/draft?");
  expect([await cli(argv), await cli([...argv, "--dry-run"]), asked()]).toMatchObject([
    { code: 2, stderr },
    { code: 1, stderr },
    [],
  ]);
});

test("a run that writes is made despite a wrong --output, which the command that resumes it leaves out", async () => {
  const { cli, read } = await project([ask, save]);
  const { code, stderr } = await cli(["run", "w", ...TOPIC, "--allow-writes", "--output", "nope"]);
  expect([code, stderr, read("out.txt")]).toEqual([
    2,
    expect.stringMatching(/--resume \S+ --allow-writes\n$/),
    "OTTERS",
  ]);
});

test("a dry run of a resumption takes that run's inputs, and sees a changed workflow", async () => {
  const { run, path } = await project([ask]);
  await run(...TOPIC);
  expect((await run("--resume", "--dry-run")).json()).toMatchObject({ ok: true, problems: [] });
  writeFileSync(path(".haft/workflows/w.json"), JSON.stringify({ processes: [ask, ask] }));
  expect((await run("--resume", "--dry-run")).stderr).toContain("workflows/w.json changed");
  expect((await run("--resume", "--dry-run", "--allow-changes")).code).toBe(0);
});

test("--resume=ID names a run, wherever it stands", async () => {
  const { run, cli, asked } = await project([ask]);
  for (const topic of ["otters", "herons"]) await run("--arg", `topic=${topic}`);
  const { run_id } = (await cli(["runs", "list", "--json"])).json()[1];
  const { stdout } = await cli(["run", `--resume=${run_id}`, "w", "--output", "draft"]);
  expect([stdout, asked()]).toEqual(["OTTERS\n", ["otters", "herons"]]);
});

test.each([["--bogus"], ["--concurrency", "0"]])("--json-output prints JSON for the bad flag %s", async (...flags) => {
  const { code, json } = await (await project([ask])).run(...flags);
  expect([code, json()]).toMatchObject([2, { error: { code: "usage" }, run_id: null }]);
});

test("a map's items may be a JSON list", async () => {
  const items = ["it's", 2, { a: null }, [true]];
  const { run } = await project([map("", { items, collect: "s", steps: [step("s", "{item}")] })]);
  expect((await run()).outputs).toEqual({ each_results: ["IT'S", "2", "{'A': NONE}", "[TRUE]"] });
});

test("an empty list of separators means the usual ones", async () => {
  const splitter = { chunk_size: 5, chunk_overlap: 0, separators: [] };
  const { run } = await project([source({ type: "text", text: "abc defg" }, { splitter })]);
  expect((await run()).outputs).toEqual({ documents: ["abc", "defg"] });
});

test.each([
  { loop: {}, calls: 0, code: 1 },
  { loop: { condition: "iteration == 2" }, calls: 0, code: 1 },
  { loop: { mode: "while", condition: "topic" }, calls: 0, code: 1 },
  { loop: { condition: "iteration == 1" }, calls: 2, code: 0 },
  { loop: { condition: "draft == 'OTTERS'" }, calls: 1, code: 0 },
])(
  "a refused write in the third round stops the run at once only if it is sure: $loop",
  async ({ loop, calls, code }) => {
    const body = [ask, { process_type: "conditional", condition: "iteration < 2", else: save }];
    const { run, asked } = await project([{ process_type: "loop", max_iterations: 3, body, ...loop }]);
    expect([(await run(...TOPIC)).code, asked().length]).toEqual([code, calls]);
  },
);
