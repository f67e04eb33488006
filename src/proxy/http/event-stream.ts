import { atMost } from "../../base/index.js";
import type { ReplyWriter } from "../apis/api.js";
import type { AnswerEvent } from "../turn/ask.js";
import type { Failure } from "./failure.js";

export interface StreamOptions {
  heartbeatMs: number;
  failureOf(error: unknown): Failure;
}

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
  const first = await atMost(heartbeatMs, pending).catch((error: unknown) => {
    if (!writer.failsInStream?.(failureOf(error))) throw error;
    return undefined;
  });

  async function* frames(): AsyncGenerator<Uint8Array, void> {
    try {
      const opening = writer.open();
      if (first?.value?.type === "done") return yield encoder.encode(opening + writer.finish(first.value.reply));
      yield encoder.encode(opening);
      for (;;) {
        const next = await atMost(heartbeatMs, pending);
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
