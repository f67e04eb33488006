/** A request, from any kind of server. A web `Request` is one. */
export interface Incoming {
  method: string;
  url: string;
  headers: { get(name: string): string | null };
  body: AsyncIterable<Uint8Array> | null;
}

export interface Outgoing {
  status: number;
  headers: Record<string, string>;
  /** A stream must be read only as fast as the client reads, so that a slow reader slows the model. */
  body: string | AsyncGenerator<Uint8Array, void>;
}

/** One client's request, from its arrival until its reply ends or it leaves. */
export interface Visit {
  signal: AbortSignal;
  /** Cancels whatever is still going on for it, and frees its slot. */
  end(): void;
}

/** A client that reads nothing for this long is dropped, so that it does not keep its place at the model. */
export const STALL_MS = 300_000;

let ended: DOMException | undefined;

export function startVisit(): Visit {
  const controller = new AbortController();
  // Making the usual reason for each request would take a stack trace.
  ended ??= new DOMException("the request has ended", "AbortError");
  return { signal: controller.signal, end: () => controller.abort(ended) };
}
