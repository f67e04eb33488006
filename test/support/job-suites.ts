import { once } from "node:events";
import { expect, test } from "vitest";
import { HaftError } from "../../src/base/index.js";
import {
  createLimiter,
  type JobContext,
  type JobStore,
  type Limiter,
  limitModel,
  runQueue,
} from "../../src/jobs/index.js";
import { complete, openaiCompatible, toMessage } from "../../src/models/index.js";
import { nodeFetch } from "../../src/models/node.js";
import { openaiError, openaiServer } from "./openai-server.js";
import { latch, until } from "./workers.js";

type Context = { signal: AbortSignal; limiter: Limiter };
type Work = (item: any, context: Context) => Promise<any>;

/** What must hold wherever items run. `place` gives a function that has `work` done there. */
export function queueSuite(place: (work: Work) => Promise<Work>) {
  const runAll = async (
    items: any[],
    work: Work,
    { concurrency = 8, limiter = createLimiter(), signal = undefined as any } = {},
  ) => {
    const send = await place(work);
    return runQueue(items, (item, own) => send(item, { signal: own.signal, limiter }), { concurrency, signal });
  };
  const numbers = (count: number) => [...Array(count).keys()];
  const asking =
    (baseUrl: string, maxTokens?: number): Work =>
    (_, { limiter, signal }) => {
      const model = limitModel(openaiCompatible({ baseUrl, model: "m", fetch: nodeFetch }), limiter, {
        input: 1000,
        output: 4000,
      });
      return complete(model, { messages: [toMessage({ role: "user", content: "Hello" })], maxTokens, signal });
    };
  const answer = { text: "Hi", usage: { prompt_tokens: 60, completion_tokens: 40 } };

  test("results keep the items' order, though the first ends last", async () => {
    let done = 0;
    const results = await runAll(numbers(20), async (item) => {
      if (item === 0) await until(() => done === 19);
      done++;
      return item * 2;
    });
    expect(results).toEqual(numbers(20).map((item) => item * 2));
  });

  test("no more than `concurrency` are under way", async () => {
    const gate = latch();
    const counts = { now: 0, most: 0 };
    const work = async () => {
      counts.most = Math.max(counts.most, ++counts.now);
      await gate.pass();
      counts.now--;
    };
    const run = runAll(numbers(12), work, { concurrency: 3 });
    await until(() => gate.waiting >= 3);
    gate.open();
    await run;
    expect([counts.most, gate.waiting]).toEqual([3, 12]);
  });

  test("items and results keep every digit and character, at any size", async () => {
    const items = [
      { id: 2n ** 70n + 1n, text: "é 🦒 \u0000 \ud800" },
      JSON.parse('{"__proto__": [1.5]}'),
      null,
      "x".repeat(40e6),
    ];
    const results = await runAll(items, async (item) => item);
    expect(results.slice(0, 3)).toEqual(items.slice(0, 3));
    expect(results[3] === items[3]).toBe(true);
  });

  test("a failure keeps its code, starts no more, and waits for those under way", async () => {
    const gate = latch();
    const finished: number[] = [];
    const work = async (item: number) => {
      if (item === 0) return gate.pass().then(() => finished.push(item));
      await until(() => gate.waiting);
      throw new HaftError("tool_failed", "it broke", { hint: "Mend it.", details: { item } });
    };
    const send = await place(work);
    const context = { signal: new AbortController().signal, limiter: createLimiter() };
    const started: number[] = [];
    const run = runQueue(
      numbers(9),
      (item) => {
        started.push(item);
        return send(item, context).finally(gate.open);
      },
      { concurrency: 2 },
    );
    await expect(run).rejects.toMatchObject({
      code: "tool_failed",
      message: "it broke",
      hint: "Mend it.",
      details: { item: 1 },
    });
    expect([started, finished]).toEqual([[0, 1], [0]]);
  });

  test("an abort returns at once, and reaches the items", async () => {
    const stop = new AbortController();
    const signals: AbortSignal[] = [];
    const hang: Work = (_, { signal }) => new Promise(() => signals.push(signal));
    const run = runAll(numbers(9), hang, { concurrency: 2, signal: stop.signal });
    await until(() => signals.length === 2);
    stop.abort(new Error("enough"));
    await expect(run).rejects.toThrow("enough");
    await until(() => signals.every(({ aborted }) => aborted));
  });

  test.each([
    { limits: { maxTokens: 1050 }, maxTokens: undefined, cap: "tokens" },
    { limits: { maxTokens: 1000 }, maxTokens: 40, cap: "tokens" },
    { limits: { maxCost: 2.2 }, maxTokens: 40, cap: "cost" },
  ])("$limits counts the calls in flight, so ten are made", async ({ limits, maxTokens, cap }) => {
    const server = await openaiServer([answer]);
    const limiter = createLimiter(limits);
    await expect(runAll(numbers(30), asking(server.url, maxTokens), { limiter })).rejects.toMatchObject({
      code: "cap_reached",
      details: { cap },
    });
    expect(server.chats).toHaveLength(10);
    expect(limiter.spent()).toEqual({ requests: 10, tokens: 1000, cost: expect.closeTo(2.2) });
  });

  test("rpm counts retries", async () => {
    const busy = openaiError(503, "busy", { headers: { "retry-after": "0" } });
    const times: number[] = [];
    const server = await openaiServer((_, index) => {
      times.push(performance.now());
      return index < 3 ? busy : answer;
    });
    const limiter = createLimiter({ rpm: 600 });
    const started = performance.now();
    await runAll(numbers(4), asking(server.url), { limiter });
    expect(limiter.spent()).toMatchObject({ requests: 7, tokens: 400 });
    for (const [index, time] of times.entries()) expect(time - started).toBeGreaterThanOrEqual(index * 100);
  });

  test("a 429 holds back the other items too", async () => {
    const slowed = latch();
    const times: number[] = [];
    const tooMany = openaiError(429, "slow down", { headers: { "retry-after": "0.5" } });
    const server = await openaiServer((_, index) => {
      times.push(performance.now());
      return index === 0 ? tooMany : answer;
    });
    const ask = asking(server.url);
    const work: Work = async (item, context) => {
      if (item > 0) await slowed.pass();
      return ask(item, context);
    };
    await runAll(numbers(4), work, { limiter: createLimiter({ onSlowDown: slowed.open }) });
    const [first = 0, ...later] = times;
    expect(later).toHaveLength(4);
    expect(Math.min(...later) - first).toBeGreaterThanOrEqual(500);
  });
}

export interface Count {
  to: number;
  holdAt?: number;
  fail?: boolean;
  tag?: bigint;
}

/** A job that counts, a step for each number, and waits at `holdAt` until it is stopped or the gate opens. */
export function counting() {
  const gate = latch();
  const counted: number[] = [];
  const run = async ({ to, holdAt, fail, tag }: Count, job: JobContext<any, number>) => {
    if (fail) throw new HaftError("endpoint_failed", "it broke", { hint: "Mend it." });
    const steps = [...job.earlier];
    while (steps.length < to) {
      job.progress(steps.length, () => ({ steps: [...steps], tag }));
      if (steps.length === holdAt && !job.signal.aborted) await Promise.race([gate.pass(), once(job.signal, "abort")]);
      if (job.signal.aborted) break;
      counted.push(steps.length);
      job.save(steps.length);
      steps.push(steps.length);
    }
    job.progress(steps.length, () => null);
    return { steps, tag };
  };
  return { gate, counted, run };
}

export const reaches = (store: JobStore<any, any>, id: string, wanted: object) =>
  until(async () => {
    const job: any = await store.get(id);
    return Object.entries(wanted).every(([key, value]) => job?.[key] === value) && job;
  });

/** What must hold wherever jobs are kept. */
export function storeSuite(open: (options: any) => Promise<JobStore<Count, any>>) {
  const setUp = async (options = {}) => {
    const { run, gate } = counting();
    const store = await open({ run, maxJobs: 1, ...options });
    return { store, gate, submit: async (input: Count) => (await store.submit(input, input.to))?.id as string };
  };

  test("a job is queued, shows what it has so far, and ends with its result", async () => {
    const { store, gate } = await setUp();
    const tag = 2n ** 64n;
    const job: any = await store.submit({ to: 3, holdAt: 2, tag }, 3);
    expect(job).toEqual({
      id: expect.stringMatching(/^[0-9a-f]{32}$/),
      ...{ status: "queued", done: 0, total: 3, result: null, partial: null, error: null },
      created_at: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
    });
    expect(await reaches(store, job.id, { done: 2 })).toMatchObject({
      status: "running",
      result: null,
      partial: { steps: [0, 1] },
    });
    gate.open();
    expect(await reaches(store, job.id, { status: "done" })).toMatchObject({
      done: 3,
      partial: null,
      result: { steps: [0, 1, 2], tag },
    });
    expect(await store.cancel(job.id)).toMatchObject({ status: "done" });
  });

  test("as many wait as may run, and a cancelled job keeps what it found and makes room", async () => {
    const { store, submit } = await setUp();
    const [first, second, third] = await Promise.all([1, 2, 3].map(() => submit({ to: 5, holdAt: 2 })));
    expect(third).toBeUndefined();
    await reaches(store, first, { done: 2 });
    expect(await store.cancel(second)).toMatchObject({ status: "cancelled", done: 0, result: null });
    const next = await submit({ to: 1 });
    expect(await store.cancel(first)).toMatchObject({
      status: "cancelled",
      done: 2,
      total: 5,
      result: { steps: [0, 1] },
    });
    await reaches(store, next, { status: "done" });
    expect((await store.list()).map(({ id }) => id)).toEqual([next, second, first]);
  });

  test("a job that throws has failed, and says why", async () => {
    const { store, submit } = await setUp();
    const job = await reaches(store, await submit({ to: 1, fail: true }), { status: "failed" });
    expect(job).toMatchObject({ error: "it broke. Mend it.", result: null });
  });

  test("only the newest finished jobs are kept", async () => {
    const { store, submit } = await setUp({ keepFinished: 2 });
    const ids = [];
    for (const to of [1, 2, 3]) ids.push((await reaches(store, await submit({ to }), { status: "done" })).id);
    expect((await store.list()).map(({ total }) => total)).toEqual([3, 2]);
    expect([await store.get(ids[0]), await store.cancel(ids[0])]).toEqual([undefined, undefined]);
  });
}
