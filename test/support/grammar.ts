import type { Random } from "../../src/base/index.js";
import { followGrammar, matches } from "../../src/models/local/forced-text.js";
import { type Element, parseGbnf, type Rule, type Steps } from "../../src/models/local/gbnf.js";

export function accepts(gbnf: string, text: string): boolean {
  return followGrammar(gbnf)?.after(text)?.mayEnd() === true;
}

const ODD_CHARS = [..."aZ0 _-.,:\"'\\/<>[]{}()=\n\té日📌"].map((char) => char.codePointAt(0) as number);
/** Past this many characters, a text takes the shortest way to its end. */
const LONG_ENOUGH = 300;

/** Writes random texts of a grammar. */
export function sampler(gbnf: string, random: Random): () => string {
  const root = parseGbnf(gbnf);
  const lengthOf = shortestLengths(root);
  return () => {
    let text = "";
    const pending: Steps[] = [{ element: { kind: "rule", rule: root }, next: null }];
    while (pending.length > 0) {
      const steps = pending.pop();
      if (!steps) continue;
      pending.push(steps.next);
      if (steps.element.kind === "chars") {
        text += String.fromCodePoint(pickChar(steps.element, random));
        continue;
      }
      const finite = steps.element.rule.alternatives.filter((option) => lengthOf(option) < Infinity);
      const shortest = Math.min(...finite.map(lengthOf));
      const options = text.length > LONG_ENOUGH ? finite.filter((option) => lengthOf(option) === shortest) : finite;
      // Leaning away from the empty alternative gives strings and lists some length.
      pending.push(random.pick(options) ?? random.pick(options));
    }
    return text;
  };
}

function pickChar(element: Element & { kind: "chars" }, random: Random): number {
  const { ranges, negated } = element;
  const odd = negated || random.chance(0.3) ? ODD_CHARS.filter((code) => matches(element, code)) : [];
  if (odd.length > 0) return random.pick(odd);
  if (negated) return 0x10ffff;
  const at = 2 * random.integer(0, ranges.length / 2 - 1);
  return random.integer(ranges[at] as number, Math.min(ranges[at + 1] as number, (ranges[at] as number) + 100));
}

function shortestLengths(root: Rule): (steps: Steps) => number {
  const lengths = new Map([[root, Infinity]]);
  for (const { alternatives } of lengths.keys())
    for (let steps of alternatives)
      for (; steps; steps = steps.next) if (steps.element.kind === "rule") lengths.set(steps.element.rule, Infinity);
  const lengthOf = (start: Steps): number => {
    let length = 0;
    for (let steps = start; steps; steps = steps.next)
      length += steps.element.kind === "rule" ? (lengths.get(steps.element.rule) as number) : 1;
    return length;
  };
  const rules = [...lengths.keys()].reverse();
  for (let changed = true; changed; ) {
    changed = false;
    for (const rule of rules) {
      const length = Math.min(...rule.alternatives.map(lengthOf));
      changed ||= length !== lengths.get(rule);
      lengths.set(rule, length);
    }
  }
  return lengthOf;
}
