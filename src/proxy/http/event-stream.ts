import type { ReplyWriter } from "../apis/api.js";
import type { AnswerEvent } from "../turn/ask.js";
import type { Failure } from "./failure.js";

export interface StreamOptions {
  heartbeatMs: number;
  failureOf(error: unknown): Failure;
}

type Next = IteratorResult<AnswerEvent, void>;

const encoder = new TextEncoder();

/**
 * The reply as server-sent events. It resolves at the first words or the first heartbeat. A failure before that
 * rejects, so that it can have its own HTTP status, which is what clients retry and compact on.
 */
export async function openEventStream(
  events: AsyncGenerator<AnswerEvent, void>,
  writer: ReplyWriter,
  { heartbeatMs, failureOf }: StreamOptions,
): Promise<AsyncGenerator<Uint8Array, void>> {
  let pending = events.next();
  const first = await unlessSilent(pending, heartbeatMs).catch((error: unknown) => {
    if (!writer.failsInStream?.(failureOf(error))) throw error;
    return undefined;
  });

  async function* frames(): AsyncGenerator<Uint8Array, void> {
    try {
      const opening = writer.open();
      if (first?.value?.type === "done") return yield encoder.encode(opening + writer.finish(first.value.reply));
      yield encoder.encode(opening);
      for (;;) {
        const next = await unlessSilent(pending, heartbeatMs);
        if (next?.done) return;
        const event = next?.value;
        if (event?.type === "done") return yield encoder.encode(writer.finish(event.reply));
        yield encoder.encode(event ? writer.delta(event) : writer.heartbeat());
        if (event) pending = events.next();
      }
    } catch (error) {
      yield encoder.encode(writer.fail(failureOf(error)));
    } finally {
      await events.return();
    }
  }
  return frames();
}

/** The next event, or undefined when `ms` pass without one. */
function unlessSilent(pending: Promise<Next>, ms: number): Promise<Next | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    pending.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
