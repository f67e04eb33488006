import type { FetchLike } from "@modelcontextprotocol/client";
import { enforceLimit } from "../../base/index.js";
import { tagBigIntegersIn, untagBigIntegers } from "./big-integers.js";

/** A `fetch` for the SDK: a big integer is tagged on the SDK's side of it, and has its digits on the wire. */
export function exactFetch(send: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await send(
      url,
      typeof init?.body === "string" ? { ...init, body: untagBigIntegers(init.body) } : init,
    );
    if (response.status !== 200 || !response.body) return response;
    return new Response(response.body.pipeThrough(tagging()), response);
  };
}

/** No JSON token spans lines, so each whole line can be tagged as it comes. Latin-1 leaves every byte as it is. */
function tagging(): TransformStream<Uint8Array, Uint8Array> {
  const tagged = (lines: string): Buffer => Buffer.from(tagBigIntegersIn(lines), "latin1");
  let partial = "";
  return new TransformStream({
    transform(chunk, output) {
      const text = Buffer.from(chunk).toString("latin1");
      const end = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
      if (end > 0) output.enqueue(tagged(partial + text.slice(0, end)));
      partial = end > 0 ? text.slice(end) : partial + text;
      enforceLimit("replyBytes", partial.length, "an MCP server's message");
    },
    flush: (output) => output.enqueue(tagged(partial)),
  });
}
