import { EventSourceParserStream } from "eventsource-parser/stream";
import { type Call, readResult, send, unreachable } from "./client.js";

/** The JSON of each server-sent event. `EventSource` itself can neither POST nor send a key. */
export async function* events<Event>(call: Call): AsyncGenerator<Event> {
  const { body } = await send(call);
  const reader = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  while (reader) {
    const { value } = await reader.read().catch(() => Promise.reject(unreachable()));
    if (!value) return;
    yield readResult<Event>(value.data);
  }
}
