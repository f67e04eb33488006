import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { haftBin, pythonPeer } from "../support.js";

export interface Served {
  name: string;
  port: number;
  url: string;
  pid: number;
  /** What `serve --json` printed. */
  banner(): unknown;
  stop(): Promise<void>;
}

/** Starts `serve` on a free port, as a user would. Both log every request, to nowhere. */
export async function serve(name: "haft" | "toolform", flags: string[] = [], env = {}): Promise<Served> {
  const port = await freePort();
  const [program = "", ...first] =
    name === "haft" ? [process.execPath, haftBin] : [pythonPeer("toolform-serve", ["toolform[serve]==0.0.1"])(name)];
  const child = spawn(program, [...first, "serve", "--json", "--port", String(port), ...flags], {
    env: { ...process.env, PYTHONUNBUFFERED: "1", ...env },
    stdio: ["ignore", "pipe", "ignore"],
  });
  process.on("exit", () => child.kill());
  let printed = "";
  child.stdout.on("data", (chunk) => {
    if (!printed.includes("\n}")) printed += chunk;
  });
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/api/v1/health`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`${name} serve exited ${child.exitCode}`);
    await sleep(100);
  }
  return {
    name,
    port,
    url,
    pid: child.pid as number,
    banner: () => JSON.parse(printed.slice(0, printed.indexOf("\n}") + 2)),
    stop: async () => void (child.kill() && (await once(child, "exit"))),
  };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
