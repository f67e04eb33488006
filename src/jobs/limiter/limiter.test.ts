import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { HaftError } from "../../base/index.js";
import { complete, type Model, scriptedModel, toMessage, withStream } from "../../models/index.js";
import { costOf, createLimiter, type Limiter, limitModel } from "../index.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const claim = { model: "m", prompt_tokens: 10, max_tokens: 90 };
const used = (prompt_tokens: number, completion_tokens: number, cached_tokens = 0) => ({
  usage: { prompt_tokens, completion_tokens, cached_tokens },
  answered: true,
});
const refused = { usage: null, answered: false, pause_ms: 1000 };

/** When each of `count` requests is let through, in milliseconds from now. */
async function startTimes(limiter: Limiter, count: number, outcome?: ReturnType<typeof used>) {
  const start = performance.now();
  const times = Array.from({ length: count }, async () => {
    const permit = await limiter.admit(claim);
    if (outcome) permit.settle(outcome);
    return performance.now() - start;
  });
  await vi.runAllTimersAsync();
  return Promise.all(times);
}

test("rpm spaces requests evenly, and saves up nothing while idle", async () => {
  const limiter = createLimiter({ rpm: 30 });
  expect(await startTimes(limiter, 3)).toEqual([0, 2000, 4000]);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await startTimes(limiter, 2)).toEqual([0, 2000]);
});

test("429s that were in flight together slow the run once, and answers speed it up again", async () => {
  const onSlowDown = vi.fn();
  const limiter = createLimiter({ onSlowDown });
  const permits = await Promise.all([1, 2, 3].map(() => limiter.admit(claim)));
  await vi.advanceTimersByTimeAsync(5);
  for (const permit of permits) permit.settle(refused);
  expect(onSlowDown.mock.calls).toEqual([[1000]]);
  expect(await startTimes(limiter, 3)).toEqual([1000, 1100, 1200]);
  await startTimes(limiter, 25, used(1, 1));
  expect(await startTimes(limiter, 3)).toEqual([0, 0, 0]);
});

test("a request waits for room that those in flight may leave", async () => {
  const limiter = createLimiter({ maxTokens: 200, spent: { tokens: 30 } });
  (await limiter.admit(claim)).settle(used(10, 10));
  const inFlight = await limiter.admit(claim);
  const granted = vi.fn();
  limiter.admit(claim).then(granted);
  await vi.runAllTimersAsync();
  expect(granted).not.toHaveBeenCalled();
  inFlight.settle(used(10, 10));
  await vi.runAllTimersAsync();
  expect(granted).toHaveBeenCalled();
});

test("once a cap is reached, a smaller request is refused too", async () => {
  const limiter = createLimiter({ maxTokens: 99 });
  const message = "the token cap of 99 is reached: 0 spent, and the next request may take 100";
  await expect(limiter.admit(claim)).rejects.toMatchObject({ code: "cap_reached", message });
  await expect(limiter.admit({ ...claim, max_tokens: 1 })).rejects.toMatchObject({ code: "cap_reached" });
});

test("one who leaves the line takes no turn", async () => {
  const limiter = createLimiter({ rpm: 60 });
  await limiter.admit(claim);
  const stop = new AbortController();
  const left = limiter.admit(claim, stop.signal);
  stop.abort(new Error("enough"));
  await expect(left).rejects.toThrow("enough");
  expect(await startTimes(limiter, 1)).toEqual([1000]);
});

test("a cap on cost needs prices, and a limit must be above zero", async () => {
  await expect(createLimiter({ maxCost: 1 }).admit(claim)).rejects.toThrow("m has no prices");
  for (const rpm of [0, -1, Number.NaN]) expect(() => createLimiter({ rpm })).toThrow(`rpm is ${rpm}`);
});

test("cached tokens have their own price", () => {
  expect(costOf(used(3e6, 1e6, 2e6).usage, { input: 2, output: 10, cached_input: 0.5 })).toBe(13);
});

const failing = (code: any, details = {}): Model =>
  withStream(scriptedModel([]), () => {
    throw new HaftError(code, "no", { hint: "", details });
  });

test.each([
  { name: "a reply with no usage is estimated", model: scriptedModel(["x".repeat(80)]), tokens: 120 },
  { name: "a timeout may still be billed", model: failing("endpoint_timeout"), tokens: 100 },
  { name: "a refusal is free", model: failing("endpoint_failed", { status: 500 }), tokens: 0 },
])("$name", async ({ model, tokens }) => {
  vi.useRealTimers();
  const limiter = createLimiter();
  const messages = [toMessage({ role: "user", content: "x".repeat(400) })];
  await complete(limitModel(model, limiter), { messages }).catch(() => {});
  expect(limiter.spent()).toEqual({ requests: 1, tokens, cost: 0 });
});
