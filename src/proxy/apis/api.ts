import { type JsonObject, stringifyJson } from "../../base/index.js";
import type { ForwardingModel } from "../../models/index.js";
import type { Failure } from "../http/failure.js";
import type { Incoming } from "../http/wire.js";
import type { Ask, Delta, Reply } from "../turn/ask.js";
import type { Fields } from "./fields.js";

/** One vendor's way of asking for a reply. */
export interface Api {
  /** The kind of upstream whose own API this is. */
  upstream?: ForwardingModel["api"];
  /** Whether the conversation has calls in it, where such an upstream may be unable to read them. */
  holdsCalls?(body: Fields): boolean;
  /** `model` is the name that the reply is to give. */
  read(
    body: Fields,
    model: string,
    headers: Incoming["headers"],
  ): { ask: Ask; writer: ReplyWriter; callIdPrefix: string };
}

/** Words one reply: as a document, or as the text of server-sent events. */
export interface ReplyWriter {
  whole(reply: Reply): JsonObject;
  open(): string;
  delta(delta: Delta): string;
  /** An event and not a comment, as clients' idle timers count only events. */
  heartbeat(): string;
  /** The calls and the end. The words have been sent as deltas. */
  finish(reply: Reply): string;
  fail(failure: Failure): string;
  /** Whether this client understands the failure only as an event. */
  failsInStream?(failure: Failure): boolean;
}

export function namedEvent(type: string, fields: JsonObject = {}): string {
  return `event: ${type}\ndata: ${stringifyJson({ type, ...fields })}\n\n`;
}

export function unixTime(): number {
  return Math.floor(Date.now() / 1000);
}
