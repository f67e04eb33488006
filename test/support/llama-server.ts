import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { listen } from "../../src/system/node.js";
import { installedOnce, run } from "./python-env.js";

/** A real llama.cpp server until the test ends: the program in `LLAMA_SERVER`, else conda-forge's. Gives its base URL. */
export async function llamaServer(weights: string, flags: string[] = []): Promise<string> {
  const program = process.env.LLAMA_SERVER ?? (await install());
  const placeholder = await listen(() => {}, { host: "127.0.0.1", port: 0 });
  await placeholder.drain(0);
  const place = ["--host", "127.0.0.1", "--port", String(placeholder.port)];
  const child = spawn(program, ["--model", weights, ...place, ...flags], { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const exited = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  const origin = `http://127.0.0.1:${placeholder.port}`;
  const isUp = async () => (await fetch(`${origin}/health`).catch(() => undefined))?.ok;
  await Promise.race([
    vi.waitUntil(isUp, { timeout: 300_000, interval: 200 }),
    exited.then(() => Promise.reject(new Error(`llama-server ended:\n${log.slice(-2000)}`))),
  ]);
  return `${origin}/v1`;
}

async function install(): Promise<string> {
  const recipe = ["-c", "conda-forge", "llama.cpp"];
  const folder = await installedOnce("llama-cpp", recipe, (target) =>
    run("micromamba", ["create", "--quiet", "-y", "-p", target, ...recipe]).catch((error) => {
      throw error.code === "ENOENT"
        ? new Error("Install micromamba, or set LLAMA_SERVER to llama-server's path.")
        : error;
    }),
  );
  return join(folder, "bin", "llama-server");
}
