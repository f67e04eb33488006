// How `ab-test --redis` scales with its workers against a slow model, and what the queue adds to each sample.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { startRedis } from "../test/support/redis.js";
import { haftBin, printTable } from "./support.js";

const SLOW = { replyMs: 1000, samples: 128 };
const INSTANT = { replyMs: 0, samples: 2000 };

let replyMs = 0;
let replies = 0;
const model = createServer((request, response) => {
  const isChat = request.method === "POST";
  const body = isChat ? { choices: [{ message: { content: "No." }, finish_reason: "stop" }] } : { data: [] };
  if (isChat) replies++;
  request.resume().on("end", () => setTimeout(() => response.end(JSON.stringify(body)), isChat ? replyMs : 0));
});
await once(model.listen(0, "127.0.0.1"), "listening");
const baseUrl = `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`;
const redis = await startRedis();
const cwd = mkdtempSync(join(tmpdir(), "haft-bench-"));
const stops: (() => Promise<unknown>)[] = [];

async function addWorker(): Promise<void> {
  const worker = spawn(process.execPath, [haftBin, "worker", "--redis", redis.url], { cwd });
  const closed = once(worker, "close");
  stops.push(() => (worker.kill() ? closed : Promise.resolve()));
  await new Promise((resolve, reject) => {
    worker.stderr.on("data", (chunk) => String(chunk).includes("worker_started") && resolve(undefined));
    closed.then(() => reject(new Error("a worker did not start")));
  });
}

/** The seconds that the whole command takes. */
async function abTest(run: typeof SLOW, flags: string[]): Promise<number> {
  [replyMs, replies] = [run.replyMs, 0];
  const tasks = ["--formats", "typescript,xml_schema", "--n-requests", String(run.samples / 2)];
  const args = [haftBin, "ab-test", "--base-url", baseUrl, "--model", "m", "--json", ...tasks, ...flags];
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd });
  const seconds = (performance.now() - start) / 1000;
  const { total_requests: counted, errors } = JSON.parse(stdout);
  if (counted !== run.samples || replies !== run.samples || errors > 0)
    throw new Error(`of ${run.samples} samples, ${replies} were asked, ${counted} counted and ${errors} failed`);
  return seconds;
}

try {
  const queued = ["--redis", redis.url];
  await addWorker();
  const one = await abTest(SLOW, queued);
  const instant = { "In process": await abTest(INSTANT, []), "One worker": await abTest(INSTANT, queued) };
  await Promise.all([addWorker(), addWorker(), addWorker()]);
  const four = await abTest(SLOW, queued);
  printTable(
    `${SLOW.samples} samples at ${SLOW.replyMs} ms each, four at once on each worker`,
    ["Workers", "Seconds", "Of one worker's time"],
    [
      [1, one, 1],
      [4, four, four / one],
    ],
  );
  printTable(
    `${INSTANT.samples} samples of a model that answers at once`,
    ["Where", "Seconds", "Milliseconds a sample"],
    Object.entries(instant).map(([where, seconds]) => [where, seconds, (1000 * seconds) / INSTANT.samples]),
  );
} finally {
  await Promise.all(stops.map((stop) => stop()));
  await redis.close();
  model.close();
  rmSync(cwd, { recursive: true });
}
