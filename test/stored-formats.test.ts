import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cachedProbes } from "../src/cli/probe-store.js";
import { call, checkRegression, compareWithLock, complete, createProxy, defineTool, evaluate } from "../src/index.js";
import { checkSnapshot, scriptedModel, withRecording } from "../src/integrations/testing/node.js";
import { JobArchive } from "../src/jobs/redis/job-archive.js";
import { openJournal } from "../src/measure/node.js";
import {
  cachedEmbedder,
  findProfile,
  loadBaseline,
  loadLock,
  loadThreshold,
  loadTrace,
  replayTraces,
  Workspace,
} from "../src/node.js";
import { findLogin } from "../src/sources/mcp/oauth/logins.js";
import { repoPath, scratch } from "./support/files.js";
import { startRedis } from "./support/redis.js";

// Each folder of test/cases/stored was written by Haft, and stands for files that users now have. Never edit one:
// a new version of a format gets a new folder and a new row.

const SAMPLES = repoPath("test/cases/stored");
const OSLO = { tool: "get_forecast", args: { city: "Oslo" } };
const QUESTION = "Weather in Oslo?";
const parameters = { type: "object", properties: { city: { type: "string" } } };
const forecast = defineTool({
  name: "get_forecast",
  description: "Get the weather forecast for a city.",
  input: { ...parameters, required: ["city"] },
  execute: ({ city }) => `snow in ${city}`,
});

type Path = (name?: string) => string;

interface Sample {
  folder: string;
  open(path: Path): Promise<unknown>;
  holds: unknown;
  /** For a cache: what it gives in place of an error when a newer Haft wrote it. */
  miss?: unknown;
}

const text = (path: string) => readFileSync(path, "utf8");
const model = (...replies: string[]) => scriptedModel(replies, { id: "small" });

const samples: Sample[] = [
  {
    folder: "profile-1",
    open: async (path) => (await findProfile("small", { cwd: path() }))?.profile,
    holds: { format: "typescript", protocol: "xml_call", measured: { accuracy: 90, requests: 50 } },
  },
  {
    folder: "lock-1",
    async open(path) {
      const lock = await loadLock(path("haft.lock"));
      return [forecast, { ...forecast, description: "Changed." }].map((tool) => compareWithLock([tool], lock));
    },
    holds: [[], [{ tool: "get_forecast", status: "changed" }]],
  },
  {
    folder: "trace-1",
    open: (path) => loadTrace(path("trace.json")),
    holds: { format: "haft", calls: [{ ...OSLO, result: "snow in Oslo" }] },
  },
  {
    folder: "paused-1",
    open(path) {
      const tools = [{ ...forecast, needsApproval: true }];
      const resume = text(path("paused.json"));
      return call({ model: model("It snows."), protocol: "native", tools, resume, approvals: { call_1_1: true } });
    },
    holds: { final_text: "It snows.", calls: [{ name: "get_forecast" }] },
  },
  {
    folder: "baseline-1",
    async open(path) {
      const baseline = await loadBaseline(path("baseline.json"));
      const elsewhere = { ...OSLO, args: { city: "Rome" } };
      return [OSLO, elsewhere].map((made) => checkRegression(baseline, evaluate([OSLO], [made])).passed);
    },
    holds: [true, false],
  },
  {
    folder: "snapshot-1",
    open: (path) => checkSnapshot("forecast", [OSLO], { dir: path(), env: {} }),
    holds: { status: "matched" },
  },
  {
    folder: "recording-1",
    open: (path) =>
      withRecording(
        "forecast",
        async (recording) => [
          await complete(recording.model(model("Live.")), {
            messages: [{ role: "user", content: [{ type: "text", text: QUESTION }] }],
          }),
          await recording.wrap("get_forecast", (_city: string) => "live")("Oslo"),
        ],
        { dir: path(), mode: "replay" },
      ),
    holds: [{ content: [{ text: "It snows." }] }, "snow in Oslo"],
  },
  {
    folder: "replay-1",
    async open(path) {
      const proxy = createProxy({ model: model("Live."), recording: await replayTraces(path()) });
      const ask = async (content: string, tools?: object[]) => {
        const body = JSON.stringify({ model: "small", messages: [{ role: "user", content }], tools });
        const init = { method: "POST", headers: { "content-type": "application/json" }, body };
        const reply: any = await (await proxy.fetch(new Request("http://localhost/v1/chat/completions", init))).json();
        return reply.choices?.[0].message ?? reply;
      };
      return [
        await ask(QUESTION, [{ type: "function", function: { name: "get_forecast", parameters } }]),
        await ask("Hello"),
      ];
    },
    holds: [{ tool_calls: [{ function: { name: "get_forecast" } }] }, { content: "It snows." }],
  },
  {
    folder: "thresholds-1",
    open: (path) => loadThreshold(path("thresholds.json"), "small|prompt 1"),
    holds: { value: 0.42 },
  },
  {
    folder: "ab-test-journal-1",
    async open(path) {
      const [name] = readdirSync(path(".haft/ab-tests"));
      const [heading = ""] = text(path(`.haft/ab-tests/${name}`)).split("\n");
      return (await openJournal(JSON.parse(heading).settings, { cwd: path(), resume: true })).finished;
    },
    holds: [
      { reply: "It snows.", correct: false },
      { reply: "It snows.", correct: false },
    ],
  },
  {
    folder: "workflow-journal-1",
    async open(path) {
      const workspace = await Workspace.discover({ cwd: path() });
      return workspace.run("note", {}, { resume: true, models: { writer: model("Hands") } });
    },
    holds: { outputs: { draft: "Otters hold hands.", title: "Hands" }, spent: { requests: 1 } },
  },
  {
    folder: "redis-job-1",
    async open(path) {
      const server = await startRedis();
      const redis = new Redis(server.url);
      onTestFinished(async () => {
        redis.disconnect();
        await server.close();
      });
      for (const [key, fields] of Object.entries<object>(JSON.parse(text(path("hashes.json")))))
        await redis.hset(key, fields);
      const archive = new JobArchive(redis, "this server");
      return Promise.all((await archive.headings()).map(({ summary }) => archive.view(summary.id)));
    },
    holds: [{ status: "done", done: 2, result: { total_requests: 2 } }],
  },
  {
    folder: "logins-1",
    open(path) {
      vi.stubEnv("HAFT_CONFIG_DIR", path());
      onTestFinished(() => void vi.unstubAllEnvs());
      return findLogin("https://mcp.example.com/mcp");
    },
    holds: { client: { client_id: "haft" }, tokens: { access_token: "made-up" } },
  },
  {
    folder: "vectors-1",
    async open(path) {
      const embed = async (texts: readonly string[]) => texts.map(() => Float32Array.of(1, 0));
      const embedder = cachedEmbedder({ id: "small", embed }, { folder: path() });
      return (await embedder.embed(["get forecast"], { kind: "document" })).map((vector) => [...vector]);
    },
    holds: [[0, 1]],
    miss: [[1, 0]],
  },
  {
    folder: "probe-1",
    async open(path) {
      const [name] = readdirSync(path("probes"));
      vi.setSystemTime(JSON.parse(text(path(`probes/${name}`))).checked_at);
      onTestFinished(() => void vi.useRealTimers());
      return { found: await cachedProbes({ HAFT_CACHE_DIR: path() }).get("small native_tools") };
    },
    holds: { found: true },
    miss: { found: undefined },
  },
];

function copyOf(folder: string): Path {
  const path = scratch();
  cpSync(`${SAMPLES}/${folder}`, path(), { recursive: true });
  return path;
}

/** Makes the files look like the work of a much later Haft. */
function postdate(path: Path): Path {
  for (const name of readdirSync(path(), { recursive: true, encoding: "utf8" })) {
    if (!statSync(path(name)).isFile()) continue;
    const later = readFileSync(path(name), "latin1")
      .replace(/((?:format|schema)_version\\?": ?)1\b/g, (_, key) => `${key}99`)
      .replace("haft-vectors\x01", "haft-vectors\x63");
    writeFileSync(path(name), later, "latin1");
  }
  return path;
}

describe.each(samples)("$folder", ({ folder, open, holds, miss }) => {
  test("still opens", async () => {
    expect(await open(copyOf(folder))).toMatchObject(holds as object);
  });

  test("is not misread when a newer Haft wrote it", async () => {
    const opening = open(postdate(copyOf(folder)));
    if (miss) expect(await opening).toEqual(miss);
    else await expect(opening).rejects.toMatchObject({ code: "unsupported_version" });
  });
});

test("every sample is opened", () => {
  expect(readdirSync(SAMPLES).sort()).toEqual(samples.map(({ folder }) => folder).sort());
});
