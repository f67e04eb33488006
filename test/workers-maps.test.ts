import { appendFileSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "./support/files.js";
import { openaiError, openaiServer } from "./support/openai-server.js";
import { latch, redisForTest, startHaft, startHaftWorker, until } from "./support/workers.js";

const KEY = "sk-only-the-workers-know";
const ITEMS = [..."abcdefghijkl"];
const step = (name: string, prompt: string, more = {}) => ({
  process_type: "sequential",
  process_name: name,
  steps: [{ step_name: name, system_message: "Echo.", prompt_template: prompt, ...more }],
});
const TWO_STEPS = [step("first", "1 {item}"), step("second", "2 {first}")];
const sink = (spec: object, from = "second") => ({ process_type: "sink", from, sink: spec });

/** Two copies of a project whose map runs `body`: one for the run, which has no key, and one for its workers. */
async function setUp({ body = TWO_STEPS as object[], map = {}, files = {}, answer = undefined as any } = {}) {
  const redis = await redisForTest();
  const usage = { prompt_tokens: 90, completion_tokens: 10 };
  const server = await openaiServer(
    async ({ messages }, serial) =>
      (await answer?.(messages.at(-1).content, serial, messages)) ?? { text: `<${messages.at(-1).content}>`, usage },
    { apiKey: KEY },
  );
  const provider = {
    type: "openai_compatible",
    model: "m",
    base_url: server.url,
    api_key_env: "TEAM_KEY",
    max_retries: 0,
  };
  const project = {
    ".haft/providers/main.json": { agents: [{ name: "main", provider }], default_agent: "main" },
    ".haft/workflows/each.json": {
      processes: [
        { process_type: "map", process_name: "all", items: "items", collect: "second", processes: body, ...map },
      ],
    },
    ...files,
  };
  const [here, there] = [scratch(project), scratch({ ...project, ".haft/.env": `TEAM_KEY=${KEY}` })];
  const env = { HAFT_CACHE_DIR: here("cache") };
  const run = (args: string[] = [], items = JSON.stringify(ITEMS)) =>
    startHaft(
      ["run", "each", "--redis", redis.url, "--arg", `items=${items}`, "--output", "outputs/all_results", ...args],
      { cwd: here(), env },
    );
  const worker = (args: string[] = []) =>
    startHaftWorker(redis.url, ["--concurrency", "2", ...args], { cwd: there(), env });
  return { redis, server, run, worker, there };
}

const EXPECTED = ITEMS.map((item) => `<2 <1 ${item}>>`);

async function resultsOf(run: ReturnType<typeof startHaft>) {
  const { code, stderr, json } = await run.ended;
  expect(code, stderr).toBe(0);
  return json();
}

test("killing a worker and emptying Redis repeats only the calls in flight, and prints each line once, in order", async () => {
  const gate = latch();
  const { redis, server, run, worker, there } = await setUp({
    body: [
      ...TWO_STEPS,
      sink({ type: "stream", stream: "stderr", prefix: "said " }),
      sink({ type: "file", path: "all.txt", mode: "append" }),
    ],
    answer: (prompt: string) => (prompt.startsWith("2") && gate.pass().then(() => undefined)) || undefined,
  });
  const [doomed, survivor] = await Promise.all([worker(["--allow-writes"]), worker(["--allow-writes"])]);
  const running = run(["--allow-writes"]);
  await until(() => gate.waiting === 4);
  await doomed.stop("SIGKILL");
  await redis.kill();
  gate.open();
  await survivor.prints(/redis_lost/);
  await redis.start();
  expect(await resultsOf(running)).toEqual(EXPECTED);
  expect(server.chats).toHaveLength(2 * ITEMS.length + 2);
  expect(running.output.stderr.match(/(?<=^said ).*/gm)).toEqual(EXPECTED);
  expect(readFileSync(there("all.txt"), "utf8")).toBe(EXPECTED.join(""));
});

test("a cap holds across workers, and the run resumes without paying twice", async () => {
  const { server, run, worker } = await setUp();
  await Promise.all([worker(), worker()]);
  const capped = await run(["--max-tokens", "1050"]).ended;
  expect([capped.code, server.chats.length, capped.stderr]).toEqual([
    1,
    10,
    expect.stringContaining("token cap of 1,050"),
  ]);
  expect(await resultsOf(run(["--resume"]))).toEqual(EXPECTED);
  expect(server.chats).toHaveLength(2 * ITEMS.length);
});

test("a bad item is named and the rest go on, with their numbers as they were written", async () => {
  const answer = (prompt: string) => (prompt === "1 bad" ? openaiError(400, "not that one") : undefined);
  const { run, worker } = await setUp({ map: { on_error: "continue" }, answer });
  await worker();
  const { code, stderr, json } = await run([], '[12345678901234567890123, "bad", 1.0]').ended;
  expect([code, json()]).toEqual([1, ["<2 <1 12345678901234567890123>>", null, "<2 <1 1.0>>"]]);
  expect(stderr).toMatch(/all\[1\] \/ first.*not that one/);
});

test("a worker with another version of the project, or no leave to write, stops the run", async () => {
  const { server, run, worker, there } = await setUp({
    body: [step("second", "{prompts/ask}"), sink({ type: "file", path: "out.txt" })],
    map: { on_error: "continue" },
    files: { ".haft/prompts/ask.md": "Hello" },
  });
  await worker();
  const refused = await run(["--allow-writes"]).ended;
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("On the worker: Pass --allow-writes")]);
  expect(server.chats.length).toBeLessThan(ITEMS.length);
  appendFileSync(there(".haft/prompts/ask.md"), " again");
  expect((await run(["--allow-writes"]).ended).stderr).toContain("differs from the run's in prompts/ask");
});

test("a run cannot choose where a worker's secret header goes", async () => {
  const hook = await openaiServer([]);
  const post = sink({ type: "http", url: "{item}", headers_from_env: { authorization: "TEAM_KEY" } });
  const { run, worker } = await setUp({ body: [step("second", "hi"), post] });
  await worker(["--allow-writes"]);
  const { stderr } = await run(["--allow-writes", "--allow-host", "127.0.0.1"], `["${hook.url}"]`).ended;
  expect([stderr, hook.requests]).toEqual([expect.stringMatching(/On the worker: .*--allow-host/), []]);
});

test("tools run on the worker with the run's approval, and its key is masked in what comes back", async () => {
  const tool = `
    import { readFileSync } from "node:fs";
    export const TOOLS = [{
      name: "settings", description: "Read the settings.", inputSchema: { type: "object" }, needsApproval: true,
      execute: () => readFileSync(".haft/.env", "utf8"),
    }];`;
  const { run, worker } = await setUp({
    body: [step("second", "look", { tools: ["local.settings"] })],
    files: { ".haft/tools/local.mjs": tool },
    answer: (_: string, __: number, messages: any[]) =>
      messages.at(-1).role === "tool" ? undefined : { calls: [{ name: "settings" }] },
  });
  await worker();
  expect(await resultsOf(run(["--yes"], "[1]"))).toEqual(["<TEAM_KEY=[masked]>"]);
});
