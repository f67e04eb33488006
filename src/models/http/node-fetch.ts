import type { ClientRequest, IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { BodyReader, FetchInit, FetchResponse } from "./fetch.js";

const CONNECT_TIMEOUT_MS = 10_000;
const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const CLOSED_BY_SERVER = ["ECONNRESET", "EPIPE"];
const CREDENTIALS = ["authorization", "proxy-authorization", "cookie", "host"];

/**
 * A model's `fetch` option that sends through `node:http`. It takes a fraction of the CPU time of Node's own `fetch`,
 * and has no limit on how long a reply may take. It knows of no proxy.
 *
 * A request that must never arrive twice says `connection: close`, and gets a connection of its own.
 */
export async function nodeFetch(url: string, init: FetchInit): Promise<FetchResponse> {
  let target = new URL(url);
  let sent = init;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const reply = await send(target, sent);
    const { statusCode: status = 0, headers } = reply;
    if (init.redirect === "manual" || !REDIRECTS.includes(status) || !headers.location) {
      return {
        ok: status >= 200 && status < 300,
        status,
        headers: { get: (name) => headers[name.toLowerCase()]?.toString() ?? null },
        body: { getReader: () => readerOf(reply) },
      };
    }
    reply.destroy();
    const next = new URL(headers.location, target);
    if (status < 307) sent = { ...withoutHeaders(sent, ["content-type"]), method: "GET", body: undefined };
    if (next.origin !== target.origin) sent = withoutHeaders(sent, CREDENTIALS);
    target = next;
  }
  throw new Error("it redirects without end");
}

function send(url: URL, init: FetchInit): Promise<IncomingMessage> {
  const { method, headers, body, signal } = init;
  const client = url.protocol === "https:" ? process.getBuiltinModule("https") : process.getBuiltinModule("http");
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // Some gateways refuse a request that names no client.
    const all = { accept: "*/*", "user-agent": "haft", ...headers, "accept-encoding": "identity" };
    // Given the URL itself, Node copies it into a slow kind of object, several times over.
    const { protocol, port, hostname, pathname, search } = url;
    const place = { protocol, port, hostname: hostname.replace(/^\[|\]$/g, ""), path: pathname + search };
    const agent = headers.connection === "close" ? false : undefined;
    const request = client.request({ ...place, method, headers: all, agent }, resolve);
    const abort = (): void => void request.destroy(signal.reason);
    signal.addEventListener("abort", abort);
    request.on("close", () => signal.removeEventListener("abort", abort));
    request.on("socket", (socket) => limitConnecting(request, socket));
    let isAnswered = false;
    request.once("response", () => {
      isAnswered = true;
    });
    request.on("error", (error: NodeJS.ErrnoException) => {
      // A server may close an idle connection just as it is taken up again. That is no failure: open a new one.
      const wasStale = request.reusedSocket && !isAnswered && CLOSED_BY_SERVER.includes(error.code ?? "");
      if (wasStale) resolve(send(url, { ...init, headers: { ...headers, connection: "close" } }));
      else reject(error);
    });
    // As text, the body would make Node write the headers in its encoding too.
    request.end(body === undefined ? undefined : Buffer.from(body));
  });
}

/** The system would wait for minutes on a host that drops its packets. */
function limitConnecting(request: ClientRequest, socket: Socket): void {
  if (!socket.connecting) return;
  const giveUp = (): void =>
    void request.destroy(Object.assign(new Error("no connection was made"), { code: "CONNECT_TIMEOUT" }));
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
  for (const event of ["connect", "close"]) socket.once(event, () => clearTimeout(timer));
}

function readerOf(reply: IncomingMessage): BodyReader {
  let wake = (): void => {};
  for (const event of ["readable", "error", "close"]) reply.on(event, () => wake());
  return {
    async read() {
      for (;;) {
        const value: Buffer | null = reply.read();
        if (value) return { value };
        // Only once the reply is closed is its connection free for the next request.
        if (reply.destroyed && reply.complete) return { done: true };
        if (reply.destroyed) throw reply.errored ?? new Error("the connection was closed");
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    },
    async cancel() {
      // A reply that has all arrived leaves its connection fit for the next request.
      if (reply.complete) while (reply.read());
      else reply.destroy();
    },
  };
}

function withoutHeaders(init: FetchInit, names: readonly string[]): FetchInit {
  const kept = Object.entries(init.headers).filter(([name]) => !names.includes(name.toLowerCase()));
  return { ...init, headers: Object.fromEntries(kept) };
}
