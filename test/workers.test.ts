import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "./support/files.js";
import { openaiServer } from "./support/openai-server.js";
import { oracle } from "./support/oracle.js";
import { latch, redisForTest, startHaft, startHaftWorker, until } from "./support/workers.js";

const know = oracle();
const SMALL = ["--formats", "typescript,xml_schema", "--n-requests", "12"];
const KEY = "sk-only-the-workers-know";

/** An endpoint on which XML is always right. It answers `free` requests, and holds the rest until `gate` opens. */
async function setUp({
  free = Number.POSITIVE_INFINITY,
  apiKey = undefined as string | undefined,
  durable = false,
} = {}) {
  const redis = await redisForTest({ durable });
  const gate = latch();
  const server = await openaiServer(
    async ({ messages }, serial) => {
      if (serial >= free) await gate.pass();
      const seen = know(messages[0].content, messages.at(-1).content);
      return seen.protocol === "xml_call" || seen.index % 3 === 0 ? seen.right : "No.";
    },
    { apiKey },
  );
  const cwd = scratch({ ".haft/keep": "" })();
  const env = { HAFT_CACHE_DIR: `${cwd}/cache` };
  const abTest = (args: string[]) =>
    startHaft(["ab-test", "--base-url", server.url, "--model", server.model, "--out", "-", ...args], { cwd, env });
  const worker = (args: string[] = [], more = {}) =>
    startHaftWorker(redis.url, ["--concurrency", "2", ...args], { cwd, env: { ...env, ...more } });
  return { redis, gate, server, abTest, worker, cwd, queued: ["--redis", redis.url] };
}

async function reportOf(run: ReturnType<typeof startHaft>) {
  const { code, stderr, json } = await run.ended;
  expect(code, stderr).toBe(0);
  return { ...json(), elapsed_s: 0 };
}

test.each([{ durable: true }, { durable: false }])(
  "killing a worker and restarting Redis (%o) loses no sample and counts none twice",
  async ({ durable }) => {
    const { redis, gate, server, abTest, worker, queued } = await setUp({ free: 6, durable });
    const [doomed, survivor] = await Promise.all([worker(), worker()]);
    const run = abTest([...SMALL, ...queued]);
    await until(() => gate.waiting === 4);
    await doomed.stop("SIGKILL");
    await redis.kill();
    gate.open();
    await survivor.prints(/redis_lost/);
    await redis.start();
    const report = await reportOf(run);
    // Only the two requests that died with their worker are made again.
    expect([report.total_requests, server.chats.length]).toEqual([24, 26]);
    expect(report).toEqual(await reportOf(abTest(SMALL)));
  },
);

test("an adaptive run survives Ctrl-C and --resume, and decides as it does in process", async () => {
  const { gate, server, abTest, worker, queued } = await setUp({ free: 9 });
  const only = await worker();
  const args = ["--formats", "typescript,xml_schema,native", "--adaptive", "--max-requests", "30"];
  const run = abTest([...args, ...queued]);
  await until(() => gate.waiting === 2);
  const stopped = await run.stop("SIGINT");
  expect([stopped.code, stopped.json().total_requests]).toEqual([130, 9]);
  await until(() => only.logged("item_dropped").length === 2);
  gate.open();
  const report = await reportOf(abTest([...args, ...queued, "--resume"]));
  expect(server.chats).toHaveLength(report.total_requests + 2);
  expect(report).toEqual(await reportOf(abTest(args)));
});

test("a worker's key never reaches Redis or a log, and a worker without one is told how to get it", async () => {
  const { redis, server, abTest, worker, queued } = await setUp({ apiKey: KEY });
  const monitor = connect(redis.port, "127.0.0.1").on("error", () => {});
  onTestFinished(() => void monitor.destroy());
  let commands = "";
  monitor.on("data", (chunk) => (commands += chunk)).write("MONITOR\r\n");

  const bare = await worker([], { OPENAI_API_KEY: KEY });
  const refused = await abTest([...SMALL, ...queued]).ended;
  expect(refused).toMatchObject({ code: 4, stderr: expect.stringContaining(`--base-url ${server.url} --api-key-env`) });
  await bare.stop("SIGTERM");
  const keyed = await worker(["--base-url", server.url, "--api-key-env", "TEAM_KEY"], { TEAM_KEY: KEY });
  expect(await reportOf(abTest([...SMALL, ...queued]))).toMatchObject({ total_requests: 24, errors: 0 });
  await until(() => commands.includes(server.url));
  expect(commands + keyed.output.stderr).not.toContain(KEY);
});

test("on SIGTERM a worker finishes what it holds, takes no more, and exits 0", async () => {
  const { gate, server, abTest, worker, queued } = await setUp({ free: 0 });
  const first = await worker();
  const run = abTest([...SMALL, ...queued]);
  await until(() => gate.waiting === 2);
  const stopping = first.stop("SIGTERM");
  await first.prints(/draining/);
  gate.open();
  expect(await stopping).toMatchObject({ code: 0, stdout: "" });
  expect([first.logged("worker_stopped"), server.chats.length]).toMatchObject([[{ handed_back: 0 }], 2]);
  await worker();
  expect([(await reportOf(run)).total_requests, server.chats.length]).toEqual([24, 24]);
});

test("a worker drops the items of a submitter that was killed", async () => {
  const { gate, server, abTest, worker, queued } = await setUp({ free: 0 });
  const only = await worker();
  const run = abTest([...SMALL, ...queued]);
  await until(() => gate.waiting === 2);
  await run.stop("SIGKILL");
  await until(() => only.logged("item_dropped").length === 2);
  gate.open();
  await reportOf(abTest([...SMALL, ...queued]));
  expect(server.chats).toHaveLength(26);
});

test("a job survives a killed server, goes on from its samples, and is still there after another restart", async () => {
  const { gate, server, worker, queued, cwd } = await setUp({ free: 10 });
  const serve = async () => {
    const endpoint = ["--endpoint", server.url, "--endpoint-model", server.model];
    const started = startHaft(["serve", "--port", "0", "--json", ...endpoint, ...queued], { cwd });
    const [, url] = await started.prints(/"url": "(.*?)"/);
    const api = async (path: string, body?: object): Promise<any> => {
      const post = body && {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      };
      return (await fetch(`${url}/api/v1/ab-test${path}`, post)).json();
    };
    return { ...started, api, url };
  };
  // With no worker yet, it makes the requests itself.
  const first = await serve();
  const { job_id: id } = await first.api("", { formats: ["typescript", "xml_schema"], n_requests: 12, concurrency: 2 });
  await until(() => gate.waiting === 2);
  // A list is read from Redis, after all that is due has been written there.
  expect((await first.api("")).jobs).toMatchObject([{ id, status: "running", done: 10 }]);
  await first.stop("SIGKILL");
  gate.open();

  const only = await worker();
  const second = await serve();
  await until(async () => (await second.api(`/${id}`)).status === "done");
  const job = await second.api(`/${id}`);
  expect([job.done, job.result.total_requests, server.chats.length]).toEqual([24, 24, 26]);
  await until(() => only.logged("item_done").length >= 14);
  expect(await (await fetch(`${second.url}/metrics`)).text()).toContain('duration_seconds_count{outcome="ok"} 14\n');
  expect((await second.stop("SIGTERM")).code).toBe(0);
  expect(await (await serve()).api(`/${id}`)).toEqual(job);
});

test("a worker whose log nobody reads any more goes on working, and still stops on SIGTERM", async () => {
  const { abTest, worker, queued } = await setUp();
  const only = await worker();
  only.closeLog();
  expect((await reportOf(abTest([...SMALL, ...queued]))).total_requests).toBe(24);
  expect((await only.stop("SIGTERM")).code).toBe(0);
});
