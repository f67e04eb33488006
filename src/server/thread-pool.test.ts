import { writeFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../test/support/files.js";
import { ThreadPool } from "./thread-pool.js";

function poolOfOne(deadlineMs = 50_000) {
  const file = scratch()("thread.mjs");
  writeFileSync(
    file,
    `import { parentPort, threadId } from "node:worker_threads";
    parentPort.on("message", (task) => {
      if (task === "crash") throw new Error("crashed");
      if (task !== "hang") parentPort.postMessage(threadId);
    });`,
  );
  const options = { file, workerData: null, size: 1, mostWaiting: 1, deadlineMs, late: () => new Error("late") };
  const pool = new ThreadPool<string, number>(options);
  onTestFinished(() => pool.close());
  return pool;
}

test("tasks take turns on a thread, and those past the queue are refused", async () => {
  const pool = poolOfOne();
  const [first, second, third] = [pool.run("a"), pool.run("b"), pool.run("c")];
  await expect(third).rejects.toMatchObject({ failure: { status: 429, headers: { "retry-after": "1" } } });
  expect(await first).toBe(await second);
  expect(pool.load).toEqual({ busy: 0, waiting: 0 });
});

test("a thread that crashes fails only its own task", async () => {
  const pool = poolOfOne();
  const before = await pool.run("a");
  const [crashed, next] = [pool.run("crash"), pool.run("b")];
  await expect(crashed).rejects.toThrow("crashed");
  expect(await next).toBeGreaterThan(before);
});

test("a task past the deadline is stopped, and one whose client left never starts", async () => {
  const pool = poolOfOne(50);
  const [hung, abandoned] = [pool.run("hang"), pool.run("crash", AbortSignal.abort(new Error("left")))];
  await Promise.all([expect(hung).rejects.toThrow("late"), expect(abandoned).rejects.toThrow("left")]);
});

test("a running task whose client left gives up its thread", async () => {
  const pool = poolOfOne(3_600_000);
  const before = await pool.run("a");
  const leave = new AbortController();
  const [abandoned, next] = [pool.run("hang", leave.signal), pool.run("b")];
  await setImmediate();
  leave.abort(new Error("left"));
  await expect(abandoned).rejects.toThrow("left");
  expect(await next).toBeGreaterThan(before);
});
