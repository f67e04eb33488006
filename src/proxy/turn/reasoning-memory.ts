import { BoundedCache, isObject, stringifyJson } from "../../base/index.js";
import type { Message, ReasoningPart } from "../../models/index.js";

const KEPT_CHARACTERS = 8_000_000;

/**
 * The reasoning that came with native calls. Vendors want it back untouched, signatures and all, but no client returns
 * another vendor's. Every client does return a call's id, so it is kept under that.
 */
export class ReasoningMemory {
  readonly #byCall = new BoundedCache<ReasoningPart[]>(KEPT_CHARACTERS);

  /** `ids` gives, for the endpoint's id of each call of `reply`, the id that the client is sent. */
  keep(reply: Message | undefined, ids: ReadonlyMap<string, string>): void {
    const parts = reply?.content.filter((part) => part.type === "reasoning") ?? [];
    const [first] = ids.values();
    if (first === undefined || !parts.some(({ vendor }) => vendor)) return;
    this.#byCall.set(
      first,
      parts.map((part) => underIds(part, ids)),
      stringifyJson(parts).length,
    );
  }

  restore(messages: readonly Message[]): Message[] {
    return messages.map((message) => {
      const call = message.content.find((part) => part.type === "tool_call");
      const kept = call && this.#byCall.get(call.id);
      if (!kept) return message;
      return { ...message, content: [...kept, ...message.content.filter((part) => part.type !== "reasoning")] };
    });
  }
}

/** Gemini's signatures are filed by call id. */
function underIds(part: ReasoningPart, ids: ReadonlyMap<string, string>): ReasoningPart {
  const openai = part.vendor?.openai;
  if (!isObject(openai) || !isObject(openai.call_extras)) return part;
  const extras = Object.entries(openai.call_extras).map(([id, extra]) => [ids.get(id) ?? id, extra]);
  return { ...part, vendor: { openai: { ...openai, call_extras: Object.fromEntries(extras) } } };
}
