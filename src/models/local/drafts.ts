import type { Follower } from "./forced-text.js";

/** A longer match foretells no better. */
const LONGEST_MATCH = 24;
/** Layout that follows a match this long is seldom wrong. */
const SURE_MATCH = 12;
/** The share of matches that must agree. Checking a few tokens in vain costs less than a further step. */
const SURE_SHARE = 0.7;
/** So that one wrong guess wastes little. */
const LONGEST_DRAFT = 160;
const REMEMBERED_REPLIES = 16;
/** Stands before each reply, so that a reply's start matches the start of others. */
const START = "\u0002";
/** The end of a text that may be the start of a value: a word, a number, a date or an id. */
const UNFINISHED_WORD = /[\p{L}\p{N}][\p{L}\p{N}_.:/@-]*$/u;
/** A number, a date or an id. */
const FIGURE = /(?<![\p{L}\p{N}])(?:\p{Lu}+[-_]?)?\d+(?:[.:/-]\d+)*/gu;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const WORD_GOES_ON = /^[_.:/@-]?[\p{L}\p{N}]/u;

/** What a reply may copy from. */
export interface Sources {
  /** The end of the whole prompt. */
  prompt: string;
  /** Its last message, which states most values. */
  request: string;
}

/** Text to find the reply's end in. Figures are compared by their shape, as they differ from call to call. */
interface Precedent {
  text: string;
  shape: string;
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
    const all = precedent([...this.#replies, prompt, START + written]);
    const replies = precedent([...this.#replies, START + written]);
    const draft = { text: "", sure: 0 };
    let ahead: Follower | undefined = grammar;
    while (ahead && draft.text.length < Math.min(draft.sure + length, LONGEST_DRAFT)) {
      const next = nextPiece({ all, replies }, request, written + draft.text, ahead);
      if (!next) break;
      if (next.isSure && draft.sure === draft.text.length) draft.sure += next.text.length;
      draft.text += next.text;
      ahead = ahead.after(next.text);
    }
    return draft;
  }
}

function precedent(texts: readonly string[]): Precedent {
  const text = texts.join("\n");
  return { text, shape: shapeOf(text) };
}

/** The same length as the text. */
function shapeOf(text: string): string {
  return text.replace(FIGURE, (figure) => figure.replace(/\d/g, "0").replace(/[A-Z]/g, "A"));
}

function nextPiece(
  precedents: Record<"all" | "replies", Precedent>,
  request: string,
  written: string,
  grammar: Follower,
): Guess | undefined {
  const forced = grammar.forced();
  if (forced) return { text: forced, isSure: true };
  const tail = (START + written).slice(-LONGEST_MATCH);
  // A figure is most often a whole value, so what follows it in the request tells nothing.
  const source = /\d$/.test(tail) ? precedents.replies : precedents.all;
  const match = afterLongestMatch(source, shapeOf(tail), grammar);
  const goesOnInKeyword = match?.isSure && /[\p{L}_]$/u.test(tail) && /[\p{L}_]/u.test(match.text);
  if (goesOnInKeyword) return match;
  return (
    restOfWord(request, tail, grammar) ??
    requestedChoice(request, written, grammar) ??
    (match && requestedFigure(request, written, source.text.slice(match.at, match.at + LONGEST_MATCH), grammar)) ??
    match
  );
}

/** Where the earlier text starts with a figure, the request's first unused one of that kind. */
function requestedFigure(request: string, written: string, earlier: string, grammar: Follower): Guess | undefined {
  const [figure] = earlier.match(FIGURE) ?? [];
  if (!figure || !earlier.startsWith(figure) || UNFINISHED_WORD.test(written.slice(-LONGEST_MATCH))) return undefined;
  const kindOf = (text: string): string => shapeOf(text).replace(/(.)\1+/g, "$1");
  const used = new Set(written.match(FIGURE));
  const text = request.match(FIGURE)?.find((each) => !used.has(each) && kindOf(each) === kindOf(figure));
  return text && grammar.after(text) ? { text, isSure: true } : undefined;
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

/** Of the names that the grammar offers and the reply has not used, the one that the request mentions first. */
function requestedChoice(request: string, written: string, grammar: Follower): Guess | undefined {
  if (WORD_CHARACTER.test(written.slice(-1))) return undefined;
  const [first] = grammar
    .literals()
    .map((character) => character + (grammar.after(character)?.forced() ?? ""))
    .filter((text) => !written.includes(text))
    .flatMap((text) => {
      const word = /^\p{L}{3,}/u.exec(text)?.[0];
      const at = word ? request.search(new RegExp(`(?<!\\p{L})${word}`, "iu")) : -1;
      return at < 0 ? [] : { text, at };
    })
    .sort((a, b) => a.at - b.at);
  return first && { text: first.text, isSure: true };
}

/** What follows the longest end of `tail` in the source, and where, or else the grammar's first choice. */
function afterLongestMatch(
  { text: source, shape }: Precedent,
  tail: string,
  grammar: Follower,
): (Guess & { at: number }) | undefined {
  const allowed = new Map<string, boolean>();
  const isAllowed = (character: string): boolean => {
    if (!allowed.has(character)) allowed.set(character, grammar.after(character) !== undefined);
    return allowed.get(character) === true;
  };
  let found: { text: string; at: number }[] = [];
  let matched = 0;
  const last = tail.at(-1) ?? "";
  for (let end = shape.indexOf(last); end >= 0 && end + 1 < shape.length; end = shape.indexOf(last, end + 1)) {
    let length = 1;
    while (length < tail.length && shape[end - length] === tail[tail.length - 1 - length]) length++;
    const text = String.fromCodePoint(source.codePointAt(end + 1) ?? 0);
    // The digits of one figure say nothing of another's.
    if (length < matched || (last === "0" && shape[end + 1] === "0") || !isAllowed(text)) continue;
    if (length > matched) found = [];
    matched = length;
    found.push({ text, at: end + 1 });
  }
  const best = found.at(-1);
  const text = best?.text ?? grammar.literals()[0];
  if (text === undefined) return undefined;
  const isUsual = found.filter((each) => each.text === text).length >= SURE_SHARE * found.length;
  const isLayout = !WORD_CHARACTER.test(text) || grammar.literals().includes(text);
  const isSure = isUsual && isLayout && matched >= Math.min(tail.length, SURE_MATCH);
  return { text, at: best?.at ?? source.length, isSure };
}
