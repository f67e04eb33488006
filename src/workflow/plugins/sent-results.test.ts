import { expect, onTestFinished, test, vi } from "vitest";
import { map, project, sink } from "../../../test/support/workflows.js";
import { LineProcess } from "../../system/node.js";
import { Results } from "../results.js";
import { SentResults } from "./sent-results.js";

/** Runs a sink whose `emit` has this body, for each of `rows`. */
async function emitting(body: string, rows: unknown[], processes = [map("rows", each)]) {
  const adapter = `import copy, json, os
from ToolAgents.pipelines import Sink, register_sink_type

decoded, loads = [0], json.loads
def counting(text):
    decoded[0] += len(text)
    return loads(text)
json.loads = counting

@register_sink_type
class Probe(Sink):
    sink_type = "probe"
    writes = False
    @classmethod
    def from_dict(cls, data): return cls()
    def emit(self, value, results):
        ${body.replaceAll("\n", "\n        ")}
`;
  const files = { ".haft/adapter/output/probe.py": adapter, "in.json": { title: "T", rows } };
  return (await (await project(processes, { files })).run("--json-file", "in.json")).outputs;
}

const each = { body: [sink("probe", "item", { record_as: "seen" })], collect: "seen", on_error: "continue" };
const rowsOf = (count: number) => Array.from({ length: count }, (_, n) => ({ n, text: "x".repeat(1000) }));

test("what Python is sent, and what it decodes, grow in step with a map's length", async () => {
  const send = vi.spyOn(LineProcess.prototype, "send");
  onTestFinished(() => send.mockRestore());
  const costOf = async (count: number) => {
    send.mockClear();
    const body = 'return [results["title"], results.inputs.get("title"), len(results), decoded[0]]';
    const [first, second, names, decoded] = (await emitting(body, rowsOf(count))).each_results.at(-1);
    expect([first, second, names]).toEqual(["T", "T", 4]);
    return { decoded, sent: send.mock.calls.reduce((sum, [line]) => sum + line.length, 0) };
  };
  const [short, long] = [await costOf(30), await costOf(300)];
  expect(long.sent / short.sent).toBeLessThan(11);
  expect(long.decoded / short.decoded).toBeLessThan(11);
});

test("each call has its own copy, whichever way it reads a long value", async () => {
  const ways = [
    'results["inputs/rows"]',
    'results["inputs"]["rows"]',
    'results.flat()["rows"]',
    'results.to_dict()["inputs"]["rows"]',
    'results.inputs.get("rows")',
    'results.inputs.pop("rows")',
    'results.inputs.copy()["rows"]',
    '{**results.inputs}["rows"]',
    '(results.inputs | {})["rows"]',
    "list(results.inputs.values())[1]",
    'copy.deepcopy(results.inputs)["rows"]',
    'json.loads(json.dumps(results.inputs))["rows"]',
    'eval(str(results.inputs))["rows"]',
  ];
  const body = `rows = eval(${JSON.stringify(ways)}[value["n"]])\nreturn [len(rows), rows.pop()["n"]]`;
  expect((await emitting(body, rowsOf(ways.length))).each_results).toEqual(ways.map(() => [13, 12]));
});

test("a Python that was restarted is sent everything again", async () => {
  const body = 'return os._exit(1) if value["n"] == 1 else len(results["rows"])';
  expect((await emitting(body, rowsOf(4))).each_results).toEqual([4, null, 4, 4]);
});

test("a section that is a map's item is seen as it then stands", async () => {
  const processes = [map("[outputs]", { ...each, result_key: "first" }), map("[outputs]", each)];
  expect(await emitting('return list(results["item"])', [], processes)).toEqual({
    first: [[]],
    each_results: [["first"]],
  });
});

test.each([
  { size: "small", items: 1000, itemOf: () => [], kept: 258 },
  { size: "large", items: 10, itemOf: () => ["x".repeat(10_000_000)], kept: 5 },
])("Python is told to drop the $size values of past items, and keeps what they share", ({ items, itemOf, kept }) => {
  const [sent, results, held] = [new SentResults(), new Results(), new Set<number>()];
  results.set("inputs", "rows", []);
  for (let item = 0; item < items; item++) {
    results.set("vars", "item", itemOf());
    const { keep, drop } = sent.messageFor(results);
    for (const [id] of keep) held.add(id);
    for (const id of drop) held.delete(id);
  }
  expect([held.size, held.has(1)]).toEqual([kept, true]);
});
