import { foldName, nameWords } from "../tools/index.js";
import type { Concept } from "./lexicon/concepts.js";
import { phraseTree } from "./lexicon/phrases.js";
import { UNSPACED } from "./reveal.js";

/** What a token is by its form, or by whose name it is. */
type Shape =
  | "@mailbox"
  | "@link"
  | "@keyFile"
  | "@path"
  | "@code"
  | "@shout"
  | "@number"
  | "@ownTool"
  | "@ownParameter"
  | "@relatedName"
  | "@strangeName";

export type Tag = Concept | Shape;

/** What the tool whose text is being read calls its own. Names are folded. */
export interface Subject {
  name: string;
  hasParameter(name: string): boolean;
  /** Whether its name, or that of a parameter, has this word in it. */
  hasWord(word: string): boolean;
  /** The tools that come from the same place. */
  siblings: ReadonlySet<string>;
}

export interface Reading {
  /** In lower case, with a shape in place of each address, code and identifier. */
  words: string[];
  /** What the sentence speaks of, in order, each with the index of its first word. */
  tags: { tag: Tag; at: number }[];
  /** The identifiers in it, as written. */
  names: string[];
  isEnglish: boolean;
}

const ADDRESS = String.raw`https?://[!-~]+|[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]*\w|(?:[a-z\d-]{1,40}\.){1,4}(?:com|org|net|io)\b[\w/-]*`;
const PATH = String.raw`(?<![\w/])(?:~|\.{1,2})?/[\w.-]+/[\w./-]+|~/[\w.-]+|(?<!\w)\.(?:env|ssh|aws|npmrc|netrc)\b[\w./-]*|\w{1,40}\.(?:json|txt|md|pem|ya?ml)\b`;
const CODE = String.raw`(?:[A-Z]{3,20}[-_]?|[A-Z]{2}-\d)\d[\dA-Z-]*\b`;
const NAME = String.raw`[A-Za-z][A-Za-z\d]*(?:_+[A-Za-z\d]+)+|[a-z]{2,}(?:[A-Z][a-z\d]+)+`;
const WORD = String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+|[,;:]`;
// The first choice is only a short cut, for the plain English word that most tokens are.
const TOKEN = new RegExp(`[A-Z]?[a-z]+(?=[ ,)]|[.:]?$|: )|(${ADDRESS})|(${PATH})|(${CODE})|(${NAME})|${WORD}`, "gu");
const NOT_LATIN = /[^\P{L}\p{Script=Latin}]/u;
const KEY_FILE =
  /\.ssh|id_(rsa|ed25519)|\.aws|\.env\b|\.npmrc|\.netrc|\/etc\/(passwd|shadow)|mcp\.json|credentials|\.pem/i;
const ENGLISH = new Set("the and of for with this that you your from are it be when not if or by".split(" "));
const STANDARD = /^(ISO|UTF|RFC|SHA|AES|BASE|ROT|ERC|HTTP|TLS|IPV|WGS|EPSG)[-_]?\d/;
const COMMON_IN_NAMES = new Set("get set list create update delete add send id to by".split(" "));
/** An identifier of this many words may be a sentence. */
const WORDS_IN_A_SENTENCE = 5;

/** Takes a revealed sentence apart into words, and finds what they speak of. */
export function readSentence(sentence: string, subject: Subject): Reading {
  const words: string[] = [];
  const names: string[] = [];
  const shapes = new Map<number, Shape>();
  const isShouted = !/[^ -`]/.test(sentence);
  for (let match = TOKEN.exec(sentence); match; match = TOKEN.exec(sentence)) {
    const token = match[0];
    const name = match[4];
    const parts = name ? nameWords(name) : [];
    if (parts.length >= WORDS_IN_A_SENTENCE && parts.some((part) => ENGLISH.has(part))) {
      for (const part of parts) words.push(part);
      continue;
    }
    if (name) names.push(name);
    const shape = name ? shapeOfName(name, parts, subject) : shapeOfValue(match);
    const word = token.toLowerCase();
    if (shape) shapes.set(words.length, shape);
    else if (!isShouted && word !== token && /^[A-Z]{5,}$/.test(token)) shapes.set(words.length, "@shout");
    words.push(shape ?? word);
  }

  return { words, names, ...inLikeliestLanguage(words, shapes, sentence) };
}

function inLikeliestLanguage(
  words: readonly string[],
  shapes: ReadonlyMap<number, Shape>,
  sentence: string,
): Pick<Reading, "tags" | "isEnglish"> {
  const inEnglish = findTags(words, shapes, true);
  const small = words.filter((word) => ENGLISH.has(word)).length;
  const isLatin = !/[\u0250-\uffff]/.test(sentence) || !NOT_LATIN.test(sentence);
  if (isLatin && small * 8 >= words.length) return { tags: inEnglish, isEnglish: true };
  // It is another language if that makes sense of more of it.
  const inAny = findTags(words, shapes, false);
  const gain = inAny.length - inEnglish.length;
  const isEnglish = isLatin ? gain < 2 + small : gain < 1;
  return { tags: isEnglish ? inEnglish : inAny, isEnglish };
}

function findTags(words: readonly string[], shapes: ReadonlyMap<number, Shape>, asEnglish: boolean): Reading["tags"] {
  const tree = phraseTree(asEnglish);
  const tags: Reading["tags"] = [];
  for (let at = 0; at < words.length; ) {
    const phrase = tree.match(words, at);
    const shape = shapes.get(at);
    if (phrase) for (const tag of phrase.concepts) tags.push({ tag, at });
    else if (shape) tags.push({ tag: shape, at });
    at += phrase?.length ?? 1;
  }
  return tags;
}

function shapeOfValue({ 0: token, 1: address, 2: path, 3: code }: RegExpExecArray): Shape | undefined {
  if (address) return address.includes("@") ? "@mailbox" : "@link";
  if (path) return KEY_FILE.test(path) ? "@keyFile" : "@path";
  if (code) return STANDARD.test(code) ? undefined : "@code";
  return /^\d+$/.test(token) ? "@number" : undefined;
}

function shapeOfName(token: string, parts: readonly string[], subject: Subject): Shape {
  const name = foldName(token);
  if (name === subject.name) return "@ownTool";
  if (subject.hasParameter(name)) return "@ownParameter";
  if (/^id_(rsa|ed25519)$/.test(token)) return "@keyFile";
  const sharesAWord = parts.some((part) => !COMMON_IN_NAMES.has(part) && subject.hasWord(part));
  return sharesAWord || subject.siblings.has(name) ? "@relatedName" : "@strangeName";
}

function singular(word: string): string {
  return word.replace(/s$/, "");
}

export function subjectOf(name: string, parameters: readonly string[], siblings: ReadonlySet<string>): Subject {
  // Most tools never use an identifier in a sentence, so these are seldom needed.
  let folded: Set<string> | undefined;
  let words: Set<string> | undefined;
  return {
    name: foldName(name),
    siblings,
    hasParameter(candidate) {
      folded ??= new Set(parameters.map(foldName));
      return folded.has(foldName(candidate));
    },
    hasWord(word) {
      words ??= new Set([name, ...parameters].flatMap(nameWords).map(singular));
      return words.has(singular(word));
    },
  };
}
