import { expect, onTestFinished, test, vi } from "vitest";
import { SpanQueue } from "./span-queue.js";

/** A queue whose destination takes five seconds over each batch. */
function slowQueue(outcome: () => void = () => {}) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [batches, warnings]: [number[], string[]] = [[], []];
  const send = async (spans: readonly string[]) => {
    batches.push(spans.length);
    await new Promise((resolve) => setTimeout(resolve, 5000));
    outcome();
  };
  const queue = new SpanQueue(send, (text) => warnings.push(text));
  const flush = () => Promise.all([queue.flush(), vi.runAllTimersAsync()]);
  return { queue, batches, warnings, flush };
}

test("a slow destination gets larger batches, and does not fall behind", async () => {
  const { queue, batches, warnings, flush } = slowQueue();
  for (let second = 0; second < 60; second++) {
    queue.add("{}");
    await vi.advanceTimersByTimeAsync(1000);
  }
  await flush();
  expect(batches.reduce((sum, count) => sum + count)).toBe(60);
  expect(batches.length).toBeLessThan(15);
  expect(warnings).toEqual([]);
});

test("a dead destination holds up a flush for one request, and every lost span is counted", async () => {
  const { queue, batches, warnings, flush } = slowQueue(() => {
    throw new Error("no answer");
  });
  const span = "x".repeat(1_000_000);
  for (let count = 0; count < 40; count++) queue.add(span);
  await flush();
  expect(batches).toEqual([1]);
  expect(warnings).toEqual(["lost 34 spans: no answer", "lost 6 spans: the destination is not keeping up"]);
});
