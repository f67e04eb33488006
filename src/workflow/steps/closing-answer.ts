import { isDeepStrictEqual } from "node:util";
import { tryParseJson } from "../../base/index.js";
import { type ModelReply, textOf } from "../../models/index.js";
import { parseReply } from "../../protocols/index.js";
import type { Tool } from "../../tools/index.js";

type Call = { name: string; arguments_json: string };

/**
 * The turn also reads calls in a reply's text, and a step may repeat a call. So an answer that reports a call, as in
 * `{"tool": "send", "args": {}, "result": "ok"}`, would make it again. This keeps such an answer from the turn.
 */
export class ClosingAnswer {
  /** The text that the latest reply had, if it was kept back. */
  text: string | undefined;
  readonly #made: Call[] = [];

  constructor(readonly tools: readonly Tool[]) {}

  /** The reply as the turn is to see it. */
  screen(reply: ModelReply): ModelReply {
    const native = reply.content.filter((part) => part.type === "tool_call");
    this.#made.push(...native);
    this.text = undefined;
    if (native.length > 0 || this.#made.length === 0) return reply;
    const text = textOf(reply.content);
    const parsed = parseReply(text, { tools: this.tools, protocol: "native", lenient: true });
    const calls = [...parsed.calls, ...parsed.rejected];
    if (calls.length === 0 || calls.some((call) => this.#isNew(call))) return reply;
    this.text = text;
    return { ...reply, content: [{ type: "text", text: "Done." }] };
  }

  #isNew({ name, arguments_json }: Call): boolean {
    // A call too broken to have a name gets its correction.
    if (name === "") return true;
    const args = tryParseJson(arguments_json);
    const isSame = (made: Call): boolean =>
      made.name === name && isDeepStrictEqual(tryParseJson(made.arguments_json || "{}"), args);
    return this.tools.some((tool) => tool.name === name) && !this.#made.some(isSame);
  }
}
