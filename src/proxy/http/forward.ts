import { type JsonObject, stringifyJson } from "../../base/index.js";
import type { ForwardingModel } from "../../models/index.js";
import type { Recording } from "../recording/recording.js";
import type { Incoming, Outgoing, Visit } from "./wire.js";

/** The client's own key is for Haft, and never goes further. */
const REQUEST_HEADERS = ["anthropic-version", "anthropic-beta"];
const REPLY_HEADERS = ["content-type", "retry-after", "retry-after-ms", "x-should-retry", "x-request-id", "request-id"];
const WITHOUT_BODY = [204, 205, 304];

export interface Forwarding {
  /** Under the upstream's base URL. */
  path: string;
  request: Incoming;
  text: string;
  body: JsonObject;
  visit: Visit;
  recording: Recording | undefined;
  /** A failure as the last event of a stream in the client's API. */
  errorEvent(error: unknown): string;
}

/** Carries a request to the upstream and its reply back, byte for byte. Only a model's alias is replaced. */
export async function forward(model: ForwardingModel, forwarding: Forwarding): Promise<Outgoing> {
  const { path, request, text, body, visit, recording, errorEvent } = forwarding;
  const reply = await model.forward(path, {
    body: body.model === model.id ? text : stringifyJson({ ...body, model: model.id }),
    headers: picked(request.headers, REQUEST_HEADERS),
    signal: visit.signal,
  });
  const { status } = reply;
  const headers: Record<string, string> = { ...picked(reply.headers, REPLY_HEADERS), "x-haft-status": "forwarded" };
  if (WITHOUT_BODY.includes(status)) return { status, headers, body: "" };
  const keep = (whole: string): Promise<void> | undefined =>
    recording?.keepForwarded?.(path, body, { content_type: headers["content-type"] ?? "", text: whole });
  const chunks = recording?.keepForwarded && status === 200 ? copied(reply.body, keep) : reply.body;
  const isStream = headers["content-type"]?.startsWith("text/event-stream");
  return { status, headers, body: isStream ? withLastWord(chunks, errorEvent) : chunks };
}

/** A stream that breaks between two events ends with an error that the client can read. Within one, it can only break. */
async function* withLastWord(
  chunks: AsyncIterable<Uint8Array>,
  errorEvent: Forwarding["errorEvent"],
): AsyncGenerator<Uint8Array, void> {
  let tail = "\n\n";
  try {
    for await (const chunk of chunks) {
      tail = (tail + String.fromCharCode(...chunk.subarray(-4))).slice(-4);
      yield chunk;
    }
  } catch (error) {
    if (!/\n\r?\n$/.test(tail)) throw error;
    yield new TextEncoder().encode(errorEvent(error));
  }
}

async function* copied(
  chunks: AsyncIterable<Uint8Array>,
  keep: (text: string) => Promise<void> | undefined,
): AsyncGenerator<Uint8Array, void> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of chunks) {
    text += decoder.decode(chunk, { stream: true });
    yield chunk;
  }
  await keep(text);
}

function picked(headers: Incoming["headers"], names: readonly string[]): Record<string, string> {
  const pairs = names.map((name) => [name, headers.get(name) ?? ""] as const);
  return Object.fromEntries(pairs.filter(([, value]) => value !== ""));
}
