// `haft serve` beside `toolform serve`: requests a second, memory over many requests, and /health behind a large one.
// PARTS=speed,memory,stall picks among them.
import { setTimeout as sleep } from "node:timers/promises";
import { createTaskGenerator, generateCatalogue } from "../dist/measure/index.js";
import { convertTools } from "../dist/tools/index.js";
import { applyLoad, type Load, usage } from "./server/load.js";
import { type Served, serve } from "./server/serve.js";
import { median, printTable } from "./support.js";

const parts = (process.env.PARTS ?? "speed,memory,stall").split(",");
const MARK = "Revision 0000000.";

/** New tools come from 50 catalogues, and every description also carries the request's number. */
function workload(path: "parse" | "render", nTools: number, isNew: boolean): Load {
  const templates = Array.from({ length: isNew ? 50 : 1 }, (_, seed) => {
    const generator = createTaskGenerator({ nTools, tier: 3, seed });
    const marked = generator.tools().map((tool) => ({ ...tool, description: `${tool.description} ${MARK}` }));
    const tools = { source: "openai", payload: convertTools(marked, "openai") };
    // The reply and the request change from one call to the next, as they do in use.
    return Array.from({ length: 16 }, (_, index) => {
      const { request, calls } = generator.task(index);
      const rest =
        path === "parse"
          ? { protocol: "json_object", text: JSON.stringify(calls[0]) }
          : { format: "xml_schema", request };
      return JSON.stringify({ tools, ...rest });
    });
  }).flat();
  return {
    path,
    body(index) {
      const text = templates[index % templates.length] as string;
      return isNew ? text.replaceAll(MARK, `Revision ${index}.`) : text;
    },
  };
}

async function compareRates(servers: Served[], load: Load): Promise<number[]> {
  const runs = servers.map((server) => ({ server, rates: [] as number[], answered: 0, cpu: 0 }));
  // They take turns, and the first round only warms them.
  for (let round = 0; round < 4; round++) {
    for (const run of runs) {
      const before = usage(run.server).cpuSeconds;
      const { answered, perSecond } = await applyLoad(run.server, load, { seconds: round === 0 ? 1 : 0.5 });
      if (round === 0) continue;
      run.rates.push(perSecond);
      run.answered += answered;
      run.cpu += usage(run.server).cpuSeconds - before;
    }
  }
  const [ours = 0, theirs = 0] = runs.map(({ rates }) => Math.round(median(rates)));
  return [ours, theirs, ours / theirs, ...runs.map(({ cpu, answered }) => Math.round((cpu / answered) * 1e6))];
}

async function measureSpeed(servers: Served[]): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const isNew of [false, true]) {
    for (const path of ["parse", "render"] as const) {
      for (const nTools of [1, 8]) {
        const figures = await compareRates(servers, workload(path, nTools, isNew));
        rows.push([path, `${nTools}, ${isNew ? "new each time" : "repeated"}`, ...figures]);
      }
    }
  }
  // The first row is each server's first seconds, in which V8 is still compiling Haft. Both figures are reported.
  rows.push(["parse", "1, repeated, again at the end", ...(await compareRates(servers, workload("parse", 1, false)))]);
  const header = ["route", "tools", "Haft", "toolform", "ratio", "Haft CPU, µs", "toolform CPU, µs"];
  printTable("Requests a second, on 8 connections", header, rows);
}

async function measureMemory(server: Served): Promise<void> {
  const loads = [workload("parse", 2, true), workload("render", 1, true)];
  // Each list is sent twice, which gets it cached, so the caches fill and must turn over.
  const twice = loads.map(({ path, body }) => ({ path, body: (index: number) => body(Math.floor(index / 2)) }));
  const readings: number[] = [];
  for (let step = 0; step < 5; step++) {
    for (const load of [...loads, ...twice]) await applyLoad(server, load, { requests: 5000 });
    readings.push(usage(server).megabytes);
  }
  const header = readings.map((_, step) => (20_000 * (step + 1)).toLocaleString("en"));
  printTable("Haft's resident megabytes after so many requests with changing tools", header, [readings]);
}

async function measureStall(servers: Served[]): Promise<void> {
  const tools = { payload: convertTools(generateCatalogue({ nTools: 2000, tier: 4 }), "openai") };
  const large = {
    render: { tools, format: "xml_schema" },
    guard: { tools },
  };
  const rows: (string | number)[][] = [];
  for (const [path, fields] of Object.entries(large)) {
    const body = Buffer.from(JSON.stringify(fields));
    const row: (string | number)[] = [path, body.length / 1e6];
    for (const server of servers) row.push(...(await healthBehind(server, path, body)));
    rows.push(row);
  }
  const header = [
    "route",
    "MB",
    "Haft, request",
    "Haft, slowest /health",
    "toolform, request",
    "toolform, slowest /health",
  ];
  printTable("Milliseconds while one request with 2,000 tools runs", header, rows);
}

async function healthBehind({ url }: Served, path: string, body: Buffer): Promise<number[]> {
  const timed = async (route: string, init?: RequestInit): Promise<number> => {
    const started = performance.now();
    const response = await fetch(`${url}/api/v1/${route}`, init);
    await response.body?.pipeTo(new WritableStream());
    if (!response.ok) throw new Error(`${url} answered ${route} with ${response.status}`);
    return Math.round(performance.now() - started);
  };
  let isDone = false;
  const large = timed(path, { method: "POST", headers: { "content-type": "application/json" }, body }).finally(() => {
    isDone = true;
  });
  let slowest = 0;
  while (!isDone) {
    slowest = Math.max(slowest, await timed("health"));
    await sleep(5);
  }
  return [await large, slowest];
}

const servers = await Promise.all([serve("haft"), serve("toolform")]);
try {
  if (parts.includes("speed")) await measureSpeed(servers);
  if (parts.includes("memory")) await measureMemory(servers[0]);
  if (parts.includes("stall")) await measureStall(servers);
} finally {
  await Promise.all(servers.map((server) => server.stop()));
}
