import { expect, test } from "vitest";
import { haftIn, map, project, sequential, sink, source, step } from "../../../test/support/workflows.js";

const SHOUT = `from ToolAgents.pipelines import Sink, Source, register_sink_type, register_source_type

class Configured:
    def __init__(self, data): self.data = data
    @classmethod
    def from_dict(cls, data): return cls(data["text"])

@register_source_type
class Loud(Configured, Source):
    source_type = "shout"
    yields_text = True
    def load(self, results): return (self.data + results["inputs/name"]).upper()

@register_sink_type
class Count(Configured, Sink):
    sink_type = "count"
    writes = False
    def emit(self, value, results): return [len(value), results.get("name"), 1.0]

@register_sink_type
class Tally(Configured, Sink):
    sink_type = "tally"
    writes = False
    def emit(self, value, results):
        self.data += value
        return self.data

@register_sink_type
class Mail(Configured, Sink):
    sink_type = "mail"
`;
const WORDS = `from ToolAgents import FunctionTool
import email.utils

async def repeat(word):
    print("noise")
    return {"words": (word, word), "ok": 1 / len(word) > 0}

def create_tools():
    schema = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
    return [FunctionTool.from_openai_tool({"function": {"name": "repeat", "description": "Twice.\\nMore.", "parameters": schema}}, repeat)]
`;
const files = {
  ".haft/adapter/input/shout.py": SHOUT,
  ".haft/tools/email.py": WORDS,
  ".haft/tools/unused.py": "raise SystemExit(1)",
};

test("Python adapters written for tool-agents run", async () => {
  const processes = [
    source({ type: "shout", text: "hi " }, { splitter: { type: "simple", chunk_size: 3 } }),
    sink({ type: "count", text: "" }, "documents", { record_as: "n" }),
  ];
  const { stdout, outputs } = await (await project(processes, { files })).run("--arg", "name=ada");
  expect([outputs, stdout.includes("1.0")]).toEqual([{ documents: ["HI ", "ADA"], n: [2, "ada", 1] }, true]);
});

test("a Python adapter keeps its state from item to item, apart from another of its type", async () => {
  const tally = (record_as: string) => sink({ type: "tally", text: "" }, "item", { record_as });
  const { run } = await project([map("['a', 'b']", { body: [tally("one"), tally("two")] })], { files });
  expect((await run()).outputs.each_results).toEqual([
    { one: "a", two: "a" },
    { one: "ab", two: "ab" },
  ]);
});

/** An adapter file with the sink "own", whose `from_dict` sets `self.out` to `out`. */
const ownSink = (out: string, emit: string, top = "") => ({
  ".haft/adapter/output/own.py": `import csv, datetime, sys, time
from ToolAgents.pipelines import Sink, register_sink_type
${top}
@register_sink_type
class Own(Sink):
    sink_type = "own"
    writes = False
    @classmethod
    def from_dict(cls, data):
        self = cls()
        self.out = ${out}
        return self
    def emit(self, value, results): ${emit}
`,
});

test("what a Python sink prints is the run's output, in the order of the items", async () => {
  const emit = 'print("é", end=" "); time.sleep(value / 10); self.out.writerow([value]); sys.stdout.buffer.write(b"|")';
  const { cli, run } = await project([map("[3, 0]", { body: sink("own", "item"), concurrency: 2 })], {
    files: ownSink("csv.writer(sys.stdout)", emit),
  });
  expect((await cli(["run", "w", "--output", "inputs"])).stdout).toBe("é 3\r\n|é 0\r\n|{}\n");
  expect(await run()).toMatchObject({ outputs: { each_results: [{}, {}] }, stderr: expect.stringContaining("é 3") });
});

test.each([
  { holder: "the adapter", out: 'open("out.txt", "w")', top: "" },
  { holder: "the module", out: "LOG", top: 'LOG = open("out.txt", "w")' },
])("a file that $holder leaves open has its text when the run ends", async ({ out, top }) => {
  const { run, read } = await project([map("['a', 'b']", { body: sink("own", "item") })], {
    files: ownSink(out, "self.out.write(value)", top),
  });
  await run();
  expect(read("out.txt")).toBe("ab");
});

test.each([
  { last: sink({ type: "mail", text: "" }), error: "--allow-writes" },
  { last: source({ type: "shout" }), error: "processes[1].source was refused by its adapter" },
  { last: source({ type: "shuot" }), error: 'Did you mean "shout"?' },
  {
    last: sequential(step("s", "a", { tools: ["email.repaet"] })),
    error: 'processes[1].steps[0].tools[0] names the unknown tool "repaet"',
  },
])("$error, before any model call", async ({ last, error }) => {
  const { run, asked } = await project([sequential(step("first", "a")), last], { files });
  expect([await run(), asked()]).toMatchObject([{ code: 1, stderr: expect.stringContaining(error) }, []]);
});

test("a Python tool's result reaches the model as Python prints it, and an unused module is not run", async () => {
  const script = (body: any) => body.messages[3]?.content ?? { calls: [{ name: "repeat", arguments: { word: "a" } }] };
  const { run } = await project([sequential(step("s", "go", { tools: [{ plugin: "email", tool_name: "repeat" }] }))], {
    files,
    script,
  });
  expect((await run()).outputs).toEqual({ s: "{'words': ('a', 'a'), 'ok': True}" });
});

test.each([
  { argv: ["list"], code: 0, stdout: "repeat - Twice.\n" },
  { argv: ["schema", "repeat"], code: 0, stdout: expect.stringContaining('"required": [') },
  { argv: ["call", "repeat", "--json", '{"word": "a"}'], code: 0, stdout: expect.stringContaining('"ok": true') },
  { argv: ["call", "repeat"], code: 1, stderr: expect.stringContaining("word: is required") },
  { argv: ["call", "repeat", "--json", '{"word": ""}'], code: 1, stderr: expect.stringContaining("ZeroDivisionError") },
  { argv: ["call", "nope"], code: 2, stdout: "" },
  { argv: ["list", "--plugin", "unused"], code: 2, stdout: "" },
  { argv: ["list", "--plugin", "nope"], code: 1, stdout: "" },
  { argv: ["list", "--module", "mine.words:create_tools"], code: 0, stdout: "repeat - Twice.\n" },
])("tools $argv", async ({ argv: [verb = "", ...rest], ...wanted }) => {
  const { cli } = await project([], { files: { ...files, "mine/words.py": WORDS } });
  expect(await cli(["tools", verb, "--plugin", "email", ...rest])).toMatchObject(wanted);
});

test("a plain Python function is a tool in .haft, and only a helper in .tool-agents", async () => {
  const plain = 'def double(n: int) -> int:\n    """Double it."""\n    return 2 * n\n';
  const { path } = await project([], { files: { ".haft/tools/m.py": plain, "old/.tool-agents/tools/m.py": plain } });
  const call = (folder: string) =>
    haftIn(path(folder), ["tools", "call", "double", "--plugin", "m", "--json", '{"n": 4}']);
  expect([await call(""), await call("old")]).toMatchObject([
    { stdout: "8\n" },
    { code: 2, stderr: expect.stringContaining("has no tools") },
  ]);
});
