import type { Follower } from "./forced-text.js";

/** A longer match foretells no better. */
const LONGEST_MATCH = 24;
/** After a shorter match, the grammar's own first choice is the better guess. */
const TRUSTED_MATCH = 3;
const REMEMBERED_REPLIES = 16;
/** Stands before each reply, so that a reply's start matches the start of others. */
const START = "\u0002";

/**
 * Guesses how a reply goes on, from the prompt and from earlier replies: calls copy their values from the request,
 * and their layout from each other. The model checks a guess in one batch, so a wrong one changes nothing.
 */
export class Drafts {
  #replies: string[] = [];

  remember(reply: string): void {
    this.#replies = [...this.#replies.slice(1 - REMEMBERED_REPLIES), START + reply.slice(0, 2000)];
  }

  /** Up to about `length` characters that the grammar allows after `written`. */
  guess(prompt: string, written: string, grammar: Follower, length: number): string {
    // Of equal matches the last wins: this reply before the request, and that before the tools.
    const source = [...this.#replies, prompt, START + written].join("\n");
    let draft = "";
    for (let ahead: Follower | undefined = grammar; ahead && draft.length < length; ) {
      const piece = ahead.forced() || nextCharacter(source, (START + written + draft).slice(-LONGEST_MATCH), ahead);
      if (!piece) break;
      draft += piece;
      ahead = ahead.after(piece);
    }
    return draft;
  }
}

/** What follows the longest end of `tail` in `source`, if the grammar allows it. */
function nextCharacter(source: string, tail: string, grammar: Follower): string | undefined {
  const allowed = new Map<string, boolean>();
  const isAllowed = (character: string): boolean => {
    if (!allowed.has(character)) allowed.set(character, grammar.after(character) !== undefined);
    return allowed.get(character) === true;
  };
  let best: string | undefined;
  let matched = 0;
  const last = tail.at(-1) ?? "";
  for (let end = source.indexOf(last); end >= 0 && end + 1 < source.length; end = source.indexOf(last, end + 1)) {
    let length = 1;
    while (length < tail.length && source[end - length] === tail[tail.length - 1 - length]) length++;
    const character = String.fromCodePoint(source.codePointAt(end + 1) ?? 0);
    if (length >= matched && isAllowed(character)) [best, matched] = [character, length];
  }
  return matched >= TRUSTED_MATCH || tail === START ? best : (best ?? grammar.literals()[0]);
}
