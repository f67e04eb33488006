import {
  errorMessage,
  isHaftError,
  isObject,
  type JsonObject,
  limit,
  limitError,
  parseJson,
} from "../../base/index.js";
import { refusal } from "./failure.js";
import type { Incoming } from "./wire.js";

const decoder = new TextDecoder();

/** A request's body, as it was sent and as it reads. */
export async function readBody(request: Incoming): Promise<{ text: string; body: JsonObject }> {
  // A web page can post any other type to a local port without asking first.
  if (!/^application\/([\w.-]+\+)?json\b/i.test(request.headers.get("content-type") ?? ""))
    throw refusal({ status: 415, message: "the body is not marked as JSON" }, "Send Content-Type: application/json.");
  const text = await readText(request);
  const body = parseJson(text, "the request's body");
  if (isObject(body)) return { text, body };
  throw refusal({ status: 400, message: "the request's body is not a JSON object" }, "Send an object.");
}

async function readText({ headers, body }: Incoming): Promise<string> {
  const encoding = headers.get("content-encoding")?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip" && encoding !== "deflate")
    throw refusal({ status: 415, message: `the body is compressed with ${encoding}` }, "Use gzip, or no compression.");
  checkSize(Number(headers.get("content-length")));
  try {
    const sent = await gather(body ?? []);
    if (encoding === "identity") return decoder.decode(sent);
    return decoder.decode(await gather(new Blob([sent]).stream().pipeThrough(new DecompressionStream(encoding))));
  } catch (error) {
    if (isHaftError(error)) throw error;
    throw refusal({ status: 400, message: `the body cannot be read: ${errorMessage(error)}` }, "Send it again.");
  }
}

/** Decoding all the bytes at once is several times as fast as decoding each chunk. */
async function gather(source: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  if (chunks.length === 1) return chunks[0] as Uint8Array<ArrayBuffer>;
  const bytes = new Uint8Array(size);
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

function checkSize(bytes: number): void {
  if (!(bytes > limit("replyBytes"))) return;
  const { message, hint } = limitError("replyBytes", "the request's body");
  throw refusal({ status: 413, message }, hint);
}
