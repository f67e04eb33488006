import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { haft } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/files.js";
import { httpServer } from "../../../test/support/http-server.js";
import { openaiError, openaiServer } from "../../../test/support/openai-server.js";
import { oracle } from "../../../test/support/oracle.js";
import { findProfile } from "../../advisor/node.js";

const know = oracle();
const SMALL = ["--formats", "typescript,xml_schema", "--n-requests", "10"];

/** A working folder, and an endpoint on which XML is always right and the rest never. */
async function setUp({ answer = undefined as any, files = {}, server: options = {} } = {}) {
  const path = scratch({ ".haft/keep": "", ...files });
  const before = process.cwd();
  process.chdir(path());
  onTestFinished(() => process.chdir(before));
  const server = await openaiServer(({ messages }, serial) => {
    const seen = know(messages[0].content, messages.at(-1).content);
    return answer?.(seen, serial) ?? (seen.protocol === "xml_call" ? seen.right : "No.");
  }, options);
  const run = (args: string[], signal?: AbortSignal) =>
    haft(["ab-test", "--base-url", server.url, "--model", server.model, ...args], {
      signal,
      env: { HAFT_CACHE_DIR: path("cache") },
    });
  const journal = () => path(`.haft/ab-tests/${readdirSync(".haft/ab-tests").find((name) => name.endsWith(".jsonl"))}`);
  return { server, run, journal };
}

test("leads with the paired claim, then plots the intervals", async () => {
  const { run } = await setUp();
  const { code, stdout, stderr } = await run(SMALL);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Winner: xml_schema, at 100.0% strict.\nIt beats every other arm/);
  expect(stdout).toContain("xml_schema  ·····························━━━━━━━━━━━●  100.0%     72 to 100");
  expect(stderr).toContain("measuring 20 of 20");
});

test("--out - prints the report with its replies, and writes no file", async () => {
  const { run } = await setUp();
  expect((await run([...SMALL, "--out", "-"])).json().records).toHaveLength(20);
  expect(readdirSync(".")).not.toContain("-");
});

test("only the native arm is streamed", async () => {
  const { run, server } = await setUp({ answer: () => "No." });
  await run(["--formats", "typescript,native", "--n-requests", "1", "--concurrency", "1"]);
  expect(server.chats.map(({ stream }) => stream)).toEqual([undefined, true]);
});

test("--json is silent, and holds the replies only with --out", async () => {
  const { run } = await setUp();
  const plain = await run([...SMALL, "--json"]);
  expect([plain.stderr, plain.json().records, plain.json().winner]).toEqual(["", [], "xml_schema"]);
  const full = await run([...SMALL, "--json", "--out", "new/report.json", "--html", "new/report.html"]);
  expect(readFileSync("new/report.json", "utf8")).toBe(full.stdout);
  expect(full.json().records[0]).toMatchObject({
    format_id: "typescript",
    instance_id: "single-n8-t3-s0-0000",
    reply: "No.",
    correct: false,
    error: "",
  });
  expect(readFileSync("new/report.html", "utf8")).toContain("typescript: 10 of 10 requests");
});

test("sample tools and sample tasks make files that it measures as it does its own", async () => {
  const { run } = await setUp();
  await haft(["sample", "tools", "--out", "tools.json"]);
  await haft(["sample", "tasks", "--count", "6", "--out", "examples.jsonl"]);
  const result = await run([
    "--formats",
    "xml_schema",
    "--tools-file",
    "tools.json",
    "--examples",
    "examples.jsonl",
    "--json",
  ]);
  expect(result.stderr).toBe("");
  expect(result.json()).toMatchObject({
    source: "examples",
    n_requests: 6,
    n_tools: 8,
    tier: 3,
    scores: [{ accuracy: 100 }],
  });
});

describe("--save", () => {
  test("ranks by lenient accuracy, and writes the model's profile", async () => {
    const { run } = await setUp({
      answer: ({ protocol, index, writtenAs }) =>
        protocol === "json_object" || index === 0 ? writtenAs("xml_call") : "No.",
    });
    const report = (await run([...SMALL, "--save", "--json"])).json();
    expect(report).toMatchObject({ ranked_by: "lenient", profile: expect.stringContaining("profiles") });
    expect((await findProfile("test-model"))?.profile).toMatchObject({
      format: "typescript",
      protocol: "json_object",
      measured: { accuracy: 100 },
    });
  });

  test("includes native where the endpoint has it", async () => {
    const probe = { calls: [{ name: "probe" }] };
    const { run } = await setUp({
      answer: ({ protocol, index, right }) => (protocol !== "native" ? "No." : index < 0 ? probe : right),
    });
    await run([...SMALL, "--save"]);
    expect((await findProfile("test-model"))?.profile).toMatchObject({ format: null, protocol: "native" });
  });

  test("takes the cheapest of the arms with the best score", async () => {
    const { run, server } = await setUp({
      answer: ({ right, protocol }) => ({
        ...right,
        usage: { prompt_tokens: protocol === "xml_call" ? 2900 : 3000, completion_tokens: 50 },
      }),
    });
    expect((await run([...SMALL, "--save"])).stderr).toContain("It scored the same as typescript, with fewer tokens.");
    expect((await findProfile(server.model))?.profile.format).toBe("xml_schema");
  });

  test("is suggested only when there is something to save", async () => {
    expect((await (await setUp()).run(SMALL)).stdout).toContain("Pass --save");
    expect((await (await setUp({ answer: () => "No." })).run(SMALL)).stdout).not.toContain("Pass --save");
  });

  test("saves nothing when no answer was right", async () => {
    const { run } = await setUp({ answer: () => "No." });
    expect((await run([...SMALL, "--save"])).stderr).toContain("no profile was saved");
    expect(await findProfile("test-model")).toBeUndefined();
  });
});

describe("Ctrl-C and --resume", () => {
  async function interrupted() {
    const stop = new AbortController();
    const setting = await setUp({ answer: (_, serial) => void (serial === 8 && stop.abort()) });
    return {
      ...setting,
      first: await setting.run([...SMALL, "--concurrency", "1", "--out", "report.json"], stop.signal),
    };
  }

  test("stops at once, reports what it has, and goes on without asking twice", async () => {
    const { first, run, server } = await interrupted();
    expect([first.code, server.chats.length]).toEqual([130, 9]);
    expect(first.stderr).toContain("--resume");
    expect(JSON.parse(readFileSync("report.json", "utf8"))).toMatchObject({ interrupted: true, total_requests: 8 });
    expect((await run([...SMALL, "--resume", "--json"])).json()).toMatchObject({
      interrupted: false,
      total_requests: 20,
    });
    expect(server.chats).toHaveLength(21);
  });

  test("survives the half line that a kill leaves, and a finished run resumes for free", async () => {
    const { run, server, journal } = await interrupted();
    appendFileSync(journal(), '{"arm": "typescript", "instance_id": "sin');
    await run([...SMALL, "--resume"]);
    expect((await run([...SMALL, "--resume", "--json"])).json().total_requests).toBe(20);
    expect(server.chats).toHaveLength(21);
  });

  test.each([
    { args: ["--max-tokens", "9"], message: "max_tokens was 512 and is now 9" },
    { args: ["--seed", "1"], message: "seed was 0 and is now 1" },
    { args: ["--formats", "yaml_schema"], message: "arms was" },
  ])("refuses $args", async ({ args, message }) => {
    const { run } = await interrupted();
    expect(await run([...SMALL, ...args, "--resume"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(message),
    });
  });

  test("refuses a journal from a newer version", async () => {
    const { run, journal } = await interrupted();
    writeFileSync(journal(), readFileSync(journal(), "utf8").replace('"format_version":1', '"format_version":2'));
    expect(await run([...SMALL, "--resume"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("format version 2"),
    });
  });

  test("asks again for what an outage lost", async () => {
    const down = openaiError(503, "busy", { headers: { "x-should-retry": "false" } });
    const { run } = await setUp({
      answer: (_, serial) => (serial >= 4 && serial < 20 && serial % 2 ? down : undefined),
    });
    const first = await run([...SMALL, "--json"]);
    expect([first.code, first.json().verdict, first.json().errors]).toEqual([4, "inconclusive", 8]);
    expect((await run([...SMALL, "--resume", "--json"])).json()).toMatchObject({ verdict: "winner", errors: 0 });
  });

  test("asks again for what was refused, once the cause is mended", async () => {
    let refusing = true;
    const { run } = await setUp({
      answer: (_, serial) => (refusing && serial >= 6 ? openaiError(400, "no credit") : undefined),
    });
    expect((await run(SMALL)).code).toBe(4);
    refusing = false;
    expect((await run([...SMALL, "--resume", "--json"])).json()).toMatchObject({ total_requests: 20, errors: 0 });
  });

  test("each sample is on disk before the next request, so a kill loses none", async () => {
    const onDisk: number[] = [];
    const { run, journal } = await setUp({
      answer: (_, serial) =>
        void (serial > 0 && onDisk.push(readFileSync(journal(), "utf8").split("instance_id").length - 1)),
    });
    await run([...SMALL, "--max-requests", "4", "--concurrency", "1"]);
    expect(onDisk).toEqual([1, 2, 3]);
  });

  test("a run goes on if its journal cannot be written", async () => {
    const { run } = await setUp({ files: { ".haft/ab-tests": "a file is in the way" } });
    expect(await run(SMALL)).toMatchObject({ code: 0, stderr: expect.stringContaining("cannot be resumed") });
  });
});

describe("bad input is found before the first request", () => {
  const files = {
    "tools.json": [{ name: "ping", description: "Ping.", parameters: { type: "object", properties: {} } }],
    "misspelt.jsonl": '{"request": "Ping", "calls": [{"name": "ping"}]}\n\n{"request": "Ping", "cals": []}\n',
    "unknown.json": [{ request: "Ping", calls: [{ name: "pong" }] }],
    "broken.jsonl": '{"request": "Hi"}\n{"request": \n',
    "empty.jsonl": "\n",
  };
  const own = (examples: string) => ["--tools-file", "tools.json", "--examples", examples, "--save"];
  test.each([
    {
      args: own("misspelt.jsonl"),
      code: 3,
      message: 'misspelt.jsonl, line 3: unknown key "cals". Did you mean "calls"?',
    },
    { args: own("unknown.json"), code: 3, message: 'unknown.json, example 1: there is no tool "pong"' },
    { args: own("broken.jsonl"), code: 3, message: "line 2" },
    { args: own("empty.jsonl"), code: 3, message: "empty.jsonl is empty" },
    { args: [...own("misspelt.jsonl"), "--out", "tools.json"], code: 2, message: "tools.json would be overwritten" },
    { args: ["--tools-file", "tools.json"], code: 2, message: "go together" },
    { args: ["--html", "-"], code: 2, message: "--html writes a file" },
    { args: ["--out", "tools.json/report.json"], code: 3, message: "tools.json/report.json" },
    { args: ["--html", ".haft"], code: 3, message: ".haft" },
    { args: ["--formats", "xml_shema"], code: 3, message: 'Did you mean "xml_schema"?' },
    { args: ["--formats", "typescript+xml"], code: 3, message: 'unknown protocol "xml"' },
    { args: ["--formats", "names_desc_then_schema"], code: 3, message: "takes two requests" },
    { args: ["--n-requests", "0"], code: 2, message: "--n-requests" },
    { args: ["--tier", "6"], code: 2, message: "--tier" },
    { args: ["--max-requests", "3"], code: 3, message: "3 requests cannot cover 8 arms" },
    { args: ["--resume"], code: 3, message: "there is no run to resume" },
  ])("$args", async ({ args, code, message }) => {
    const { run, server } = await setUp({ files });
    const result = await run(args);
    expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(message) });
    expect([result.stderr.trimEnd().split("\n").length, server.requests.length]).toEqual([1, 0]);
  });
});

describe("endpoints", () => {
  test("one without /models can be measured", async () => {
    await setUp();
    const reply = { choices: [{ message: { content: "No." }, finish_reason: "stop" }] };
    const { origin } = await httpServer(({ method }) => (method === "POST" ? { body: reply } : { status: 404 }));
    const result = await haft(["ab-test", "--base-url", `${origin}/v1`, "--model", "m", ...SMALL, "--json"]);
    expect(result.json()).toMatchObject({ total_requests: 20, errors: 0 });
  });

  test("one that is down fails at once", async () => {
    const { run, server } = await setUp();
    await server.close();
    expect(await run([])).toMatchObject({ code: 4, stderr: expect.stringMatching(/^error: cannot reach .*\/models/) });
  });

  test("a 401 names the key", async () => {
    const { run, server } = await setUp({ server: { apiKey: "secret" } });
    expect(await run([])).toMatchObject({ code: 4, stderr: expect.stringMatching(/401.*OPENAI_API_KEY/) });
    expect(server.requests.length).toBeLessThan(8);
  });

  test("a steady 400 stops early with the server's words", async () => {
    const { run, server } = await setUp({ answer: () => openaiError(400, "no chat template") });
    expect(await run([])).toMatchObject({ code: 4, stderr: expect.stringContaining("no chat template") });
    expect(server.chats.length).toBeLessThan(16);
  });

  test("a window that no prompt fits stops the run, with advice that applies to it", async () => {
    const { run, server } = await setUp();
    const { code, stderr } = await run(["--context", "100"]);
    expect([code, server.chats.length]).toEqual([3, 0]);
    expect(stderr).toContain("Measure fewer or simpler tools");
  });

  test("Retry-After is waited out", async () => {
    const { run } = await setUp({
      answer: (_, serial) =>
        serial === 0 ? openaiError(429, "slow down", { headers: { "retry-after": "0" } }) : undefined,
    });
    expect((await run([...SMALL, "--json"])).json().errors).toBe(0);
  });
});

describe("limits", () => {
  const answer = (seen: any) => ({ ...seen.right, usage: { prompt_tokens: 9000, completion_tokens: 100 } });

  test.each([
    { cap: ["--max-total-tokens", "50000"], named: "token cap of 50,000" },
    { cap: ["--max-cost", "0.05", "--price-in", "1", "--price-out", "2"], named: "cost cap of 0.05" },
  ])("$cap stops the run with its report, and --resume goes on", async ({ cap, named }) => {
    const { run, server } = await setUp({ answer });
    const capped = await run([...SMALL, "--json", ...cap]);
    expect([capped.code, server.chats.length]).toEqual([3, 5]);
    expect(capped.json()).toMatchObject({ interrupted: true, total_requests: 5, errors: 0 });
    expect(capped.stderr).toMatch(new RegExp(`${named} is reached.*--resume`, "s"));
    expect([(await run([...SMALL, "--resume"])).code, server.chats.length]).toEqual([0, 20]);
  });

  test.each([
    { first: ["--max-total-tokens", "50000"], flag: "--max-total-tokens", same: "50000", higher: "100000" },
    { first: ["--max-total-tokens", "50000"], flag: "--max-cost", same: "0.0461", higher: "0.1" },
  ])("$flag counts what the run spent before it was resumed", async ({ first, flag, same, higher }) => {
    const { run, server } = await setUp({ answer });
    const resume = (cap: string) => run([...SMALL, "--resume", flag, cap, "--price-in", "1", "--price-out", "2"]);
    await run([...SMALL, ...first]);
    expect(await resume(same)).toMatchObject({ code: 3, stderr: expect.stringContaining("--resume and a higher cap") });
    expect(server.chats).toHaveLength(5);
    expect([(await resume(higher)).code, server.chats.length]).toEqual([3, 10]);
  });

  test("a request that Ctrl-C cut short still counts against the cap", async () => {
    const stop = new AbortController();
    const { run } = await setUp({ answer: (seen, serial) => (serial === 1 ? stop.abort() : answer(seen)) });
    await run([...SMALL, "--concurrency", "1"], stop.signal);
    const { stderr } = await run([...SMALL, "--resume", "--max-total-tokens", "1"]);
    expect(Number(/([\d,]+) spent/.exec(stderr)?.[1]?.replace(",", ""))).toBeGreaterThan(9100);
  });

  test("--max-cost needs both prices", async () => {
    const { code, stderr } = await (await setUp()).run(["--max-cost", "1", "--price-in", "1"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("--price-out")]);
  });
});
