import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { httpServer } from "../../../test/support/http-server.js";
import { openaiError } from "../../../test/support/openai-server.js";
import { echo, lastRequest, map, project, sequential, sink, source, step } from "../../../test/support/workflows.js";
import { Workspace } from "../node.js";

const each = (more: object = {}) => map("['a', 'b', 'c']", { collect: "s", steps: [step("s", "{item}")], ...more });
const append = (from: string) => sink({ type: "file", path: "log.txt", mode: "append" }, from);

/** A model that fails the first time that it is asked each of these. */
function failingOnce(...prompts: string[]) {
  const left = new Set(prompts);
  return (body: any) => (left.delete(lastRequest(body)) ? openaiError(500, "down") : echo(body));
}

/** Leaves a journal as a kill just after its first record of this type would. */
function cutAfter(path: string, type: string): void {
  const lines = readFileSync(path, "utf8").split("\n");
  writeFileSync(
    path,
    `${lines.slice(0, lines.findIndex((line) => line.startsWith(`{"type":"${type}"`)) + 1).join("\n")}\n`,
  );
}

test("a failure names its item and step, and the command that it prints pays only for the rest", async () => {
  const { run, cli, asked } = await project([each(), append("inputs/n")], { script: failingOnce("b") });
  const { code, json, stderr } = await run("--arg", "n=1.0", "--allow-writes");
  expect(json()).toMatchObject({ error: { where: "each[1] / s" }, run_id: /--resume (\S+)/.exec(stderr)?.[1] });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: each\[1\] \/ s: .*500/)]);
  const resumed = await cli((/Resume it with: haft (.*)/.exec(stderr)?.[1] ?? "").split(" "));
  expect([resumed.json().outputs, asked()]).toEqual([{ each_results: ["A", "B", "C"] }, ["a", "b", "b", "c"]]);
  expect(resumed.stdout).toContain('"n": 1.0');
});

test("with on_error continue, the failures are listed and only they are tried again", async () => {
  const { run, cli, asked } = await project([each({ on_error: "continue" })], { script: failingOnce("a", "c") });
  const first = await run();
  expect(first).toMatchObject({ code: 1, outputs: { each_results: [null, "B", null] } });
  expect(first.json().failures).toMatchObject([{ where: "each[0] / s", code: "endpoint_failed" }, { index: 2 }]);
  expect((await cli(["runs", "list", "--json"])).json()).toMatchObject([{ status: "partial", model_calls: 1 }]);
  expect([await run("--resume"), asked()]).toMatchObject([
    { code: 0, outputs: { each_results: ["A", "B", "C"] } },
    [..."abcac"],
  ]);
});

test("a file that is replaced again on resuming gets back what later sinks added to it", async () => {
  const processes = [
    each({ on_error: "continue" }),
    sink({ type: "file", path: "log.txt" }, "each_results"),
    append("end"),
  ];
  const { run, read } = await project(processes, { script: failingOnce("b") });
  await run("--allow-writes", "--arg", "end=END");
  for (const _ of [1, 2]) {
    await run("--allow-writes", "--resume");
    expect(read("log.txt").replace(/\s/g, "")).toBe('["A","B","C"]END');
  }
});

test("--resume picks the run with these inputs, and shows a finished one again for nothing", async () => {
  const { run, asked } = await project([sequential(step("s", "1 {x}"), step("t", "2 {x}"))], {
    script: failingOnce("2 a", "2 b"),
  });
  expect((await run("--resume")).stderr).toContain("there is no run of w to resume");
  for (const x of "ab") await run("--arg", `x=${x}`);
  expect((await run("--resume", "--arg", "x=c")).stderr).toContain("with these inputs");
  for (const _ of [1, 2]) expect((await run("--resume", "--arg", "x=a")).outputs).toEqual({ s: "1 A", t: "2 A" });
  expect((await run("--resume")).outputs.t).toBe("2 B");
  expect(asked()).toEqual(["1 a", "2 a", "1 b", "2 b", "2 a", "2 b"]);
});

test.each([
  {
    changed: ".haft/workflows/w.json",
    named: "workflows/w.json",
    edit: (text: string) => text.replace("{documents}", "new {documents}"),
  },
  { changed: ".haft/prompts/p.md", named: "prompts/p", edit: () => "new" },
  { changed: "in.txt", named: "in.txt", edit: () => "new" },
])("a change to $named is refused, and then redoes only what it touches", async ({ changed, named, edit }) => {
  const steps = sequential(step("kept", "kept"), step("s", "{documents} {prompts/p}"), step("t", "last"));
  const files = { "in.txt": "old", ".haft/prompts/p.md": "old" };
  const { run, path, read, asked } = await project([source({ type: "file", path: "in.txt" }), steps], {
    files,
    script: failingOnce("last"),
  });
  await run();
  writeFileSync(path(changed), edit(read(changed)));
  expect(await run("--resume")).toMatchObject({ code: 1, stderr: expect.stringContaining(`${named} changed`) });
  expect((await run("--resume", "--allow-changes")).outputs.s).toContain("NEW");
  expect(asked().slice(3)).toEqual([expect.stringContaining("new"), "last"]);
});

test("a source that the run itself changed is seen as it was, and a finished addition is not repeated", async () => {
  const processes = [
    source({ type: "file", path: "log.txt" }),
    append("documents"),
    sequential(step("s", "{documents}")),
  ];
  const { run, read } = await project(processes, { files: { "log.txt": "x" }, script: failingOnce("x") });
  await run("--allow-writes");
  expect([(await run("--allow-writes", "--resume")).outputs, read("log.txt")]).toEqual([
    { documents: "x", s: "X" },
    "xx",
  ]);
});

test.each([
  { name: "was made", left: "old\nA", code: 0, after: "old\nA" },
  { name: "was not made", left: "old\n", code: 0, after: "old\nA" },
  { name: "cannot be told", left: "other", code: 1, after: "other" },
])("an addition in flight that $name", async ({ left, code, after }) => {
  const { run, path, read, journals } = await project([sequential(step("s", "a")), append("s")], {
    files: { "log.txt": "old\n" },
  });
  await run("--allow-writes");
  cutAfter(journals()[0] ?? "", "begin");
  writeFileSync(path("log.txt"), left);
  expect([(await run("--allow-writes", "--resume")).code, read("log.txt")]).toEqual([code, after]);
});

test.each([
  { choice: "skip", sent: 1 },
  { choice: "repeat", sent: 2 },
])("a POST in flight waits for the user's word: $choice", async ({ choice, sent }) => {
  const hook = await httpServer(() => ({}));
  const { run, journals } = await project([sink({ type: "http", url: hook.origin })]);
  await run("--allow-writes");
  cutAfter(journals()[0] ?? "", "begin");
  expect(await run("--allow-writes", "--resume")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--in-flight"),
  });
  expect([(await run("--allow-writes", "--resume", "--in-flight", choice)).code, hook.requests.length]).toEqual([
    0,
    sent,
  ]);
});

test.each([
  { name: "was turned down is simply sent again", status: 503, resumed: 0 },
  { name: "a proxy gave up on is in doubt", status: 504, resumed: 1 },
])("a POST that $name", async ({ status, resumed }) => {
  const statuses = [status, 200];
  const hook = await httpServer(() => ({ status: statuses.shift() }));
  const { run } = await project([sink({ type: "http", url: hook.origin })]);
  expect([(await run("--allow-writes")).code, (await run("--allow-writes", "--resume")).code]).toEqual([1, resumed]);
});

test("a journal cut at any record, or inside one, resumes to the same result with only the lost calls", async () => {
  const loop = { type: "loop", max_iterations: 2, steps: [step("l", "é {item}{iteration}")] };
  const branches = ["p", "q"].map((name) => sequential(step(name, `${name} {l}`)));
  const { run, journals, server } = await project([
    map("['a', 'b']", { concurrency: 2, body: [loop, { type: "parallel", branches }] }),
  ]);
  const { stdout } = await run();
  const [path = ""] = journals();
  const whole = readFileSync(path, "utf8");
  const ends = [...whole.matchAll(/\n/g)].map(({ index }) => index);
  for (const length of ends.flatMap((end, at) => [end + 1, at % 2 ? end - 20 : end])) {
    writeFileSync(path, whole.slice(0, length));
    const kept = ends.filter(
      (end, at) => end <= length && whole.startsWith('{"type":"model"', (ends[at - 1] ?? -1) + 1),
    ).length;
    server.chats.length = 0;
    expect([(await run("--resume")).stdout, server.chats.length]).toEqual([stdout, 8 - kept]);
  }
});

test("keys never reach the journal, and a resumed run still has them", async () => {
  const [key, stray] = ["my-own-key-123", `ghp_${"a1".repeat(18)}`];
  const steps = sequential(step("s", "first"), step("t", "second"), step("u", "{inputs/x}"));
  let isDown = true;
  const script = (body: any) =>
    ({ first: key, second: stray })[lastRequest(body)] ?? (isDown ? openaiError(500, key) : "done");
  const { cli, journals } = await project([steps], { script, files: { ".haft/.env": `MOCK_KEY=${key}` } });
  const run = (...flags: string[]) =>
    cli(["run", "w", "--json-output", ...flags], { env: { MOCK_KEY: undefined as any } });
  await run("--arg", `x=${key}`);
  isDown = false;
  expect((await run("--resume")).json()).toMatchObject({
    inputs: { x: key },
    outputs: { s: key, t: stray, u: "done" },
  });
  expect(readFileSync(journals()[0] ?? "", "utf8")).not.toMatch(/my-own-key|a1a1a1/);
});

test("a key that JSON escapes stays out of the journal, and text that looks like its mark stays text", async () => {
  const [key, lookalike] = ['pa"ss\\wörd-123', "[value of $MOCK_KEY] [value of $$"];
  const { cli, journals, server } = await project([sequential(step("s", "a"))], { script: [lookalike] });
  const run = (...flags: string[]) =>
    cli(["run", "w", "--json-output", ...flags], { env: { DB_PASSWORD: key, MOCK_KEY: "my-own-key" } });
  await run("--arg", `x=${key}`);
  expect((await run("--resume")).json()).toMatchObject({ inputs: { x: key }, outputs: { s: lookalike } });
  expect([readFileSync(journals()[0] ?? "", "utf8").includes("rd-123"), server.chats.length]).toEqual([false, 1]);
});

test("a run that is under way cannot be resumed or deleted, and another beside it keeps its own journal", async () => {
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  const { path, cli, server, journals } = await project([sequential(step("s", "{x}"))], {
    script: (body) => held.then(() => echo(body)),
  });
  const workspace = await Workspace.discover({ cwd: path(), env: { MOCK_KEY: "x" } });
  const both = Promise.all(["a", "b"].map((x) => workspace.run("w", { x })));
  await expect.poll(() => server.chats.length, { timeout: 30_000 }).toBe(2);
  const runs = await workspace.runs();
  expect(runs.map(({ status }) => status)).toEqual(["running", "running"]);
  await expect(workspace.run("w", { x: "a" }, { resume: true })).rejects.toThrow("is under way");
  expect((await cli(["runs", "rm", runs[0]?.run_id ?? ""])).code).toBe(1);
  release();
  expect([(await both).map(({ outputs }) => outputs.s), journals().length]).toEqual([["A", "B"], 2]);
});

test("runs show gives status, tokens and cost, and runs rm deletes", async () => {
  const { run, cli, journals } = await project([each()], { provider: { prices: { input: 1000, output: 2000 } } });
  await run();
  const [{ run_id }] = (await cli(["runs", "list", "--json"])).json();
  const shown = await cli(["runs", "show", run_id.slice(-7), "--json"]);
  expect(shown.json()).toMatchObject({
    status: "finished",
    prompt_tokens: 3,
    cost: 0.009,
    steps: [{ where: "each[0] / s", finished: true }, {}, {}],
  });
  expect((await cli(["runs", "show", run_id])).stdout).toMatch(/each\[2\] \/ s +finished/);
  expect([
    (await cli(["runs", "rm", "nope"])).code,
    (await cli(["runs", "rm", "--finished"])).code,
    journals(),
  ]).toEqual([2, 0, []]);
});

test.each([
  { edit: (text: string) => text.replace('"format_version":1', '"format_version":9'), error: "has format version 9" },
  { edit: (text: string) => text.replace('{"type":"model"', "{oops"), error: "is damaged at line 2" },
])("a journal that $error is refused", async ({ edit, error }) => {
  const { run, journals } = await project([each()]);
  await run();
  const [path = ""] = journals();
  writeFileSync(path, edit(readFileSync(path, "utf8")));
  expect(await run("--resume")).toMatchObject({ code: 1, stderr: expect.stringContaining(error) });
});

test("a workspace that cannot hold a journal still runs", async () => {
  const { run, path } = await project([each()]);
  writeFileSync(path(".haft/runs"), "a file");
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining("this run cannot be resumed") });
});
