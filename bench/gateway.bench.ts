import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Random, sleep } from "../src/base/index.js";
import { loadTokenizer } from "../src/formats/node.js";
import { dataPath, haftBin, median, printTable, repoPath } from "./support.js";

// Each real tool list is served by a process of its own. Times are a client's, from request to answer, over stdio.
const ROUNDS = 1000;
const files = readdirSync(dataPath("mcp"));
const tools: { description?: string }[] = files.flatMap(
  (file) => JSON.parse(readFileSync(dataPath(`mcp/${file}`), "utf8")).tools,
);
const shop = { command: process.execPath, args: [repoPath("test/fixtures/mcp/shop.mjs"), "stdio"] };
const listed = files.map((file) => [
  file.replace(/\.json$/, ""),
  { command: "sh", args: [repoPath("test/fixtures/mcp/listed.sh"), dataPath(`mcp/${file}`)] },
]);
const folder = mkdtempSync(join(tmpdir(), "haft-bench-"));
const config = join(folder, "mcp.json");
writeFileSync(config, JSON.stringify({ mcpServers: { ...Object.fromEntries(listed), shop } }));

async function connect(server: typeof shop) {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({ ...server, stderr: "ignore" });
  await client.connect(transport);
  return Object.assign(client, { pid: transport.pid });
}

const direct = await connect(shop);
const started = performance.now();
const gateway = await connect({ command: process.execPath, args: [haftBin, "mcp", "gateway", "--config", config] });
const list = JSON.stringify(await gateway.listTools());
const listedMs = performance.now() - started;
const search = (query: string) => gateway.callTool({ name: "search_tools", arguments: { query } });
while (JSON.stringify((await search("add")).structuredContent).includes("still starting")) await sleep(50);
const readyMs = performance.now() - started;

const random = new Random("gateway");
const queries = tools.flatMap(({ description }) => description?.split(/\s+/).slice(0, 10).join(" ") || []);
const args = { a: 2, b: 3 };
const jobs = {
  "A call, direct": () => direct.callTool({ name: "add", arguments: args }),
  "The same call, through the gateway": () =>
    gateway.callTool({ name: "call_tool", arguments: { name: "shop__add", arguments: args } }),
  "A search of ten words": () => search(queries[random.integer(0, queries.length - 1)] as string),
};
const runs = Object.entries(jobs).map(([name, job]) => ({ name, job, times: [] as number[] }));
for (let round = 0; round < ROUNDS; round++) {
  for (const { name, job, times } of runs) {
    const start = performance.now();
    const result = await job();
    times.push(performance.now() - start);
    if (result.isError) throw new Error(`${name}: ${JSON.stringify(result)}`);
  }
}
const memoryMb = Number(execFileSync("ps", ["-o", "rss=", "-p", String(gateway.pid)])) / 1024;
await Promise.all([direct.close(), gateway.close()]);
rmSync(folder, { recursive: true });

const [alone = 0, through = 0] = runs.map(({ times }) => median(times));
printTable(
  `${ROUNDS} requests of each kind, in turn, with none left out as warm-up`,
  ["Request", "Median ms", "95th percentile ms"],
  runs.map(({ name, times }) => [
    name,
    median(times),
    times.toSorted((a, b) => a - b)[Math.floor(0.95 * ROUNDS)] as number,
  ]),
);
const count = await loadTokenizer("hf:HuggingFaceTB/SmolLM2-135M-Instruct", { download: true });
printTable(
  `The gateway in front of ${files.length} servers with ${tools.length} tools`,
  ["Measure", "Value"],
  [
    ["Added to a call, ms", through - alone],
    ["Tokens in its list (SmolLM2's tokenizer)", count(list)],
    ["Tokens in the servers' lists", tools.reduce((sum, tool) => sum + count(JSON.stringify(tool)), 0)],
    ["From its start to its list, s", listedMs / 1000],
    ["To every server listed, guarded and indexed, s", readyMs / 1000],
    ["Its memory at the end, MB", Math.round(memoryMb)],
  ],
);
