import { getEventListeners } from "node:events";
import { expect, test } from "vitest";
import { abortable, atMost, deadline, deferred, Semaphore } from "./index.js";

const never = new Promise<never>(() => {});

test("a wait ends with its signal, even one that was aborted before", async () => {
  await expect(abortable(never, AbortSignal.abort("gone"))).rejects.toBe("gone");
  expect(await abortable(Promise.resolve(1), new AbortController().signal)).toBe(1);
});

test("a wait with a time limit gives the result or nothing", async () => {
  expect(await atMost(1, never)).toBeUndefined();
  expect(
    await atMost(
      2 ** 40,
      atMost(5, never).then(() => "late"),
    ),
  ).toBe("late");
});

test("a deadline aborts when its time is up or with its outer signal, and leaves no listener", async () => {
  const outer = new AbortController();
  const short = deadline(1, outer.signal, () => "late");
  await expect(abortable(never, short.signal)).rejects.toBe("late");
  short.clear();
  expect(getEventListeners(outer.signal, "abort")).toEqual([]);
  const endless = deadline(undefined, outer.signal, () => "late");
  outer.abort("gone");
  expect(endless.signal.reason).toBe("gone");
});

test("a semaphore starts work in order, passes over work that gave up, and outlives a failure", async () => {
  const semaphore = new Semaphore(1);
  const [first, impatient] = [deferred(), new AbortController()];
  const started: string[] = [];
  const use = (name: string, signal?: AbortSignal) => semaphore.use(async () => started.push(name), signal);
  const all = Promise.allSettled([semaphore.use(() => first.promise), use("a"), use("b", impatient.signal), use("c")]);
  impatient.abort();
  expect([semaphore.busy, semaphore.waiting, started]).toEqual([1, 2, []]);
  first.reject(new Error("failed"));
  expect((await all).map(({ status }) => status)).toEqual(["rejected", "fulfilled", "rejected", "fulfilled"]);
  expect([semaphore.busy, semaphore.waiting, started]).toEqual([0, 0, ["a", "c"]]);
});
