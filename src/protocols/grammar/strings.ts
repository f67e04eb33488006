import type { Constraints } from "../../tools/index.js";
import { type CharSet, charRange, charsIn, codeOf, hasChar, invert, LAST_CHAR, unite, without } from "./char-set.js";
import { chars, choice, type Expression, NOTHING, repeat, sequence } from "./expression.js";
import { ANY_CHAR, ANY_TEXT, both, concat, containing, either, type Language, not, oneOf, times } from "./language.js";
import { patternLanguage } from "./pattern.js";
import { LARGEST_COUNT, type Rules, type Spelling } from "./rules.js";

const NEEDS_ESCAPE = unite([[1, 0x1f]], charsIn('"\\'));
const SHORT_ESCAPES = Object.entries({ '"': '"', "\\": "\\", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t" });
const HEX = chars(unite(charRange("0", "9"), charRange("a", "f"), charRange("A", "F")));
const ANY_CODE = sequence("u", repeat(HEX, 4, 4));
export const TAG_START = charsIn("<");

/**
 * A string in double quotes, with the escapes that JSON and Python have in common.
 * It never holds one of `tags` unescaped, so it cannot end the element that it stands in.
 */
export function quotedString(rules: Rules, limits: Constraints, tags: readonly string[] = []): Expression {
  if (restrictsText(limits)) return sequence('"', textRule(rules, limits, quotedSpelling(rules, tags)), '"');
  const spell: Spelling = (set) => spellQuoted(rules, set, set, hasChar(set, LAST_CHAR) ? ANY_CODE : NOTHING);
  const text = rules.matching("string-text", tags.length > 0 ? not(containing(...tags)) : times(ANY_CHAR), spell);
  return rules.named("string", sequence('"', text ?? NOTHING, '"'));
}

/** Exactly the characters of a set. Where the text stands between tags, `<` is written by its code. */
export function quotedSpelling(rules: Rules, tags: readonly string[]): Spelling {
  return (set) => {
    const hidesTag = tags.length > 0 && hasChar(set, codeOf("<"));
    const byCode = invert(set).length === 0 ? ANY_CODE : hidesTag ? sequence("u003c") : NOTHING;
    return spellQuoted(rules, set, hidesTag ? without(set, TAG_START) : set, byCode);
  };
}

function spellQuoted(rules: Rules, set: CharSet, bare: CharSet, byCode: Expression): Expression {
  const letters = SHORT_ESCAPES.flatMap(([char, letter]) => (hasChar(set, codeOf(char)) ? letter : []));
  const escaped = rules.shared("escape", sequence("\\", choice([chars(charsIn(letters.join(""))), byCode])));
  const plain = chars(without(bare, NEEDS_ESCAPE));
  return escaped === NOTHING ? plain : rules.shared("char", choice([plain, escaped]));
}

export function restrictsText({ minLength = 0, maxLength = Infinity, pattern }: Constraints): boolean {
  return minLength > 0 || maxLength <= LARGEST_COUNT || (pattern !== undefined && !!patternLanguage(pattern));
}

/**
 * The characters of a string within `limits`. Where pattern and length together need too many rules, the greatest
 * length is given up, and then the pattern. A reader drops the `trimmed` characters from the ends, so they do not count.
 */
export function textRule(rules: Rules, limits: Constraints, spell: Spelling, trimmed: CharSet = []): Expression {
  const { minLength = 0, maxLength = Infinity } = limits;
  const run = (set: CharSet, min: number, max: number): Expression => {
    if (trimmed.length === 0 || min > max) return rules.counted(spell(set), min, max);
    return sequence(rules.counted(spell(without(set, trimmed)), min, min), rules.counted(spell(set), 0, max - min));
  };
  const pattern = limits.pattern === undefined ? undefined : patternLanguage(limits.pattern);
  if (pattern?.kind === "times" && pattern.part.kind === "char")
    return run(pattern.part.set, Math.max(minLength, pattern.min), Math.min(maxLength, pattern.max));
  const upTo = (max: number): Expression | undefined =>
    pattern && rules.matching("text", both(pattern, times(ANY_CHAR, minLength, max), untrimmed(trimmed)), spell);
  return (
    upTo(maxLength > LARGEST_COUNT ? Infinity : maxLength) ?? upTo(Infinity) ?? run(invert([]), minLength, maxLength)
  );
}

function untrimmed(trimmed: CharSet): Language {
  return not(either(concat(oneOf(trimmed), ANY_TEXT), concat(ANY_TEXT, oneOf(trimmed))));
}
