import { errorMessage, isObject, type JsonObject, limit, limitError, parseJson } from "../../base/index.js";
import { refusal } from "./failure.js";

/** A request's body, as it was sent and as it reads. */
export async function readBody(request: Request): Promise<{ text: string; body: JsonObject }> {
  // A web page can post any other type to a local port without asking first.
  if (!/^application\/([\w.-]+\+)?json\b/i.test(request.headers.get("content-type") ?? ""))
    throw refusal({ status: 415, message: "the body is not marked as JSON" }, "Send Content-Type: application/json.");
  const text = await readText(request);
  const body = parseJson(text, "the request's body");
  if (isObject(body)) return { text, body };
  throw refusal({ status: 400, message: "the request's body is not a JSON object" }, "Send an object.");
}

async function readText(request: Request): Promise<string> {
  const encoding = request.headers.get("content-encoding")?.toLowerCase() ?? "identity";
  const declared = Number(request.headers.get("content-length") ?? Number.NaN);
  checkSize(declared);
  // A server holds a body to its declared length, and reads it far faster whole.
  if (encoding === "identity" && declared >= 0) return (await request.text()).replace(/^\uFEFF/, "");
  if (encoding !== "identity" && encoding !== "gzip" && encoding !== "deflate")
    throw refusal({ status: 415, message: `the body is compressed with ${encoding}` }, "Use gzip, or no compression.");
  const bytes = encoding === "identity" ? request.body : request.body?.pipeThrough(new DecompressionStream(encoding));
  const reader = bytes?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  for (let size = 0; ; ) {
    const chunk = await reader?.read().catch((error: unknown) => {
      throw refusal({ status: 400, message: `the body cannot be read: ${errorMessage(error)}` }, "Send it again.");
    });
    if (!chunk || chunk.done) return text + decoder.decode();
    size += chunk.value.length;
    checkSize(size);
    text += decoder.decode(chunk.value, { stream: true });
  }
}

function checkSize(bytes: number): void {
  if (!(bytes > limit("replyBytes"))) return;
  const { message, hint } = limitError("replyBytes", "the request's body");
  throw refusal({ status: 413, message }, hint);
}
