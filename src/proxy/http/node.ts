import type { IncomingMessage, ServerResponse } from "node:http";
import { type Incoming, type Outgoing, STALL_MS, startVisit, type Visit } from "./wire.js";

/** Answers on Node's own objects, which saves making a `Request`, a `Response` and their streams. */
export async function answerOnNode(
  proxy: { answer(request: Incoming, visit: Visit): Promise<Outgoing> },
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const visit = startVisit();
  response.once("close", visit.end);
  const incoming: Incoming = {
    method: request.method ?? "",
    url: request.url ?? "",
    headers: { get: (name) => request.headers[name]?.toString() ?? null },
    // A body that is refused half-way must not take the connection with it.
    body: request.iterator({ destroyOnReturn: false }),
  };
  const { status, headers, body } = await proxy.answer(incoming, visit);
  request.resume();
  if (typeof body === "string") {
    response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
    return visit.end();
  }
  try {
    response.writeHead(status, headers);
    for await (const chunk of body) {
      if (!response.write(chunk)) await drained(response);
      if (response.destroyed) return;
    }
    response.end();
  } catch {
    // Only a forwarded reply fails here, and its client must see that it broke off.
    response.destroy();
  } finally {
    visit.end();
  }
}

function drained(response: ServerResponse): Promise<void> | undefined {
  if (response.destroyed) return undefined;
  return new Promise((resolve) => {
    const stall = setTimeout(() => response.destroy(), STALL_MS);
    const done = (): void => {
      clearTimeout(stall);
      response.off("drain", done).off("close", done);
      resolve();
    };
    response.on("drain", done).on("close", done);
  });
}
