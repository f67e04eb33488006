import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../../dist/system/node.js";
import { pythonPeer } from "../support.js";

/** forge's proxy in its mode for text-only models. With no retries, an answer in words costs it one request too. */
export async function startForge(upstream: string): Promise<{ port: number; stop(): Promise<unknown> }> {
  const python = pythonPeer("forge", ["forge-guardrails==0.10.0"], process.env.HAFT_BENCH_PYTHON)("python");
  const { port, drain } = await listen(() => {}, { host: "127.0.0.1", port: 0 });
  await drain(0);
  const flags = ["--backend-url", new URL(upstream).origin, "--backend-capability", "prompt", "--max-retries", "0"];
  const child = spawn(python, ["-m", "forge.proxy", ...flags, "--port", String(port)], { stdio: "ignore" });
  process.on("exit", () => child.kill());
  while (!(await fetch(`http://127.0.0.1:${port}/v1/models`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`forge exited ${child.exitCode}`);
    await sleep(100);
  }
  return { port, stop: async () => child.kill() && once(child, "exit") };
}
