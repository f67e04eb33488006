import { escapeRegExp } from "../../base/index.js";
import type { TokenLogprob } from "../../models/index.js";
import { createReplyParser, type ParsedCall, type ParseOptions } from "../../protocols/index.js";

/** Natural logarithms of the probability that the model gave to what it wrote. */
export interface Likelihood {
  /** The call, from its name to its last value. */
  call: number;
  /** Each argument, with the choice to write it at all. One whose name is not in the text is left out. */
  arguments: Map<string, number>;
}

interface Placed {
  start: number;
  end: number;
  logprob: number;
}

/** By the call's position. A call that the endpoint parsed itself has none. */
export function likelihoods(tokens: readonly TokenLogprob[], options: ParseOptions): Map<number, Likelihood> {
  const parser = createReplyParser(options);
  const placed: Placed[] = [];
  let ends: { call: ParsedCall; named: number; end: number }[] = [];
  let text = "";
  let named = 0;
  const note = (events: ReturnType<typeof parser.push>): void => {
    for (const event of events) {
      if (event.type === "retract") ends = [];
      if (event.type === "call_start") named = text.length;
      if (event.type === "call") ends.push({ call: event.call, named, end: text.length });
    }
  };
  for (const { token, logprob } of tokens) {
    placed.push({ start: text.length, end: text.length + token.length, logprob });
    text += token;
    note(parser.push(token));
  }
  note(parser.end());

  const between = (from: number, to: number): number =>
    placed.reduce((sum, { start, end, logprob }) => (end > from && start < to ? sum + logprob : sum), 0);
  const found = new Map<number, Likelihood>();
  let before = 0;
  for (const { call, named, end } of ends) {
    // The last mention before the call began, since reasoning may name the tool too.
    const start = Math.max(before, text.slice(0, named).lastIndexOf(call.name));
    const keys = Object.keys(call.arguments);
    let at = start + call.name.length;
    const starts = keys.flatMap((key) => {
      const offset = text.slice(at, end).search(new RegExp(`${escapeRegExp(key)}["']?\\s*[:=>]`));
      if (offset < 0) return [];
      const keyAt = at + offset;
      at = keyAt + key.length;
      return [{ key, from: afterLastWord(text, keyAt) }];
    });
    const last = afterLastWord(text, end);
    const spans = starts.map(({ key, from }, index) => [key, between(from, starts[index + 1]?.from ?? last)] as const);
    found.set(call.position, { call: between(start, last), arguments: new Map(spans) });
    before = end;
  }
  return found;
}

/** The punctuation before a name is where the model chose to go on. */
function afterLastWord(text: string, end: number): number {
  let at = end;
  while (at > 0 && !/[\p{L}\p{N}]/u.test(text.charAt(at - 1))) at--;
  return at;
}
