import type { Follower } from "./forced-text.js";

/** A longer match foretells no better. */
const LONGEST_MATCH = 24;
/** Layout that follows a match this long is seldom wrong. */
const SURE_MATCH = 12;
/** So that one wrong guess wastes little. */
const LONGEST_DRAFT = 96;
const REMEMBERED_REPLIES = 16;
/** Stands before each reply, so that a reply's start matches the start of others. */
const START = "\u0002";
/** The end of a text that may be the start of a value: a word, a number, a date or an id. */
const UNFINISHED_WORD = /[\p{L}\p{N}][\p{L}\p{N}_.:/@-]*$/u;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const WORD_GOES_ON = /^[_.:/@-]?[\p{L}\p{N}]/u;

/** What a reply may copy from. */
export interface Sources {
  /** The end of the whole prompt. */
  prompt: string;
  /** Its last message, which states most values. */
  request: string;
}

/** The next characters, and whether they are all but certain. */
interface Guess {
  text: string;
  isSure: boolean;
}

interface Draft {
  text: string;
  /** How many of its first characters are all but certain. */
  sure: number;
}

/**
 * Guesses how a reply goes on, from the prompt and from earlier replies: calls copy their values from the request,
 * and their layout from each other. The model checks a guess in one batch, so a wrong one changes nothing.
 */
export class Drafts {
  #replies: string[] = [];

  remember(reply: string): void {
    this.#replies = [...this.#replies.slice(1 - REMEMBERED_REPLIES), START + reply.slice(0, 2000)];
  }

  /** What the grammar allows after `written`: all that is sure, and about `length` characters more. */
  guess({ prompt, request }: Sources, written: string, grammar: Follower, length: number): Draft {
    // Of equal matches the last wins: this reply before the request, and that before the tools.
    const source = [...this.#replies, prompt, START + written].join("\n");
    const draft = { text: "", sure: 0 };
    let ahead: Follower | undefined = grammar;
    while (ahead && draft.text.length < Math.min(draft.sure + length, LONGEST_DRAFT)) {
      const next = nextPiece(source, request, written + draft.text, ahead);
      if (!next) break;
      if (next.isSure && draft.sure === draft.text.length) draft.sure += next.text.length;
      draft.text += next.text;
      ahead = ahead.after(next.text);
    }
    return draft;
  }
}

function nextPiece(source: string, request: string, written: string, grammar: Follower): Guess | undefined {
  const forced = grammar.forced();
  if (forced) return { text: forced, isSure: true };
  const tail = (START + written).slice(-LONGEST_MATCH);
  return (
    restOfWord(request, tail, grammar) ??
    requestedChoice(request, written, grammar) ??
    afterLongestMatch(source, tail, grammar)
  );
}

/** The next character of a word of the request, if the reply has begun one. */
function restOfWord(request: string, tail: string, grammar: Follower): Guess | undefined {
  const begun = UNFINISHED_WORD.exec(tail)?.[0];
  if (!begun) return undefined;
  const options = new Set<string>();
  for (let at = request.indexOf(begun); at >= 0; at = request.indexOf(begun, at + 1)) {
    const rest = request.slice(at + begun.length, at + begun.length + 3);
    if (WORD_GOES_ON.test(rest) && !WORD_CHARACTER.test(request.charAt(at - 1))) options.add([...rest][0] as string);
  }
  const text = [...options].find((character) => grammar.after(character));
  return text === undefined ? undefined : { text, isSure: options.size === 1 };
}

/** Of the names that the grammar offers, one that the request mentions and the reply has not used. */
function requestedChoice(request: string, written: string, grammar: Follower): Guess | undefined {
  if (WORD_CHARACTER.test(written.slice(-1))) return undefined;
  const asked = request.toLowerCase();
  const text = grammar
    .literals()
    .map((character) => character + (grammar.after(character)?.forced() ?? ""))
    .find((choice) => {
      const word = /^\p{L}{3,}/u.exec(choice)?.[0];
      return word !== undefined && asked.includes(word.toLowerCase()) && !written.includes(choice);
    });
  return text === undefined ? undefined : { text, isSure: true };
}

/** What follows the longest end of `tail` in `source`, or else the grammar's first choice. */
function afterLongestMatch(source: string, tail: string, grammar: Follower): Guess | undefined {
  const allowed = new Map<string, boolean>();
  const isAllowed = (character: string): boolean => {
    if (!allowed.has(character)) allowed.set(character, grammar.after(character) !== undefined);
    return allowed.get(character) === true;
  };
  let best: string | undefined;
  let matched = 0;
  let isUnanimous = false;
  const last = tail.at(-1) ?? "";
  for (let end = source.indexOf(last); end >= 0 && end + 1 < source.length; end = source.indexOf(last, end + 1)) {
    let length = 1;
    while (length < tail.length && source[end - length] === tail[tail.length - 1 - length]) length++;
    const character = String.fromCodePoint(source.codePointAt(end + 1) ?? 0);
    if (length < matched || !isAllowed(character)) continue;
    isUnanimous = length > matched || (isUnanimous && character === best);
    [best, matched] = [character, length];
  }
  const text = best ?? grammar.literals()[0];
  if (text === undefined) return undefined;
  const isLayout = !WORD_CHARACTER.test(text) || grammar.literals().includes(text);
  return { text, isSure: isUnanimous && isLayout && matched >= Math.min(tail.length, SURE_MATCH) };
}
