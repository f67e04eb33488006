import type { Constraints } from "../../tools/index.js";
import { ALL_CHARS, type CharSet, charRange, charsIn, codeOf, hasChar, unite, without } from "./char-set.js";
import { chars, choice, type Expression, NOTHING, repeat, sequence } from "./expression.js";
import { ANY_CHAR, ANY_TEXT, both, type Language, times } from "./language.js";
import { patternLanguage } from "./pattern.js";
import { LARGEST_COUNT, type Rules, type Spelling } from "./rules.js";

const CONTROLS: CharSet = [[1, 0x1f]];
const NEEDS_ESCAPE = unite(CONTROLS, charsIn('"\\'));
const SHORT_ESCAPES = Object.entries({ '"': '"', "\\": "\\", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t" });
const HEX = chars(unite(charRange("0", "9"), charRange("a", "f"), charRange("A", "F")));

/** Characters between double quotes, with the escapes that JSON and Python have in common. */
export function quotedSpelling(rules: Rules): Spelling {
  return (set) => {
    const letters = SHORT_ESCAPES.flatMap(([char, letter]) => (hasChar(set, codeOf(char)) ? letter : []));
    const byCode = without(ALL_CHARS, set).length === 0 ? sequence("u", repeat(HEX, 4, 4)) : NOTHING;
    const escaped = sequence("\\", choice([chars(charsIn(letters.join(""))), byCode]));
    const plain = chars(without(set, NEEDS_ESCAPE));
    return escaped === NOTHING ? plain : rules.shared("char", choice([plain, escaped]));
  };
}

export function restrictsText({ minLength = 0, maxLength = Infinity, pattern }: Constraints): boolean {
  return minLength > 0 || maxLength <= LARGEST_COUNT || pattern !== undefined;
}

/** The characters of a string. Where its pattern and length together are too much, it keeps as much as it can. */
export function textRule(rules: Rules, limits: Constraints, spell: Spelling, within: Language = ANY_TEXT): Expression {
  const { minLength = 0, maxLength = Infinity } = limits;
  const pattern = limits.pattern === undefined ? undefined : patternLanguage(limits.pattern);
  const max = maxLength > LARGEST_COUNT ? Infinity : maxLength;
  const matching = (language: Language): Expression | undefined => rules.matching("text", language, spell);
  if (pattern?.kind === "times" && pattern.part.kind === "char")
    return matching(times(pattern.part, Math.max(minLength, pattern.min), Math.min(max, pattern.max))) ?? NOTHING;
  const length = times(ANY_CHAR, minLength, max);
  const patterned =
    pattern && (matching(both(pattern, length, within)) ?? matching(both(pattern, times(ANY_CHAR, minLength), within)));
  return patterned ?? rules.counted(spell(ALL_CHARS), minLength, max);
}
