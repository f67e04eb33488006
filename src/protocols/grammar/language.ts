import { ALL_CHARS, type CharSet, charsIn, hasChar } from "./char-set.js";

/**
 * A set of texts that a finite automaton can recognise. Unlike the pieces of a grammar, these can be intersected and
 * negated: "matches the pattern and is short enough", "holds no opener". Equal languages mostly have equal keys.
 */
export type Language = { key: string; hasEmpty: boolean } & (
  | { kind: "char"; set: CharSet }
  | { kind: "concat" | "either" | "both"; parts: Language[] }
  | { kind: "times"; part: Language; min: number; max: number }
  | { kind: "not"; part: Language }
);

export const NO_TEXT: Language = { kind: "either", parts: [], key: "0", hasEmpty: false };
export const EMPTY_TEXT: Language = { kind: "concat", parts: [], key: "1", hasEmpty: true };
export const ANY_TEXT: Language = { kind: "not", part: NO_TEXT, key: "*", hasEmpty: true };
export const ANY_CHAR = oneOf(ALL_CHARS);

export function oneOf(set: CharSet): Language {
  return set.length === 0 ? NO_TEXT : { kind: "char", set, key: `[${set.join(" ")}]`, hasEmpty: false };
}

export function exactly(text: string): Language {
  return concat(...Array.from(text, (char) => oneOf(charsIn(char))));
}

export function concat(...languages: Language[]): Language {
  const parts = flatten("concat", languages);
  if (parts.includes(NO_TEXT)) return NO_TEXT;
  return parts.length > 1 ? combine("concat", parts) : (parts[0] ?? EMPTY_TEXT);
}

export function either(...languages: Language[]): Language {
  const parts = distinct(flatten("either", languages));
  if (parts.includes(ANY_TEXT)) return ANY_TEXT;
  return parts.length > 1 ? combine("either", parts) : (parts[0] ?? NO_TEXT);
}

export function both(...languages: Language[]): Language {
  const parts = distinct(flatten("both", languages)).filter((part) => part !== ANY_TEXT);
  if (parts.includes(NO_TEXT)) return NO_TEXT;
  if (parts.includes(EMPTY_TEXT)) return parts.every((part) => part.hasEmpty) ? EMPTY_TEXT : NO_TEXT;
  return parts.length > 1 ? combine("both", parts) : (parts[0] ?? ANY_TEXT);
}

export function not(part: Language): Language {
  if (part === NO_TEXT) return ANY_TEXT;
  return part.kind === "not" ? part.part : { kind: "not", part, key: `!${part.key}`, hasEmpty: !part.hasEmpty };
}

export function times(part: Language, least = 0, max = Infinity): Language {
  const min = part.hasEmpty ? 0 : least;
  if (least > max) return NO_TEXT;
  if (max === 0 || part === EMPTY_TEXT) return EMPTY_TEXT;
  if (part.key === ANY_CHAR.key && min === 0 && max === Infinity) return ANY_TEXT;
  return { kind: "times", part, min, max, key: `{${min},${max}}${part.key}`, hasEmpty: min === 0 };
}

export function containing(...texts: string[]): Language {
  return concat(ANY_TEXT, either(...texts.map(exactly)), ANY_TEXT);
}

function flatten(kind: "concat" | "either" | "both", languages: Language[]): Language[] {
  const parts: Language[] = [];
  for (const language of languages) {
    if (language.kind === kind) parts.push(...language.parts);
    else parts.push(language);
  }
  return parts;
}

function distinct(parts: Language[]): Language[] {
  if (parts.length < 2) return parts;
  return [...new Map(parts.map((part) => [part.key, part])).values()].sort((a, b) => (a.key < b.key ? -1 : 1));
}

function combine(kind: "concat" | "either" | "both", parts: Language[]): Language {
  const hasEmpty = kind === "either" ? parts.some((part) => part.hasEmpty) : parts.every((part) => part.hasEmpty);
  return { kind, parts, hasEmpty, key: `${kind[0]}(${parts.map((part) => part.key).join("")})` };
}

/** What may follow the character `code`: Brzozowski's derivative. */
export function after(language: Language, code: number): Language {
  switch (language.kind) {
    case "char":
      return hasChar(language.set, code) ? EMPTY_TEXT : NO_TEXT;
    case "either":
      return either(...language.parts.map((part) => after(part, code)));
    case "both":
      return both(...language.parts.map((part) => after(part, code)));
    case "not":
      return not(after(language.part, code));
    case "times":
      return followedBy(after(language.part, code), [
        times(language.part, Math.max(language.min - 1, 0), language.max - 1),
      ]);
    case "concat":
      return either(
        ...leading(language.parts).map((part, at) => followedBy(after(part, code), language.parts.slice(at + 1))),
      );
  }
}

/** Distributed over alternatives, so that two ways to reach the same state give the same key. */
function followedBy(start: Language, rest: Language[]): Language {
  if (start === NO_TEXT) return NO_TEXT;
  return either(...flatten("either", [start]).map((option) => concat(option, ...rest)));
}

/** The parts of a concatenation in which its first character can lie. */
function leading(parts: Language[]): Language[] {
  const solid = parts.findIndex((part) => !part.hasEmpty);
  return solid < 0 ? parts : parts.slice(0, solid + 1);
}

/** The sets that the first character is tested against. */
export function firstSets(language: Language): CharSet[] {
  if (language.kind === "char") return [language.set];
  if ("part" in language) return firstSets(language.part);
  return (language.kind === "concat" ? leading(language.parts) : language.parts).flatMap(firstSets);
}
