import { type CharSet, charRange, charsIn, invert, unite } from "./char-set.js";
import { ANY_TEXT, both, concat, EMPTY_TEXT, either, type Language, NO_TEXT, not, oneOf, times } from "./language.js";

const DIGITS = charRange("0", "9");
const CLASSES: Record<string, CharSet> = {
  d: DIGITS,
  w: unite(DIGITS, charRange("a", "z"), charRange("A", "Z"), charsIn("_")),
  s: charsIn(" \t\n\r\f"),
};
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", f: "\f", v: "\v" };
const LONGEST_PATTERN = 2000;

/** A part of a pattern, given what must follow it and whether it stands at the start of the text. */
interface Part {
  before(rest: Language, atStart: boolean): Language;
  /** What it matches, if it holds no anchor or lookahead. */
  plain?: Language;
  isAssertion?: boolean;
}

class Unsupported extends Error {}

/**
 * The texts in which the regular expression `source` finds a match, as JSON Schema's `pattern` asks. `undefined` for
 * backreferences, lookbehind, word boundaries, Unicode properties, flags, and a lookahead or anchor that repeats.
 */
export function patternLanguage(source: string): Language | undefined {
  if (source.length > LONGEST_PATTERN) return undefined;
  try {
    const { before } = new PatternReader(source).read();
    return either(before(ANY_TEXT, true), concat(ANY_TEXT, before(ANY_TEXT, false)));
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}

function plainPart(plain: Language): Part {
  return { plain, before: (rest) => concat(plain, rest) };
}

function assertion(before: Part["before"]): Part {
  return { before, isAssertion: true };
}

function plainParts(parts: Part[]): Language[] | undefined {
  const plain = parts.flatMap((part) => part.plain ?? []);
  return plain.length === parts.length ? plain : undefined;
}

class PatternReader {
  readonly #source: string;
  #at = 0;

  constructor(source: string) {
    this.#source = source;
  }

  read(): Part {
    const whole = this.#alternatives();
    if (this.#at < this.#source.length) throw new Unsupported();
    return whole;
  }

  #take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.#at;
    const match = token.exec(this.#source);
    if (match) this.#at = token.lastIndex;
    return match;
  }

  #alternatives(): Part {
    const parts = [this.#sequence()];
    while (this.#take(/\|/y)) parts.push(this.#sequence());
    const plain = plainParts(parts);
    if (plain) return plainPart(either(...plain));
    return { before: (rest, atStart) => either(...parts.map((part) => part.before(rest, atStart))) };
  }

  #sequence(): Part {
    const parts: Part[] = [];
    while (!this.#take(/(?=[|)]|$)/y)) parts.push(this.#quantified(this.#atom()));
    const plain = plainParts(parts);
    if (plain) return plainPart(concat(...plain));
    const firstSolid = parts.findIndex((part) => !part.isAssertion);
    return {
      before: (rest, atStart) =>
        parts.reduceRight((next, part, at) => part.before(next, atStart && (firstSolid < 0 || at <= firstSolid)), rest),
    };
  }

  #quantified(part: Part): Part {
    const match = this.#take(/(?:([*+?])|\{(\d+)(?:(,)(\d*))?\})\??/y);
    if (!match) return part;
    if (!part.plain) throw new Unsupported();
    const [, sign, least, comma, most] = match;
    if (sign) return plainPart(times(part.plain, sign === "+" ? 1 : 0, sign === "?" ? 1 : Infinity));
    return plainPart(times(part.plain, Number(least), Number(comma ? most || Infinity : least)));
  }

  #atom(): Part {
    if (this.#take(/\^|\\A/y)) return assertion((rest, atStart) => (atStart ? rest : NO_TEXT));
    if (this.#take(/\$|\\[zZ]/y)) return assertion((rest) => both(rest, EMPTY_TEXT));
    const group = this.#take(/\((?:\?(?:([=!])|:|P?<\w+>))?/y);
    if (group) return this.#group(group[1]);
    if (this.#take(/(?=[*+?])/y)) throw new Unsupported();
    if (this.#take(/\./y)) return plainPart(oneOf(invert(charsIn("\n"))));
    return plainPart(oneOf(this.#take(/\[/y) ? this.#class() : this.#char()));
  }

  #group(lookahead: string | undefined): Part {
    const inner = this.#alternatives();
    if (!this.#take(/\)/y)) throw new Unsupported();
    if (!lookahead) return inner;
    return assertion((rest, atStart) => {
      const ahead = inner.before(ANY_TEXT, atStart);
      return both(rest, lookahead === "=" ? ahead : not(ahead));
    });
  }

  #class(): CharSet {
    const isNegated = this.#take(/\^/y);
    // Engines disagree on a bracket that comes first, and on POSIX classes.
    if (this.#take(/\]|\[:/y)) throw new Unsupported();
    const sets: CharSet[] = [];
    while (!this.#take(/\]/y)) {
      const from = this.#char();
      const isRange = isSingle(from) && this.#take(/-(?!\]|\\[dswDSW])/y);
      sets.push(isRange ? spanning(from, this.#char()) : from);
    }
    return isNegated ? invert(unite(...sets)) : unite(...sets);
  }

  #char(): CharSet {
    const hex = this.#take(/\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{((?:10|[\da-fA-F])?[\da-fA-F]{1,4})\})/y);
    if (hex) return charsIn(String.fromCodePoint(Number.parseInt(hex[1] ?? hex[2] ?? hex[3] ?? "", 16)));
    const [, letter, char] = this.#take(/\\([dswDSWnrtfv])|(?:\\(?![a-zA-Z\d])|(?!\\))(.)/suy) ?? [];
    if (char) return charsIn(char);
    if (!letter) throw new Unsupported();
    const set = CLASSES[letter.toLowerCase()] ?? charsIn(CONTROLS[letter] ?? "");
    return letter === letter.toLowerCase() ? set : invert(set);
  }
}

function isSingle(set: CharSet): boolean {
  return set.length === 1 && set[0]?.[0] === set[0]?.[1];
}

function spanning([from]: CharSet, [to]: CharSet): CharSet {
  if (!from || !to || from[0] > to[0]) throw new Unsupported();
  return [[from[0], to[0]]];
}
