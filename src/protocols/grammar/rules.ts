import { automatonOf } from "./automaton.js";
import { ALL_CHARS, type CharSet } from "./char-set.js";
import { chars, choice, EMPTY, type Expression, NOTHING, type Rule, repeat, sequence } from "./expression.js";
import { ANY_TEXT, type Language } from "./language.js";
import { writeExpression } from "./write-gbnf.js";

/** llama.cpp makes a rule for each repetition and refuses 2,000, so longer ones are counted in blocks. */
const BLOCK = 500;
/** A bound past this is left to validation: a reply's own limit comes first. */
export const LARGEST_COUNT = 10_000;

/** How the characters of a value are written, such as with JSON's escapes. */
export type Spelling = (set: CharSet) => Expression;

/** Makes the rules of one grammar. Rules with the same body are one rule. */
export class Rules {
  readonly #byBody = new Map<string, Rule>();
  readonly #byLanguage = new Map<string, Expression>();
  #count = 0;

  named(name: string, body: Expression): Expression {
    return this.#define(name, body, false);
  }

  /** A rule only if it turns out to be used twice. */
  shared(name: string, body: Expression): Expression {
    return this.#define(name, body, true);
  }

  /** A rule whose body is assigned later, so that the body can refer to it. */
  declare(name: string): Rule {
    return this.#create(name, NOTHING, false);
  }

  /** Between `min` and `max` of `item`. */
  counted(item: Expression, min = 0, max = Infinity): Expression {
    if (min > max) return NOTHING;
    if (min > LARGEST_COUNT) return repeat(item, 1);
    if (max > LARGEST_COUNT && min <= BLOCK) return repeat(item, min);
    if (max <= BLOCK) return repeat(item, min, max);
    const block = this.shared("block", repeat(item, BLOCK, BLOCK));
    const longer = sequence(block, this.counted(item, Math.max(min - BLOCK, 0), max - BLOCK));
    return min >= BLOCK ? longer : this.shared("blocks", choice([repeat(item, min, BLOCK - 1), longer]));
  }

  /** The texts of `language`, with a rule for each state of its automaton. `undefined` if that is too large. */
  matching(name: string, language: Language, spell: Spelling = chars): Expression | undefined {
    if (language === ANY_TEXT) return repeat(spell(ALL_CHARS));
    if (language.kind === "times" && language.part.kind === "char")
      return this.counted(spell(language.part.set), language.min, language.max);
    const states = automatonOf(language);
    if (!states) return undefined;
    const key = `${this.#keyOf(spell(ALL_CHARS))} ${language.key}`;
    const known = this.#byLanguage.get(key);
    if (known) return known;
    const rules = states.map(({ accepts, moves }, index) => {
      if (moves.size === 0) return accepts ? EMPTY : NOTHING;
      return this.#create(name, NOTHING, index > 0);
    });
    const spelled = new Map<string, Expression>();
    const step = (set: CharSet = []): Expression => {
      const known = spelled.get(String(set)) ?? spell(set);
      spelled.set(String(set), known);
      return known;
    };
    for (const [index, { accepts, moves }] of states.entries()) {
      const rule = rules[index];
      if (rule?.kind !== "rule") continue;
      const steps = [...moves].flatMap(([to, set]) => (to === index ? [] : sequence(step(set), rules[to] ?? NOTHING)));
      rule.body = sequence(repeat(step(moves.get(index))), choice(accepts ? [...steps, EMPTY] : steps));
    }
    this.#byLanguage.set(key, rules[0] ?? NOTHING);
    return rules[0];
  }

  #define(name: string, body: Expression, minor: boolean): Expression {
    if (body === NOTHING || body.kind === "rule" || body.kind === "text") return body;
    const key = this.#keyOf(body);
    const rule = this.#byBody.get(key) ?? this.#create(name, body, minor);
    this.#byBody.set(key, rule);
    return rule;
  }

  #keyOf(expression: Expression): string {
    return writeExpression(expression, (rule) => `#${rule.id}`);
  }

  #create(name: string, body: Expression, minor: boolean): Rule {
    return { kind: "rule", id: this.#count++, name, body, minor };
  }
}
