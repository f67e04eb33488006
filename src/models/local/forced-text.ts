import { isHaftError } from "../../base/index.js";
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

/** Past this many ways to read the text, as under left recursion, the follower gives up. */
const MOST_STACKS = 4000;
const LONGEST_FORCED = 4000;
const MOST_CACHED = 8;

const parsed = new Map<string, Rule>();

/** A place in a reply that follows a grammar. It never changes, so a caller can look ahead and come back. */
export interface Follower {
  /** The place after `text`, which is whole characters. `undefined` if the grammar refuses it. */
  after(text: string): Follower | undefined;
  /** The text that every way of going on starts with: none at a choice, or where the reply may end. */
  forced(): string;
  /** The characters that literals offer next, in the grammar's order. Classes of characters are left out. */
  literals(): string[];
  /** The text so far is a whole reply. */
  mayEnd(): boolean;
  /** Nothing more may be written, so the model need not be asked for its end token. */
  isFinished(): boolean;
}

/** The start of a reply under any GBNF. `undefined` if it cannot be followed: llama.cpp is the judge of what is valid. */
export function followGrammar(gbnf: string): Follower | undefined {
  let root = parsed.get(gbnf);
  try {
    root ??= parseGbnf(gbnf);
  } catch (error) {
    if (isHaftError(error)) return undefined;
    throw error;
  }
  if (!parsed.has(gbnf) && parsed.size >= MOST_CACHED) parsed.clear();
  parsed.set(gbnf, root);
  const bottom = new Stack(null);
  return followerAt(expand(root.alternatives.map((steps) => bottom.with(steps))));
}

/** Each of `stacks` is about to match a character, or is the empty stack at which the reply may end. */
function followerAt(stacks: readonly Stack[]): Follower | undefined {
  if (stacks.length === 0) return undefined;
  return {
    after: (text) => followerAt([...text].reduce((open, char) => advance(open, char.codePointAt(0) ?? 0), stacks)),
    forced: () => forcedText(stacks),
    literals: () =>
      [...new Set(stacks.flatMap((stack) => literalOn(stack) ?? []))].map((code) => String.fromCodePoint(code)),
    mayEnd: () => stacks.some((stack) => !stack.steps),
    isFinished: () => stacks.every((stack) => !stack.steps),
  };
}

function forcedText(start: readonly Stack[]): string {
  let text = "";
  for (let stacks = start; stacks[0] && text.length < LONGEST_FORCED; ) {
    const code = literalOn(stacks[0]);
    if (code === undefined || stacks.some((stack) => literalOn(stack) !== code)) break;
    text += String.fromCodePoint(code);
    stacks = advance(stacks, code);
  }
  return text;
}

/** Opens the rules on top of `stacks`, in the grammar's order, until each has a character on top. */
function expand(stacks: readonly Stack[]): Stack[] {
  const pending = stacks.toReversed();
  const seen = new Set<Stack>();
  const ready: Stack[] = [];
  for (let stack = pending.pop(); stack; stack = pending.pop()) {
    if (seen.has(stack)) continue;
    if (seen.add(stack).size > MOST_STACKS) return [];
    const { steps, below } = stack;
    if (steps?.element.kind !== "rule" || !below) ready.push(stack);
    else
      for (const option of steps.element.rule.alternatives.toReversed())
        pending.push(below.with(steps.next).with(option));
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

/** The one character that `stack` wants next, if it wants just one. */
function literalOn({ steps }: Stack): number | undefined {
  if (steps?.element.kind !== "chars" || steps.element.negated) return undefined;
  const { ranges } = steps.element;
  return ranges.every((code) => code === ranges[0]) ? ranges[0] : undefined;
}
