import { alternatives, foldName, type ObjectView } from "../../tools/index.js";
import { charRange, charsIn, invert, unite } from "./char-set.js";
import { type Expression, NOTHING, sequence } from "./expression.js";
import { ANY_CHAR, ANY_TEXT, both, concat, either, exactly, type Language, not, oneOf, times } from "./language.js";
import { patternLanguage } from "./pattern.js";
import type { Rules } from "./rules.js";
import { quotedSpelling, quotedString } from "./strings.js";

const LETTERS = unite(charRange("a", "z"), charRange("A", "Z"));
const DIGITS = charRange("0", "9");
const IDENTIFIER = concat(oneOf(unite(LETTERS, charsIn("_"))), times(oneOf(unite(LETTERS, DIGITS, charsIn("_")))));
/** Everything beyond ASCII counts too, since listing its letters would take hundreds of ranges. */
const PUNCTUATION = times(oneOf(invert(unite(LETTERS, DIGITS))));

/** A quoted key that `object` allows besides its fields. */
export function otherKey(rules: Rules, object: ObjectView, tags: readonly string[]): Expression {
  const keys = otherKeys(object);
  const spell = quotedSpelling(rules, tags);
  if (keys === ANY_TEXT) return quotedString(rules, {}, tags);
  const text = rules.matching("key", keys, spell) ?? rules.matching("key", undeclared(object), spell);
  return sequence('"', text ?? NOTHING, '"');
}

/** The same, as a bare identifier. */
export function otherName(rules: Rules, object: ObjectView): Expression {
  return rules.matching("name", both(IDENTIFIER, otherKeys(object))) ?? NOTHING;
}

function otherKeys(object: ObjectView): Language {
  if (!object.keys) return undeclared(object);
  const allowed = alternatives(object.keys).flatMap((type) => {
    if (type.kind === "enum") return type.values.map((key) => exactly(String(key)));
    const { minLength, maxLength, pattern } = type.constraints;
    return both(times(ANY_CHAR, minLength, maxLength), patternLanguage(pattern ?? "^") ?? ANY_TEXT);
  });
  return both(undeclared(object), either(...allowed));
}

/** A reader takes `City` or `ci_ty` for the field `city`, so neither may bring a value of another type. */
function undeclared({ fields }: ObjectView): Language {
  const anySpelling = (name: string): Language =>
    concat(
      PUNCTUATION,
      ...[...foldName(name)].flatMap((char) => [oneOf(charsIn(char + char.toUpperCase())), PUNCTUATION]),
    );
  return not(either(...fields.map(({ name }) => (foldName(name) ? anySpelling(name) : exactly(name)))));
}
