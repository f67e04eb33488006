import { type Outgoing, STALL_MS, startVisit, type Visit } from "./wire.js";

export function visitOf({ signal }: Request): Visit {
  const visit = startVisit();
  if (signal.aborted) visit.end();
  signal.addEventListener("abort", visit.end, { once: true });
  return visit;
}

export function toResponse({ status, headers, body }: Outgoing, visit: Visit): Response {
  if (typeof body !== "string") return new Response(bodyStream(body, visit), { status, headers });
  visit.end();
  return new Response(body || null, { status, headers });
}

function bodyStream(chunks: AsyncGenerator<Uint8Array, void>, visit: Visit): ReadableStream<Uint8Array> {
  let stall: ReturnType<typeof setTimeout> | undefined;
  const stop = (): void => {
    clearTimeout(stall);
    visit.end();
    chunks.return().catch(() => {});
  };
  const watch = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
    if (visit.signal.aborted) return;
    stall = setTimeout(() => {
      stop();
      controller.error(new Error("the client stopped reading"));
    }, STALL_MS);
  };
  visit.signal.addEventListener("abort", stop, { once: true });
  return new ReadableStream(
    {
      start: watch,
      async pull(controller) {
        clearTimeout(stall);
        try {
          const next = await chunks.next();
          if (!next.done) {
            controller.enqueue(next.value);
            return watch(controller);
          }
          controller.close();
        } catch (error) {
          if (!visit.signal.aborted) controller.error(error);
        }
        stop();
      },
      cancel: stop,
    },
    { highWaterMark: 0 },
  );
}
