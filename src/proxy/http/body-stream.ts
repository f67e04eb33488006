/** A client that reads nothing for this long is dropped, so that it does not keep its place at the model. */
const STALL_MS = 300_000;

/** One client's request, from its arrival until its reply ends or it leaves. */
export interface Visit {
  signal: AbortSignal;
  /** Cancels whatever is still going on for it, and frees its slot. */
  end(): void;
}

const ENDED = new DOMException("the request has ended", "AbortError");

export function startVisit(request: Request): Visit {
  const controller = new AbortController();
  const end = (): void => controller.abort(ENDED);
  if (request.signal.aborted) end();
  request.signal.addEventListener("abort", end, { once: true });
  return { signal: controller.signal, end };
}

/** A body that takes the next chunk only when the client has room for it, so that a slow reader slows the model. */
export function bodyStream(chunks: AsyncGenerator<Uint8Array, void>, visit: Visit): ReadableStream<Uint8Array> {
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
