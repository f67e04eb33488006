import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Random } from "../dist/base/index.js";
import { haftBin, median, printTable, pythonPeer, race, repoPath, runProgram } from "./support.js";

const toolscore = pythonPeer("toolscore", ["tool-scorer==1.10.0"]);
// Node reads this file of certificates before any program starts. Neither program makes a request here.
delete process.env.NODE_EXTRA_CA_CERTS;
const folder = mkdtempSync(join(tmpdir(), "haft-bench-"));
const reportPath = join(folder, "report.json");

/** A gold file, and a trace of the same calls shuffled, with a share of them altered in one argument. */
function writeTask(calls: number, tools: number, altered = 0.2): [gold: string, trace: string] {
  const random = new Random(calls, tools);
  const gold = Array.from({ length: calls }, (_, id) => ({
    tool: `tool_${id % tools}`,
    args: { id, query: `item ${random.integer(0, calls)}`, limit: random.integer(1, 20) },
  }));
  const trace = gold.map(({ tool, args }) => ({
    tool,
    args: random.chance(altered) ? { ...args, [random.pick(Object.keys(args))]: `other ${args.id}` } : args,
  }));
  const paths: [string, string] = [join(folder, "gold.json"), join(folder, "trace.json")];
  writeFileSync(paths[0], JSON.stringify(gold));
  writeFileSync(paths[1], JSON.stringify(random.shuffle(trace)));
  return paths;
}

// Each times its first `evaluate` in a fresh process, so neither has a warm compiler or cache.
const HAFT_EVALUATE = `
import { readFileSync } from "node:fs";
import { evaluate } from "${pathToFileURL(repoPath("dist/score/index.js"))}";
const [gold, trace] = process.argv.slice(1).map((path) => JSON.parse(readFileSync(path, "utf8")));
const start = performance.now();
const { argument_f1: f1, sequence_accuracy: sequence } = evaluate(gold, trace);
const ms = performance.now() - start;
let later;
for (let call = 2; call <= 5; call++) {
  const begun = performance.now();
  evaluate(gold, trace);
  later = performance.now() - begun;
}
console.log(JSON.stringify({ ms, later, f1, sequence }));`;

const TOOLSCORE_EVALUATE = `
import json, sys, time
from toolscore import evaluate
gold, trace = (json.load(open(path)) for path in sys.argv[1:])
start = time.perf_counter()
result = evaluate(gold, trace)
print(json.dumps({"ms": (time.perf_counter() - start) * 1000, "f1": result.argument_f1, "sequence": result.sequence_accuracy}))`;

const REPORT_PEAK = `process.on("exit", () => process.getBuiltinModule("fs").writeSync(1, "\\n" + process.resourceUsage().maxRSS))`;

async function wholeCommand(calls: number, tools: number): Promise<(string | number)[]> {
  const words = ["eval", ...writeTask(calls, tools), "-o", reportPath];
  const { haft, peer } = await race({
    haft: () => runProgram(process.execPath, [haftBin, ...words]),
    peer: () => runProgram(toolscore("toolscore"), words),
  });
  const task = `\`eval -o\`, ${calls.toLocaleString("en")} calls, whole process`;
  return [task, Math.round(haft), Math.round(peer), peer / haft];
}

async function speed(): Promise<void> {
  const large = writeTask(5000, 10);
  const runHaft = () =>
    JSON.parse(runProgram(process.execPath, ["--input-type=module", "-e", HAFT_EVALUATE, ...large]));
  const before = Array.from({ length: 5 }, runHaft);
  const peer = JSON.parse(runProgram(toolscore("python"), ["-c", TOOLSCORE_EVALUATE, ...large]));
  const runs = [...before, ...Array.from({ length: 4 }, runHaft)];
  const ours = median(runs.map(({ ms }) => ms));
  const warm = median(runs.map(({ later }) => later));
  if (Math.abs(before[0].sequence - peer.sequence) > 1e-9 || before[0].f1 < peer.f1 - 1e-9) {
    throw new Error("The two disagree by more than Toolscore's greedy pairing explains.");
  }

  const commands = [await wholeCommand(5, 3), await wholeCommand(1000, 10)];
  printTable(
    "Scoring",
    ["Task", "Haft, ms", "Toolscore, ms", "Times as fast"],
    [
      ["`evaluate`, 5,000 calls over 10 tools", Math.round(ours), Math.round(peer.ms), peer.ms / ours],
      ["The same, Haft's fifth call in a process", Math.round(warm), Math.round(peer.ms), peer.ms / warm],
      ...commands,
    ],
  );
  console.log(`\nArgument F1 on the 5,000 calls: Haft ${before[0].f1.toFixed(4)}, Toolscore ${peer.f1.toFixed(4)}`);
}

function scale(): void {
  const tasks = [
    [50_000, 10, 0.2],
    [50_000, 1, 0.2],
    [50_000, 10, 1],
  ] as const;
  const rows = tasks.map(([calls, tools, altered]) => {
    const words = ["eval", ...writeTask(calls, tools, altered), "-o", reportPath];
    const start = performance.now();
    const output = runProgram(process.execPath, ["--import", `data:text/javascript,${REPORT_PEAK}`, haftBin, ...words]);
    const seconds = (performance.now() - start) / 1000;
    const { summary } = JSON.parse(readFileSync(reportPath, "utf8"));
    const peakKilobytes = Number(output.split("\n").at(-1));
    return [summary.trace_calls_count, tools, `${altered * 100}%`, seconds, Math.round(peakKilobytes / 1024)];
  });
  printTable("`haft eval -o` on long traces", ["Calls", "Tools", "Altered", "Seconds", "Peak memory, MB"], rows);
}

try {
  await speed();
  scale();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
