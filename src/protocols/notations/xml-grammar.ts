import { type Json, jsonEqual } from "../../base/index.js";
import { allowsNull, alternatives, type Constraints, type Tool, type TypeView } from "../../tools/index.js";
import type { GrammarContext } from "../grammar/call-grammar.js";
import { type CharSet, charsIn, invert, without } from "../grammar/char-set.js";
import { chars, choice, type Expression, NOTHING, repeat, sequence } from "../grammar/expression.js";
import { otherName } from "../grammar/keys.js";
import { ANY_TEXT, both, concat, containing, type Language, not, oneOf, times } from "../grammar/language.js";
import { restrictsText, TAG_START, textRule } from "../grammar/strings.js";
import type { Values } from "../grammar/values.js";
import { valueFromText } from "../reading/text-value.js";

/** How a protocol wraps each argument. */
export interface Elements {
  /** Which keys can be written as they are. */
  allowed(key: string): boolean;
  separator: string;
  /** What stands before and after the key in the opening tag. */
  opening: [before: string, after: string];
  closing(key: string): string;
  /** The other tags that a reader looks for inside a value. */
  tags: readonly string[];
  /** Models that were trained on the protocol put each value on a line of its own. */
  mayPad?: boolean;
  /** The protocol's writer for one value. */
  write(value: Json): string;
}

const LINE_BREAKS = charsIn("\r\n");
const CDATA_START = "<![CDATA[";
/** Text that may be this long may well be code or markup. It keeps its `<`, and validation checks its length. */
const LONG_TEXT = 500;

/** A tool's arguments, each as raw text between tags. */
export function elementArguments(tool: Tool, { values, key }: GrammarContext, elements: Elements): Expression {
  const { allowed, separator, opening, closing } = elements;
  const element = (name: Expression | string, type: TypeView, hint: string, end: string): Expression => {
    const value = elementValue(values.avoiding([end, ...elements.tags]), type, hint, elements);
    return sequence(opening[0], name, opening[1], value, `${end}${separator}`);
  };
  return values.arguments(tool, {
    separator: "",
    field({ name, type }) {
      const written = key(name, allowed);
      return allowed(written) ? element(written, type, name, closing(written)) : NOTHING;
    },
    // A grammar cannot repeat an unknown key in its closing tag.
    extra: (type, object) =>
      closing("a") === closing("b") ? element(otherName(values.rules, object), type, "value", closing("")) : NOTHING,
  });
}

function elementValue(values: Values, type: TypeView, name: string, { mayPad, write }: Elements): Expression {
  const options = alternatives(type);
  const written = options.map((option) => {
    if (option.kind === "string") return rawText(values, option.constraints);
    if (option.kind === "any")
      return restrictsText(option.constraints) ? rawText(values, option.constraints) : anyText(values, 0);
    if (option.kind !== "enum") return values.of({ ...option, nullable: false }, name);
    return choice(option.values.flatMap((member) => [write(member), ...asItIs(member, type)]));
  });
  const value = values.rules.shared(name, choice(allowsNull(type) ? [...written, "null"] : written));
  const takesAnyText = options.some(({ kind, constraints }) => /string|any/.test(kind) && !restrictsText(constraints));
  return mayPad && !takesAnyText ? values.rules.shared(name, choice([value, sequence("\n", value, "\n")])) : value;
}

/** The writer puts `2` or `true` in CDATA, but a model would not, and the schema makes it text. */
function asItIs(member: Json, type: TypeView): string[] {
  const isPlain = typeof member === "string" && !/<|^\s|\s$/.test(member);
  return isPlain && jsonEqual(valueFromText(type, member), member) ? [member] : [];
}

function rawText(values: Values, limits: Constraints): Expression {
  const { rules } = values;
  const { minLength = 0, maxLength = Infinity, pattern } = limits;
  const isLong = !restrictsText(limits) || (pattern === undefined && maxLength >= LONG_TEXT);
  const free = isLong ? anyText(values, minLength) : NOTHING;
  if (free !== NOTHING) return free;
  const spellWithout = (banned: CharSet) => (set: CharSet) => chars(without(set, banned));
  return choice([
    textRule(rules, limits, spellWithout(TAG_START), LINE_BREAKS),
    sequence(CDATA_START, textRule(rules, limits, spellWithout(charsIn("]"))), "]]>"),
  ]);
}

function anyText({ rules, tags }: Values, minLength: number): Expression {
  const atLeast = (set: CharSet): Language => concat(times(oneOf(set), minLength, minLength), ANY_TEXT);
  const raw = rules.matching("text", both(not(containing(CDATA_START, ...tags)), atLeast(invert(LINE_BREAKS))));
  const inCdata = rules.matching("cdata", both(not(containing("]]>")), atLeast(invert([]))));
  if (!raw || !inCdata) return NOTHING;
  return rules.shared("any-text", choice([raw, repeat(sequence(CDATA_START, inCdata, "]]>"), 1)]));
}
