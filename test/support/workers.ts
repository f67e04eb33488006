import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished, vi } from "vitest";
import { repoPath } from "./files.js";
import { startRedis } from "./redis.js";

/** Waits for a condition, for as long as a loaded machine may need. */
export const until = <T>(condition: () => T | Promise<T>) =>
  vi.waitUntil(condition, { timeout: 120_000, interval: 20 });

export async function redisForTest(options?: Parameters<typeof startRedis>[0]) {
  const redis = await startRedis(options);
  onTestFinished(redis.close);
  return redis;
}

/** The built program in a process of its own, which is killed when the test ends. */
export function startHaft(args: string[], { cwd = ".", env = {} as NodeJS.ProcessEnv } = {}) {
  const child = spawn(process.execPath, [repoPath("dist/cli/bin.js"), ...args], {
    cwd,
    env: { PATH: process.env.PATH, HAFT_OFFLINE: "1", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  let closed = false;
  const ended = once(child, "close").then(([code]) => {
    closed = true;
    return { code, ...output, json: () => JSON.parse(output.stdout) };
  });
  const stop = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(async () => void (await stop("SIGKILL")));
  return {
    output,
    closeLog: () => child.stderr.destroy(),
    ended,
    stop,
    /** Fails at once if the program ends without printing it. */
    prints: (pattern: RegExp) =>
      until(() => {
        const found = pattern.exec(output.stdout + output.stderr);
        if (!found && closed) throw new Error(`It ended without printing ${pattern}:\n${output.stderr}`);
        return found;
      }),
  };
}

export async function startHaftWorker(url: string, args: string[] = [], options?: Parameters<typeof startHaft>[1]) {
  const worker = startHaft(["worker", "--redis", url, ...args], options);
  await worker.prints(/worker_started/);
  const logged = (event: string) =>
    worker.output.stderr
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((record) => record.event === event);
  return { ...worker, logged };
}

/** Holds whoever passes it until it is opened. */
export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const state = {
    waiting: 0,
    open,
    async pass() {
      state.waiting++;
      await opened;
    },
  };
  return state;
}
