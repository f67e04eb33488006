import type { Constraints } from "../../tools/index.js";
import { charRange, charsIn } from "./char-set.js";
import { chars, choice, type Expression, optional, repeat, sequence } from "./expression.js";
import { ANY_TEXT, both, concat, either, exactly, type Language, NO_TEXT, not, oneOf, times } from "./language.js";
import type { Rules } from "./rules.js";

/** As many as JavaScript writes without an exponent. Without a cap, a small model can write digits for ever. */
const MOST_DIGITS = 21;

const DIGITS = charRange("0", "9");
const DIGIT = oneOf(DIGITS);
const LEADING_DIGIT = oneOf(charRange("1", "9"));
const WHOLE = either(exactly("0"), concat(LEADING_DIGIT, times(DIGIT)));
const FRACTION = times(concat(exactly("."), times(DIGIT, 1)), 0, 1);

/** A number within its bounds. One with bounds is written without an exponent, so that its digits can be compared. */
export function numberRule(rules: Rules, kind: "integer" | "number", limits: Constraints): Expression {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = limits;
  const conditions = [
    isWritable(minimum) && not(below(minimum)),
    isWritable(maximum) && not(above(maximum)),
    isWritable(exclusiveMinimum) && above(exclusiveMinimum),
    isWritable(exclusiveMaximum) && below(exclusiveMaximum),
  ].filter((condition) => condition !== false);
  if (conditions.length === 0) return unbounded(rules, kind);
  const size = kind === "integer" ? WHOLE : concat(WHOLE, FRACTION);
  const written = either(size, concat(exactly("-"), both(size, largerThan(0))));
  return rules.matching(`bounded-${kind}`, both(written, ...conditions)) ?? unbounded(rules, kind);
}

function unbounded(rules: Rules, kind: "integer" | "number"): Expression {
  const digits = (min: number, max: number): Expression => repeat(chars(DIGITS), min, max);
  const size = choice(["0", sequence(chars(charRange("1", "9")), digits(0, MOST_DIGITS - 1))]);
  const integer = rules.named("integer", sequence(optional("-"), size));
  if (kind === "integer") return integer;
  const exponent = optional(chars(charsIn("eE")), optional(chars(charsIn("+-"))), digits(1, 2));
  return rules.named("number", sequence(integer, optional(".", digits(1, MOST_DIGITS + 1)), exponent));
}

type Bound = number | bigint;

/** A bound such as a float's largest value says nothing that a model needs. */
function isWritable(bound: Bound | undefined): bound is Bound {
  return bound !== undefined && Math.abs(Number(bound)) < 10 ** MOST_DIGITS;
}

// These take the text to be a well-formed number that is not minus zero, and say nothing of any other text.

function above(bound: Bound): Language {
  return bound >= 0 ? largerThan(bound) : not(concat(exactly("-"), either(largerThan(-bound), equalTo(-bound))));
}

function below(bound: Bound): Language {
  if (bound <= 0) return concat(exactly("-"), largerThan(-bound));
  return not(either(largerThan(bound), equalTo(bound)));
}

function digitsOf(size: Bound): [whole: string, fraction: string] {
  const [digits = "", exponent] = String(size).split("e-");
  if (exponent) return ["0", "0".repeat(Number(exponent) - 1) + digits.replace(".", "")];
  const [whole = "", fraction = ""] = digits.split(".");
  return [whole, fraction];
}

function equalTo(size: Bound): Language {
  const [whole, fraction] = digitsOf(size);
  const zeros = times(exactly("0"));
  return concat(exactly(whole), fraction ? exactly(`.${fraction}`) : times(exactly("."), 0, 1), zeros);
}

/** Unsigned numbers with more digits than `size`, or with a higher digit at the first place where they differ. */
function largerThan(size: Bound): Language {
  const [whole, fraction] = digitsOf(size);
  const digits = (count: number): Language => concat(times(DIGIT, count, count), ANY_TEXT);
  const pastTheEnd = concat(times(exactly("0")), LEADING_DIGIT, ANY_TEXT);
  const differing = [...`${whole}.${fraction}`].reduceRight((rest, char, at) => {
    const higher = /[0-8]/.test(char) ? oneOf(charRange(String(Number(char) + 1), "9")) : NO_TEXT;
    return either(concat(higher, digits(Math.max(whole.length - at - 1, 0))), concat(exactly(char), rest));
  }, pastTheEnd);
  return either(digits(whole.length + 1), differing);
}
