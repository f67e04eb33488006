import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A real redis-server on a free port. Unless it is `durable`, it comes back from a restart empty. */
export async function startRedis({ durable = false, password = "" } = {}) {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), "haft-redis-"));
  const settings = {
    port,
    bind: "127.0.0.1",
    dir: folder,
    save: "",
    ...(durable && { appendonly: "yes", appendfsync: "always" }),
    ...(password && { requirepass: password }),
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let server: ChildProcess | undefined;

  const start = () =>
    new Promise<void>((resolve, reject) => {
      let log = "";
      server = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
      server.on("error", (cause) => reject(new Error("These tests need redis-server on the PATH.", { cause })));
      server.on("exit", () => reject(new Error(`redis-server did not start:\n${log}`)));
      server.stdout?.on("data", (chunk) => {
        log += chunk;
        if (log.includes("Ready to accept connections")) resolve();
      });
    });
  const kill = async () => {
    const running = server;
    server = undefined;
    if (running?.kill("SIGKILL")) await once(running, "exit");
  };
  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    port,
    start,
    kill,
    restart: () => kill().then(start),
    close: () => kill().then(() => rmSync(folder, { recursive: true, force: true })),
  };
}
