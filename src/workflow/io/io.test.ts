import { existsSync, linkSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { httpServer } from "../../../test/support/http-server.js";
import { haftIn, map, project, sequential, sink, source, step, template } from "../../../test/support/workflows.js";

const ask = sequential(step("draft", "write"));
const file = (path: string, more: object = {}) => ({ type: "file", path, ...more });
const when = (condition: string, ifTrue: object, ifFalse?: object) => ({
  type: "conditional",
  condition,
  // biome-ignore lint/suspicious/noThenProperty: it is the document's own field.
  then: ifTrue,
  else: ifFalse,
});

test.each([
  { name: "a sink", last: sink(file("a")), flags: [] },
  { name: "a sink in a branch that the inputs decide", last: when("n > 1", sink(file("a"))), flags: [] },
  { name: "a sink in both branches", last: when("draft", sink(file("a")), sink(file("b"))), flags: [] },
  { name: "a sink in a map", last: map("[n]", { on_error: "continue", body: sink(file("{item}")) }), flags: [] },
  {
    name: "a sink in a map over another's results",
    last: when("n", [
      map("[n]", { steps: [step("s", "a")] }),
      map("outputs['each_results']", { body: sink(file("a")) }),
    ]),
    flags: [],
  },
  { name: "a path that climbs out", last: sink(file("out/{inputs/up}.md"), "draft"), flags: ["--allow-writes"] },
  {
    name: "a later item's path",
    last: map("['a', up]", { body: sink(file("out/{item}"), "draft") }),
    flags: ["--allow-writes"],
  },
  { name: "a path outside that a model ends", last: sink(file("../{draft}.md"), "draft"), flags: ["--allow-writes"] },
  { name: "the same with a known value", last: sink(file("../{outputs/draft}"), "n"), flags: ["--allow-writes"] },
  { name: "the workspace's code", last: sink(file(".haft/tools/x.py"), "draft"), flags: ["--allow-writes"] },
  { name: "a git hook", last: sink(file(".git/hooks/pre-commit"), "draft"), flags: ["--allow-writes"] },
])("$name is refused before any model call", async ({ last, flags }) => {
  const { run, asked } = await project([ask, last]);
  const { code, json, stderr } = await run("--arg", "n=2", "--arg", "up=../../escaped", ...flags);
  expect([code, json().error.code, asked()]).toEqual([1, "path_refused", []]);
  expect(stderr).toContain(flags.length > 0 ? "--allow-path" : "--allow-writes");
});

test.each([
  { spec: file("notes"), error: "it is a folder" },
  { spec: file("notes/a.md/b/c"), error: "a.md is a file" },
  { spec: file("new/a", { create_parents: false }), error: "its folder does not exist" },
])("a file that cannot be made stops the run first: $error", async ({ spec, error }) => {
  const { run, asked } = await project([ask, sink(spec, "draft")], { files: { "notes/a.md": "a" } });
  expect([(await run("--allow-writes")).stderr, asked()]).toEqual([expect.stringContaining(error), []]);
});

test("a path that a model ends is let through where it may be allowed", async () => {
  const { run, read } = await project([ask, sink(file("out/{draft}"), "draft"), sink(file("../{draft}"), "draft")]);
  expect((await run("--allow-writes", "--allow-path", "../WRITE")).code).toBe(0);
  expect([read("out/WRITE"), read("../WRITE")]).toEqual(["WRITE", "WRITE"]);
});

test.each([
  { target: ".haft/.env", error: "holds keys", allowed: 1 },
  { target: "../outside.txt", error: "is outside the project", allowed: 0 },
])("a prompt that is a link to $target is held to a source's rules", async ({ target, error, allowed }) => {
  const files = { ".haft/.env": "A=secret", ".haft/prompts/q.md": "q", "../outside.txt": "outside" };
  const { run, path, asked } = await project([sequential(step("s", "{prompts/p}"))], { files });
  symlinkSync(path(target), path(".haft/prompts/p.md"));
  expect([(await run()).stderr, asked()]).toEqual([expect.stringContaining(error), []]);
  expect((await run("--allow-path", "..")).code).toBe(allowed);
});

test("the key file of an agent that is not used is no source either", async () => {
  const other = [{ name: "other", provider: { type: "openai", model: "m", env_file: "keys.txt" } }];
  const files = { ".haft/providers/other.json": other, "keys.txt": "A=secret" };
  expect((await (await project([source(file("keys.txt"))], { files })).run()).stderr).toContain("holds keys");
});

test("a sink that is not reached does no harm, and one that may be is warned of", async () => {
  const { run } = await project([ask, when("False", sink(file("a"))), when("draft == 'no'", sink(file("b")))]);
  expect(await run()).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^warning: if it is reached, save: .*\n$/),
  });
});

test("links do not lead out of the project, unless a flag allows the place", async () => {
  const { run, path } = await project([source(file("{from}")), sink(file("{to}"), "documents")], {
    files: { "in.txt": "in" },
  });
  writeFileSync(path("../outside.txt"), "outside");
  symlinkSync(path(".."), path("up"));
  symlinkSync(path("../new.txt"), path("dangling"));
  const copy = (from: string, to: string, ...flags: string[]) =>
    run("--json", JSON.stringify({ from, to }), "--allow-writes", ...flags);
  for (const [from, to] of [
    ["../outside.txt", "a"],
    ["up/outside.txt", "a"],
    ["in.txt", "up/new.txt"],
    ["in.txt", "dangling"],
  ])
    expect((await copy(from as string, to as string)).stderr).toContain("is outside the project");
  expect(existsSync(path("../new.txt"))).toBe(false);
  expect((await copy("up/outside.txt", "dangling", "--allow-path", "..")).code).toBe(0);
  expect(readFileSync(path("../new.txt"), "utf8")).toBe("outside");
});

test(".env is never a source, under any name or flag", async () => {
  const files = { ".haft/.env": "A=secret", "notes/.env.local": "B=secret", "notes/a.md": "a", "keys.txt": "C=secret" };
  const { run, path } = await project(
    [source({ type: "folder", path: "notes" }), source(file("{from}"), { result_key: "one" })],
    { files },
  );
  symlinkSync(path(".haft/.env"), path("innocent.md"));
  for (const from of [".haft/.env", "innocent.md", "keys.txt"])
    expect((await run("--arg", `from=${from}`, "--allow-path", ".", "--env-file", "keys.txt")).stderr).toContain(
      "holds keys, so it cannot",
    );
  expect((await run("--arg", "from=notes/a.md")).outputs.documents).toEqual([
    { path: "notes/a.md", name: "a.md", content: "a" },
  ]);
});

test("a workflow runs the same from a subfolder", async () => {
  const { path, read } = await project([source(file("in.txt")), sink(file("out/a.txt"), "documents")], {
    files: { "in.txt": "in", "sub/x": "" },
  });
  expect((await haftIn(path("sub"), ["run", "w", "--allow-writes"])).code).toBe(0);
  expect(read("out/a.txt")).toBe("in");
});

test("a folder is sorted segment by segment, and its files are read in their encodings", async () => {
  const files = {
    "d/a-b": "1\r\n",
    "d/a/x": "\uFEFF2",
    "d/B": Buffer.from("\uFEFFé", "utf16le"),
    "d/.h": "4",
    old: Uint8Array.of(0x80),
  };
  const { run } = await project(
    [
      source({ type: "folder", path: "./d/", glob: "**/*" }),
      source(file("old", { encoding: "cp1252" }), { result_key: "old" }),
    ],
    { files },
  );
  const { documents, old } = (await run()).outputs;
  expect([documents.map(({ path, content }: any) => `${path}=${content}`), old]).toEqual([
    ["d/.h=4", "d/B=é", "d/a/x=\uFEFF2", "d/a-b=1\n"],
    "€",
  ]);
});

test.each([
  { spec: file("bad"), error: "bad is not text in utf-8" },
  { spec: file("none"), error: "none does not exist" },
  { spec: file("{inputs/x}.md"), error: "{inputs/x} in the source's path has no value" },
  { spec: { type: "folder", path: ".", max_files: 0 }, error: "max_files is 0" },
])("a source that cannot be read stops the run first: $error", async ({ spec, error }) => {
  const { run, asked } = await project([ask, source(spec)], { files: { bad: Uint8Array.of(0xe9, 0x20) } });
  expect([await run(), asked()]).toMatchObject([{ code: 1, stderr: expect.stringContaining(error) }, []]);
});

test("a text source may hold JSON", async () => {
  expect((await (await project([source({ type: "text", text: '{"a": {n}}' })])).run("--arg", "n=1.0")).outputs).toEqual(
    { documents: '{"a": 1.0}' },
  );
});

test("a files sink sees sections, and never overwrites its own files", async () => {
  const { run, read, path } = await project([
    sink({ type: "files", path: "{inputs/dir}/{slug}.txt", content_key: "text" }, "pages"),
  ]);
  const write = (dir: string, ...slugs: string[]) =>
    run("--allow-writes", "--json", JSON.stringify({ dir, pages: slugs.map((slug) => ({ slug, text: slug })) }));
  expect([(await write("good", "a", "b")).code, read("good/b.txt")]).toEqual([0, "b"]);
  expect([(await write("bad", "a", "a")).stderr, existsSync(path("bad"))]).toEqual([
    expect.stringContaining("items 0 and 1"),
    false,
  ]);
});

test("values are written as Python writes them", async () => {
  const { run, read } = await project([
    template("{v}"),
    sink(file("v.json"), "v"),
    sink(file("t", { encoding: "latin-1" }), "text"),
  ]);
  await run("--allow-writes", "--arg", 'v={"2": 1.0, "1": ["é\'", null, 12345678901234567890]}');
  expect(read("v.json")).toBe(
    '{\n  "2": 1.0,\n  "1": [\n    "\\u00e9\'",\n    null,\n    12345678901234567890\n  ]\n}',
  );
  expect(read("t")).toBe(`{'2': 1.0, '1': ["\uFFFD'", None, 12345678901234567890]}`);
});

test("--json-output stays JSON beside a stream sink and NaN", async () => {
  const { run } = await project([template("{n}"), sink("stream", "text")]);
  expect(await run("--arg", "n=NaN", "--arg", "big=1e999")).toMatchObject({
    outputs: { text: "NaN" },
    stderr: "NaN\n",
  });
});

test("--json-output is JSON when the run cannot start", async () => {
  const { run } = await project([ask]);
  expect((await run("--arg", "oops")).json()).toEqual({
    error: { code: "invalid_input", message: expect.stringContaining("--arg"), where: null },
    run_id: null,
  });
});

test("an http sink sends its secret header, and only to a host that the user named", async () => {
  const hook = await httpServer(() => ({ status: 201 }));
  const post = (url: string) =>
    sink({ type: "http", url, headers_from_env: { "X-Key": "MOCK_KEY" } }, "draft", { record_as: "status" });
  const named = await project([ask, post(`${hook.origin}/{draft}`)]);
  expect((await named.run("--allow-writes")).outputs.status).toBe(201);
  expect(hook.requests).toMatchObject([{ path: "/WRITE", headers: { "x-key": "x" }, body: { content: "WRITE" } }]);

  const chosen = await project([ask, post("{draft}")], { script: [hook.origin] });
  expect([(await chosen.run("--allow-writes")).stderr, hook.requests.length]).toEqual([
    expect.stringContaining("--allow-host 127.0.0.1"),
    1,
  ]);
  expect((await chosen.run("--allow-writes", "--resume", "--allow-host", "127.0.0.1")).outputs.status).toBe(201);
});

test.each([
  { holder: "a template", make: (text: string) => template(text, "to"), code: 0 },
  { holder: "a text source", make: (text: string) => source({ type: "text", text }, { result_key: "to" }), code: 0 },
  { holder: "only prose", make: (text: string) => template(`See ${text}`), url: "{draft}", code: 1 },
])("an http sink whose address is in $holder exits $code", async ({ make, url = "{to}/hook", code }) => {
  const hook = await httpServer(() => ({ status: 201 }));
  const processes = [make(hook.origin), ask, sink({ type: "http", url }, "draft")];
  const { run } = await project(processes, { script: [hook.origin] });
  expect([(await run("--allow-writes")).code, hook.requests.length]).toEqual([code, 1 - code]);
});

test("each write of an http sink has its own connection, so none is sent again for a stale one", async () => {
  const hook = await httpServer(() => ({ status: 201 }));
  const post = sink({ type: "http", url: hook.origin }, "draft");
  await (await project([ask, post, { ...post, process_name: "again" }])).run("--allow-writes");
  expect(hook.requests.map(({ headers }) => headers.connection)).toEqual(["close", "close"]);
  expect(new Set(hook.requests.map(({ port }) => port)).size).toBe(2);
});

test("a hard link to .env is no source either", async () => {
  const { run, path } = await project([source({ type: "file", path: "notes.txt" })], {
    files: { ".haft/.env": "K=1" },
  });
  linkSync(path(".haft/.env"), path("notes.txt"));
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining("notes.txt holds keys") });
});
