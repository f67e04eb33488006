import { once } from "node:events";
import type { RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { errorMessage, HaftError, timerDelay } from "../base/index.js";
import { systemErrorCode } from "./file-errors.js";

export interface Listening {
  /** An address at which this machine reaches the server, with no closing slash. */
  url: string;
  port: number;
  /** Stops taking connections and waits for the requests in flight. Returns how many were cut off after `graceMs`. */
  drain(graceMs?: number): Promise<number>;
}

/** Below the 30 s after which Kubernetes kills a process. */
const GRACE_MS = 25_000;
/** Above the 60 s for which load balancers keep a connection, so that they never reuse one that we are closing. */
const KEEP_ALIVE_MS = 65_000;

const LISTEN_PROBLEMS: Record<string, string> = {
  EADDRINUSE: "the port is in use",
  EACCES: "this user may not use the port",
  EADDRNOTAVAIL: "this machine has no such address",
  ENOTFOUND: "the host name is unknown",
};

/** Serves HTTP. Port 0 takes a free one. For a web-standard handler, pass `getRequestListener(fetch)`. */
export async function listen(handle: RequestListener, address: { host: string; port: number }): Promise<Listening> {
  const { createServer } = await import("node:http");
  let inFlight = 0;
  let onIdle: (() => void) | undefined;
  const finish = (): void => {
    if (--inFlight === 0) onIdle?.();
  };
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    inFlight++;
    response.on("close", finish);
    if (onIdle) response.shouldKeepAlive = false;
    handle(request, response);
  });
  await once(server.listen(address.port, address.host), "listening").catch((cause: unknown) => {
    const problem = LISTEN_PROBLEMS[systemErrorCode(cause) ?? ""] ?? errorMessage(cause);
    throw new HaftError("address_unavailable", `cannot listen on ${address.host}, port ${address.port}: ${problem}`, {
      hint: "Choose another address or port.",
      cause,
    });
  });

  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${reachableHost(address.host)}:${port}`,
    port,
    async drain(graceMs = GRACE_MS) {
      const closed = new Promise((resolve) => server.close(resolve));
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        onIdle = resolve;
        timer = setTimeout(resolve, inFlight === 0 ? 0 : timerDelay(graceMs));
      });
      clearTimeout(timer);
      const cutOff = inFlight;
      server.closeAllConnections();
      await closed;
      return cutOff;
    },
  };
}

/** Settles on SIGTERM, or when `interruption` (Ctrl-C) aborts. */
export function untilStopped(interruption: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    // The listener stays after SIGTERM, as libraries that find themselves the only one end the process.
    const terminated = (): void => resolve();
    process.on("SIGTERM", terminated);
    const interrupted = (): void => {
      process.off("SIGTERM", terminated);
      resolve();
    };
    if (interruption.aborted) interrupted();
    else interruption.addEventListener("abort", interrupted, { once: true });
  });
}

function reachableHost(host: string): string {
  if (host === "0.0.0.0") return "127.0.0.1";
  if (host === "::") return "[::1]";
  return host.includes(":") ? `[${host}]` : host;
}
