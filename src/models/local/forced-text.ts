import { type Element, parseGbnf, type Rule, type Steps } from "./gbnf.js";

/** What is left to match: `steps`, and then the rules that they lie in. Equal stacks are one object. */
class Stack {
  #above?: Map<Steps, Stack>;

  constructor(
    readonly steps: Steps,
    readonly below?: Stack,
  ) {}

  /** A finished alternative leaves nothing behind, so a rule that ends in itself does not grow the stack. */
  with(steps: Steps): Stack {
    if (!steps) return this;
    this.#above ??= new Map();
    const stack = this.#above.get(steps) ?? new Stack(steps, this);
    this.#above.set(steps, stack);
    return stack;
  }
}

/** Past this many ways to read the text, as under left recursion, the follower gives up and forces nothing. */
const MOST_STACKS = 4000;
const LONGEST_FORCED = 4000;
const MOST_CACHED = 8;

const parsed = new Map<string, Rule>();

/** Follows a reply through a GBNF grammar, and tells what text must come next. */
export class GrammarFollower {
  /** Each is about to match a character, or is the empty stack at which the reply may end. */
  #stacks: Stack[];

  constructor(gbnf: string) {
    const root = parsed.get(gbnf) ?? parseGbnf(gbnf);
    if (!parsed.has(gbnf) && parsed.size >= MOST_CACHED) parsed.clear();
    parsed.set(gbnf, root);
    const bottom = new Stack(null);
    this.#stacks = expand(root.alternatives.map((steps) => bottom.with(steps)));
  }

  /** Takes the next whole characters of the reply. False once the reply has left the grammar: nothing is forced then. */
  push(text: string): boolean {
    for (const char of text) this.#stacks = advance(this.#stacks, char.codePointAt(0) ?? 0);
    return this.#stacks.length > 0;
  }

  /** The text that every way of going on starts with. It is not consumed: `push` it, or as much as was used. */
  forced(): string {
    let text = "";
    let stacks = this.#stacks;
    for (let code = onlyNext(stacks); code !== undefined && text.length < LONGEST_FORCED; code = onlyNext(stacks)) {
      text += String.fromCodePoint(code);
      stacks = advance(stacks, code);
    }
    return text;
  }

  /** The text so far is a whole reply. */
  get mayEnd(): boolean {
    return this.#stacks.some((stack) => !stack.steps);
  }

  /** Nothing may follow, so the model need not be asked for its end token. */
  get mustEnd(): boolean {
    return this.#stacks.length === 1 && this.mayEnd;
  }
}

/** Opens the rules on top of `pending`, until each stack has a character on top. */
function expand(pending: Stack[]): Stack[] {
  const seen = new Set(pending);
  const ready: Stack[] = [];
  for (const stack of seen) {
    if (seen.size > MOST_STACKS) return [];
    const { steps, below } = stack;
    if (steps?.element.kind !== "rule" || !below) ready.push(stack);
    else for (const alternative of steps.element.rule.alternatives) seen.add(below.with(steps.next).with(alternative));
  }
  return ready;
}

function advance(stacks: readonly Stack[], code: number): Stack[] {
  const moved: Stack[] = [];
  for (const { steps, below } of stacks) {
    if (steps && below && matches(steps.element, code)) moved.push(below.with(steps.next));
  }
  return expand(moved);
}

export function matches(element: Element, code: number): boolean {
  if (element.kind !== "chars") return false;
  const { ranges, negated } = element;
  for (let at = 0; at < ranges.length; at += 2) {
    if ((ranges[at] as number) <= code && code <= (ranges[at + 1] as number)) return !negated;
  }
  return negated;
}

/** The character that every stack wants, if there is just one and the reply may not end. */
function onlyNext(stacks: readonly Stack[]): number | undefined {
  let only: number | undefined;
  for (const { steps } of stacks) {
    if (steps?.element.kind !== "chars" || steps.element.negated) return undefined;
    only ??= steps.element.ranges[0];
    if (steps.element.ranges.some((code) => code !== only)) return undefined;
  }
  return only;
}
