import { describe, expect, test } from "vitest";
import { oracle } from "../../test/support/oracle.js";
import { HaftError } from "../base/index.js";
import { study } from "../evidence/index.js";
import { scriptedModel, textOf } from "../models/index.js";
import { abTest, abTestPage, bestProfile } from "./index.js";

const WRONG = { text: "I would rather not.", usage: { prompt_tokens: 3000, completion_tokens: 50 } };
const failure = (code) => new HaftError(code, `it said ${code}`, { hint: "Mend it." });
const formats = ["typescript", "python_stub", "xml_schema"];

function model(answer: (seen: any, serial: number) => any, tasks = {}) {
  const know = oracle(tasks);
  return scriptedModel(
    ({ messages }, serial) =>
      answer(know(textOf(messages[0].content), textOf(messages[messages.length - 1].content)), serial),
    {
      capabilities: ["native_tools"],
    },
  );
}
const perfect = (tasks = {}) => model(({ right }) => right, tasks);
const xmlIsBest = () =>
  model(({ protocol, index, right }) => (protocol === "xml_call" || index % 3 === 0 ? right : WRONG));

test.each([
  { tier: 1, regime: "single" },
  { tier: 3, regime: "single" },
  { tier: 5, regime: "single" },
  { tier: 3, regime: "parallel" },
] as const)("right answers score 100 on every core format and native: tier $tier, $regime", async (tasks) => {
  const report = await abTest({ model: perfect(tasks), nRequests: 10, withNative: true, ...tasks });
  expect(report.scores.map((score) => [score.accuracy, score.accuracy_lenient])).toEqual(Array(9).fill([100, 100]));
  expect(report).toMatchObject({ verdict: "no_difference", winner: null, total_requests: 90 });
});

test("reports toolform's fields, and the paired test beside them", async () => {
  const report = await abTest({
    model: model(({ protocol, index, right }) => (index < (protocol === "xml_call" ? 35 : 10) ? right : WRONG)),
    formats: ["typescript", "xml_schema"],
  });
  expect(report).toMatchObject({
    model: "scripted",
    rule: "symmetric",
    source: "generated",
    n_requests: 50,
    n_tools: 8,
    tier: 3,
    seed: 0,
    winner: "xml_schema",
    winner_protocol: "xml_call",
    tied_with: [],
    verdict: "winner",
    verdict_reason: "",
    errors: 0,
    total_requests: 100,
    paired: {
      verdict: "winner",
      test: "sign",
      rivals: [{ arm: "typescript", shared: 50, wins: 25, losses: 0, p_value: 2.98e-8 }],
    },
  });
  expect(report.scores[0]).toMatchObject({
    format_id: "xml_schema",
    protocol_id: "xml_call",
    n: 50,
    correct: 35,
    accuracy: 70,
    interval: [56.25, 80.9],
    parse_strict: 70,
    hallucinated: 0,
    schema_valid: 70,
    prompt_tokens_mean: 3000,
    completion_tokens_mean: 50,
    errors: 0,
    truncated: 0,
  });
  expect(report.summary).toMatch(/^Winner: xml_schema, at 70.0% strict/);
});

test("each arm sends one prefix, at temperature 0, and takes turns with the others", async () => {
  const asked = perfect();
  await abTest({ model: asked, formats, nRequests: 3, maxTokens: 99 });
  const prompts = asked.requests.map(({ messages }) => textOf(messages[0].content));
  expect(prompts.map((prompt) => prompts.indexOf(prompt))).toEqual([0, 1, 2, 0, 1, 2, 0, 1, 2]);
  expect(asked.requests[0]).toMatchObject({ temperature: 0, maxTokens: 99 });
});

test("strict and lenient accuracy come from the same replies, and either can rank", async () => {
  const answer = ({ protocol, index, right, writtenAs }) =>
    protocol === "json_object" ? writtenAs("xml_call") : index % 2 ? right : WRONG;
  const options = { formats: ["typescript", "xml_schema"], nRequests: 10 };
  const strict = await abTest({ model: model(answer), ...options });
  expect(strict.scores.map((score) => [score.arm, score.accuracy, score.accuracy_lenient])).toEqual([
    ["xml_schema", 50, 50],
    ["typescript", 0, 100],
  ]);
  const lenient = await abTest({ model: model(answer), ...options, rankBy: "lenient" });
  expect(bestProfile(lenient)).toMatchObject({
    format: "typescript",
    protocol: "json_object",
    measured: { accuracy: 100, requests: 10 },
  });
  expect(lenient.total_requests).toBe(20);
});

test("an arm named twice runs once, however it is spelled", async () => {
  const warnings: string[] = [];
  const named = ["xml_schema", "xml_schema+xml_call", "typescript+xml_call", "native", "typescript+native"];
  const report = await abTest({
    model: perfect(),
    formats: named,
    nRequests: 1,
    onWarning: (line) => warnings.push(line),
  });
  expect(report.scores.map(({ arm, accuracy }) => [arm, accuracy])).toEqual([
    ["xml_schema", 100],
    ["typescript+xml_call", 100],
    ["native", 100],
  ]);
  expect(warnings).toHaveLength(2);
});

test("a reply that was cut off is wrong, even if it parses", async () => {
  const report = await abTest({
    model: model(({ right }) => ({ ...right, finishReason: "length" })),
    formats,
    nRequests: 2,
  });
  expect(report.scores[0]).toMatchObject({ accuracy: 0, accuracy_lenient: 0, truncated: 2 });
  expect(bestProfile(report)).toBeUndefined();
});

test("no reply crashes a run", async () => {
  const call = (value: string) => `{"name": "taxi_order", "arguments": {"pickup_address": ${value}}}`;
  const replies = [
    "",
    call("1e999"),
    call('"\\ud800"'),
    call("9".repeat(400)),
    call('{"__proto__": 1}'),
    call("[".repeat(5000)),
    "\u0000<invoke",
    "x".repeat(17 * 2 ** 20),
  ];
  const report = await abTest({
    model: model(({ index }) => replies[index]),
    formats: ["typescript"],
    nRequests: replies.length,
  });
  expect(report.scores[0]).toMatchObject({ n: 8, correct: 0 });
  expect(abTestPage(report)).toContain("typescript: 8 of 8 requests");
});

test("arms that score the same keep the study's order, best first", async () => {
  const { scores } = await abTest({ model: model(({ right }) => right), nRequests: 1 });
  expect(scores.map(({ arm }) => arm)).toEqual(study.core_main.data.rows.map(({ format_id }) => format_id));
});

test("where no call is right, only a reply with none is valid", async () => {
  const { records } = await abTest({
    model: model((_, serial) => (serial === 0 ? "No." : '{"name": "ping", "arguments": {}}')),
    tools: [{ name: "ping", description: "Ping.", inputSchema: { type: "object" } }],
    examples: [{ request: "Hello" }, { request: "Goodbye" }],
    formats: ["typescript"],
    concurrency: 1,
  });
  expect(records.map(({ schema_valid }) => schema_valid)).toEqual([true, false]);
});

describe("failures", () => {
  test("an outage is spread over the arms, and is no evidence against any", async () => {
    const report = await abTest({
      model: model(({ right }, serial) => (serial >= 8 && serial < 56 ? failure("endpoint_failed") : right)),
    });
    expect(report.scores.map(({ errors, accuracy }) => [errors, accuracy])).toEqual(Array(8).fill([6, 88]));
    expect(report).toMatchObject({
      verdict: "no_difference",
      errors: 48,
      paired: { rivals: Array(7).fill({ shared: 44, wins: 0 }) },
    });
  });

  test("an outage is named once, while it is sat out", async () => {
    const warnings: string[] = [];
    await abTest({
      model: model(({ right }, serial) => (serial < 20 ? failure("endpoint_failed") : right)),
      onWarning: (message) => warnings.push(message),
    });
    expect(warnings).toEqual(["10 requests in a row failed: it said endpoint_failed; going on, in case it passes"]);
  });

  test("an outage that lasts ends the run as inconclusive", async () => {
    const report = await abTest({
      model: model(({ right }, serial) => (serial < 8 ? right : failure("endpoint_failed"))),
      concurrency: 1,
    });
    expect(report).toMatchObject({ verdict: "inconclusive", winner: null, total_requests: 109 });
    expect(bestProfile(report)).toBeUndefined();
  });

  test.each([
    { code: "endpoint_unauthorized", from: 0, sent: 1 },
    { code: "endpoint_unauthorized", from: 20, sent: 21 },
    { code: "endpoint_refused", from: 0, sent: 10 },
    { code: "endpoint_refused", from: 20, sent: 30 },
    { code: "endpoint_unreachable", from: 0, sent: 10 },
    { code: "missing_dependency", from: 0, sent: 1 },
  ])("a steady $code from request $from stops the run with its cause", async ({ code, from, sent }) => {
    const asked = model(({ right }, serial) => (serial < from ? right : failure(code)));
    await expect(abTest({ model: asked, concurrency: 1 })).rejects.toMatchObject({
      code,
      message: expect.stringContaining(`it said ${code}`),
    });
    expect(asked.requests).toHaveLength(sent);
  });

  test("a short run in which every request fails gives the first error", async () => {
    await expect(abTest({ model: model(() => failure("endpoint_timeout")), formats, nRequests: 1 })).rejects.toThrow(
      "it said endpoint_timeout",
    );
  });

  test("one arm that is always refused loses, and the rest go on", async () => {
    const report = await abTest({
      model: model(({ protocol, right }) => (protocol === "python_call" ? failure("context_exceeded") : right)),
      nRequests: 10,
    });
    expect(report.scores.at(-1)).toMatchObject({ arm: "python_stub", errors: 10 });
    expect(report.paired.rivals.at(-1)).toMatchObject({ wins: 10, beaten: true });
  });
});

test("an abort returns at once with what was measured, though the model hangs", async () => {
  const stop = new AbortController();
  const asked = model(({ right }, serial) => (serial < 8 ? right : new Promise(() => stop.abort())));
  const report = await abTest({ model: asked, signal: stop.signal, concurrency: 1 });
  expect(report).toMatchObject({ interrupted: true, total_requests: 8, paired: { test: "sequential" } });
  expect(asked.requests).toHaveLength(9);
});

test.each([false, true])("a resumed run ends as an unbroken one does (adaptive: %s)", async (adaptive) => {
  const options = { formats, nRequests: 20, adaptive };
  const whole = await abTest({ model: xmlIsBest(), ...options });
  const [stop, finished, second] = [new AbortController(), [] as any[], xmlIsBest()];
  await abTest({
    model: xmlIsBest(),
    ...options,
    signal: stop.signal,
    onSample: (sample) => finished.push(sample) === 15 && stop.abort(),
  });
  const resumed = await abTest({ model: second, ...options, finished });
  expect({ ...resumed, elapsed_s: 0 }).toEqual({ ...whole, elapsed_s: 0 });
  expect(second.requests).toHaveLength(whole.total_requests - 15);
});

describe("budgets", () => {
  test("an adaptive run stops at a proven winner, and says what it saved", async () => {
    const report = await abTest({ model: xmlIsBest(), adaptive: true });
    const saved = 400 - report.total_requests;
    expect(report.paired).toMatchObject({ verdict: "winner", leader: "xml_schema", test: "sequential" });
    expect(saved).toBeGreaterThan(200);
    expect(report.adaptive).toMatchObject({
      max_requests: 200,
      baseline_requests: 400,
      requests_saved: saved,
      tokens_saved: saved * 3050,
    });
  });

  test.each([
    { options: { adaptive: true }, sent: 200 },
    { options: { adaptive: true, maxRequests: 37 }, sent: 37 },
    { options: { adaptive: true, formats: formats.slice(1) }, sent: 100 },
    { options: { adaptive: true, nRequests: 2 }, sent: 16 },
    { options: { maxRequests: 37 }, sent: 32 },
  ])("$options sends $sent requests", async ({ options, sent }) => {
    expect((await abTest({ model: perfect(), ...options })).total_requests).toBe(sent);
  });
});

test("the page shows a reply as text", async () => {
  const page = abTestPage(
    await abTest({ model: model(() => "</pre><script>alert(1)</script>"), formats, nRequests: 1 }),
  );
  expect(page).toContain("&#60;/pre&#62;&#60;script&#62;alert(1)");
  expect(page).not.toMatch(/<script|https?:/);
});
