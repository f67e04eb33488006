import { HaftError } from "../../base/index.js";

export type Element =
  /** One character that lies in `ranges`, which holds pairs of first and last, or outside them if `negated`. */
  { kind: "chars"; ranges: number[]; negated: boolean } | { kind: "rule"; rule: Rule };

/** A step of one alternative, with the steps after it. Null is the end of the alternative. */
export type Steps = { element: Element; next: Steps } | null;

export interface Rule {
  alternatives: Steps[];
}

const ANY_CHAR: Element = { kind: "chars", ranges: [], negated: true };
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
const INLINE_SPACE = /(?:[ \t]|#[^\r\n]*)*/y;
const SPACE = /(?:\s|#[^\r\n]*)*/y;
const NAME = /[\w-]+/y;
/** llama.cpp's own limit. */
const MOST_REPETITIONS = 2000;

/** Reads llama.cpp's grammar notation and returns the rule `root`. Groups and repetitions become rules of their own. */
export function parseGbnf(source: string): Rule {
  return new GbnfReader(source).read();
}

function link(elements: readonly Element[]): Steps {
  return elements.reduceRight<Steps>((next, element) => ({ element, next }), null);
}

function group(...alternatives: Steps[]): Element {
  return { kind: "rule", rule: { alternatives } };
}

function repeated(item: readonly Element[], min: number, max: number): Element[] {
  let more: Element[] = [];
  if (max === Infinity) {
    const rule: Rule = { alternatives: [] };
    more = [{ kind: "rule", rule }];
    rule.alternatives = [link([...item, ...more]), null];
  } else {
    for (let count = min; count < max; count++) more = [group(link([...item, ...more]), null)];
  }
  return [...Array.from({ length: min }, () => item).flat(), ...more];
}

function literal(codes: readonly number[]): Element[] {
  return codes.map((code) => ({ kind: "chars", ranges: [code, code], negated: false }));
}

class GbnfReader {
  readonly #source: string;
  readonly #rules = new Map<string, Rule>();
  #at = 0;

  constructor(source: string) {
    this.#source = source;
  }

  read(): Rule {
    const root = this.#rule("root");
    for (this.#take(SPACE); this.#at < this.#source.length; this.#take(SPACE)) {
      const rule = this.#rule(this.#expect(NAME, "a rule's name")[0]);
      this.#expect(/[ \t]*::=/y, '"::="');
      this.#take(SPACE);
      rule.alternatives = this.#alternatives(INLINE_SPACE);
      this.#expect(/[\r\n]|$/y, "the end of the line");
    }
    for (const [name, rule] of this.#rules) if (rule.alternatives.length === 0) throw invalid(`it has no rule ${name}`);
    return root;
  }

  #rule(name: string): Rule {
    const rule = this.#rules.get(name) ?? { alternatives: [] };
    this.#rules.set(name, rule);
    return rule;
  }

  #take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.#at;
    const match = token.exec(this.#source);
    if (match) this.#at = token.lastIndex;
    return match;
  }

  #expect(token: RegExp, expected: string): RegExpExecArray {
    const match = this.#take(token);
    if (match) return match;
    throw invalid(`expected ${expected} on line ${this.#source.slice(0, this.#at).split("\n").length}`);
  }

  /** A line break ends a rule, except inside parentheses and after a bar. */
  #alternatives(space: RegExp): Steps[] {
    const alternatives = [this.#sequence(space)];
    while (this.#take(/\|/y)) {
      this.#take(SPACE);
      alternatives.push(this.#sequence(space));
    }
    return alternatives;
  }

  #sequence(space: RegExp): Steps {
    const items: Element[][] = [];
    for (let item = this.#item(); item; item = this.#item()) items.push(this.#quantified(item, space));
    return link(items.flat());
  }

  #quantified(item: Element[], space: RegExp): Element[] {
    this.#take(space);
    const match = this.#take(/([*+?])|\{\s*(\d+)\s*(?:(,)\s*(\d*)\s*)?\}/y);
    if (!match) return item;
    const [, sign, least, comma, most] = match;
    const min = sign ? Number(sign === "+") : Number(least);
    const max = sign ? (sign === "?" ? 1 : Infinity) : Number(comma ? most || Infinity : least);
    if (min > MOST_REPETITIONS) throw invalid(`it repeats something ${min} times`);
    const once = item.length > 1 ? [group(link(item))] : item;
    return this.#quantified(repeated(once, min, max > MOST_REPETITIONS ? Infinity : max), space);
  }

  #item(): Element[] | undefined {
    if (this.#take(/"/y)) {
      const codes: number[] = [];
      while (!this.#take(/"/y)) codes.push(this.#char());
      return literal(codes);
    }
    if (this.#take(/\[/y)) return [this.#class()];
    if (this.#take(/\./y)) return [ANY_CHAR];
    if (this.#take(/\(/y)) {
      this.#take(SPACE);
      const alternatives = this.#alternatives(SPACE);
      this.#expect(/\)/y, '")"');
      return [group(...alternatives)];
    }
    // What a token given by number spells is unknown, and so is "any other token". Any text covers both.
    if (this.#take(/!<[^>]*>|<\[\d+\]>/y)) return repeated([ANY_CHAR], 1, Infinity);
    const token = this.#take(/<[^>]*>/y)?.[0];
    if (token) return literal(Array.from(token, (char) => char.codePointAt(0) ?? 0));
    const name = this.#take(NAME)?.[0];
    return name === undefined ? undefined : [{ kind: "rule", rule: this.#rule(name) }];
  }

  #class(): Element {
    const negated = this.#take(/\^/y) !== null;
    const ranges: number[] = [];
    while (!this.#take(/\]/y)) {
      const first = this.#char();
      ranges.push(first, this.#take(/-(?!\])/y) ? this.#char() : first);
    }
    return { kind: "chars", ranges, negated };
  }

  #char(): number {
    const [whole, hex, escaped] = this.#expect(
      /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|\\([nrt"\\[\]-])|[^\\]/uy,
      "a character",
    );
    if (hex) return Number.parseInt(hex.slice(1), 16);
    return (escaped ? (ESCAPES[escaped] ?? escaped) : whole).codePointAt(0) ?? 0;
  }
}

function invalid(problem: string): HaftError {
  return new HaftError("invalid_option", `the grammar is not valid GBNF: ${problem}`, {
    hint: "It needs a rule named root, and every rule that it names.",
  });
}
