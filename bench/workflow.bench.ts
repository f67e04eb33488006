// Beside tool-agents, which needs Python 3.14: set HAFT_BENCH_PYTHON if that is not `python3.14`.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { haftBin, printTable, pythonPeer, race } from "./support.js";

const peer = pythonPeer(
  "tool-agents",
  ["ToolAgents==0.3.4"],
  process.env.HAFT_BENCH_PYTHON ?? "python3.14",
)("tool-agents");
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

let delayMs = 0;
const server = createServer(async (request, response) => {
  const { messages } = JSON.parse(Buffer.concat(await request.toArray()).toString());
  if (delayMs > 0) await sleep(delayMs);
  const message = { role: "assistant", content: messages.at(-1).content.toUpperCase() };
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  const choices = [{ index: 0, message, finish_reason: "stop" }];
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ id: "1", object: "chat.completion", created: 1, model: "echo", choices, usage }));
}).listen(0, "127.0.0.1");
await once(server, "listening");

const project = mkdtempSync(join(tmpdir(), "haft-bench-"));
mkdirSync(join(project, ".tool-agents/workflows"), { recursive: true });
const base_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
const agents = [
  { name: "echo", provider: { type: "openai_compatible", model: "echo", base_url, api_key_env: "MOCK_KEY" } },
];
const steps = (prompt: string): object[] => [
  { step_name: "reply", system_message: "Be brief.", prompt_template: prompt },
];
for (const [name, process] of Object.entries({
  one: { process_type: "sequential", process_name: "ask", steps: steps("hello") },
  each: { process_type: "map", items: "items", collect: "reply", result_key: "reply", steps: steps("{item}") },
})) {
  const document = { agents, default_agent: "echo", processes: [process] };
  writeFileSync(join(project, `.tool-agents/workflows/${name}.json`), JSON.stringify(document));
}

/** Runs the one-step workflow, or the map over `count` items, and checks what it gave. Returns its standard error. */
async function run([program = "", ...before]: string[], count?: number, ...flags: string[]): Promise<string> {
  const items = Array.from({ length: count ?? 0 }, (_, index) => `item ${index} ${"text ".repeat(40)}`);
  writeFileSync(join(project, "args.json"), JSON.stringify({ items }));
  const argv = [
    ...before,
    "run",
    count ? "each" : "one",
    "--json-file",
    "args.json",
    "--json-output",
    "--quiet",
    ...flags,
  ];
  const env = { ...process.env, MOCK_KEY: "x" };
  const { stdout, stderr } = await promisify(execFile)(program, argv, { cwd: project, env, maxBuffer: 2 ** 30 });
  const wanted = count ? items.map((item) => item.toUpperCase()) : "HELLO";
  if (JSON.stringify(JSON.parse(stdout).outputs.reply) !== JSON.stringify(wanted))
    throw new Error(`${program} gave another result`);
  return stderr;
}

try {
  const haft = [process.execPath, haftBin];
  const wide = ["--concurrency", "8"];
  const one = await race({ haft: () => run(haft), peer: () => run([peer]) }, 7);
  delayMs = 200;
  const forty = await race({ haft: () => run(haft, 40, ...wide), peer: () => run([peer], 40) }, 1);
  printTable(
    "A whole run, in seconds",
    ["Workflow", "Haft", "tool-agents", "Times faster"],
    Object.entries({ "One step": one, "40 items at 200 ms, --concurrency 8": forty }).map(([name, ms]) => [
      name,
      ms.haft / 1000,
      ms.peer / 1000,
      ms.peer / ms.haft,
    ]),
  );

  delayMs = 0;
  const rows: number[][] = [];
  for (const count of [1000, 10_000]) {
    const started = performance.now();
    const peakKb = Number(await run([process.execPath, "--import", PRINT_PEAK, haftBin], count, ...wide));
    const seconds = (performance.now() - started) / 1000;
    rows.push([count, seconds, seconds / (rows[0]?.[1] ?? seconds), Math.round(peakKb / 1024)]);
  }
  printTable("A long map, with every reply synced", ["Items", "Seconds", "Times the first", "Peak MB"], rows);
} finally {
  server.close();
  rmSync(project, { recursive: true, force: true });
}
