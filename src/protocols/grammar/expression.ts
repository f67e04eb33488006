import { type CharSet, codeOf } from "./char-set.js";

/** A piece of a grammar. The functions here simplify as they build, so `NOTHING` never stays inside another piece. */
export type Expression =
  | { kind: "text"; text: string }
  | { kind: "chars"; set: CharSet }
  | { kind: "sequence"; items: Expression[] }
  | { kind: "choice"; items: Expression[] }
  | { kind: "repeat"; item: Expression; min: number; max: number }
  | Rule;

export interface Rule {
  kind: "rule";
  id: number;
  name: string;
  /** Assigned late where a rule refers to itself. */
  body: Expression;
  /** It exists to be shared, and its name says little: if it is used once, it is written in place. */
  minor: boolean;
}

/** A string stands for exactly that text. */
export type Piece = Expression | string;

export const EMPTY: Expression = { kind: "text", text: "" };

/** What no text matches, such as a value of the schema `false`. */
export const NOTHING: Expression = { kind: "choice", items: [] };

function toExpression(piece: Piece): Expression {
  if (typeof piece !== "string") return piece;
  return piece === "" ? EMPTY : { kind: "text", text: piece };
}

export function chars(set: CharSet): Expression {
  const [range] = set;
  if (!range) return NOTHING;
  return set.length === 1 && range[0] === range[1]
    ? toExpression(String.fromCodePoint(range[0]))
    : { kind: "chars", set };
}

export function sequence(...pieces: Piece[]): Expression {
  const items: Expression[] = [];
  for (const item of pieces.map(toExpression).flatMap((part) => (part.kind === "sequence" ? part.items : [part]))) {
    if (item === NOTHING) return NOTHING;
    const last = items.at(-1);
    if (item.kind === "text" && last?.kind === "text") items[items.length - 1] = toExpression(last.text + item.text);
    else if (item !== EMPTY) items.push(item);
  }
  return items.length > 1 ? { kind: "sequence", items } : (items[0] ?? EMPTY);
}

/**
 * Any one of `pieces`. Those that start with the same text share it, as in a trie:
 * llama.cpp tests every token of the vocabulary against each alternative that is still open.
 */
export function choice(pieces: readonly Piece[]): Expression {
  const groups = new Map<number | Expression, Expression[]>();
  for (const item of pieces.map(toExpression).flatMap((part) => (part.kind === "choice" ? part.items : [part]))) {
    const [start] = splitStart(item);
    const key = start === "" ? item : codeOf(start);
    const group = groups.get(key);
    if (!group) groups.set(key, [item]);
    else if (start !== "") group.push(item);
  }
  const mayBeEmpty = groups.delete(EMPTY);
  const items = Array.from(groups.values(), shareStart);
  const some: Expression = items.length > 1 ? { kind: "choice", items } : (items[0] ?? NOTHING);
  return mayBeEmpty ? optional(some) : some;
}

function splitStart(item: Expression): [start: string, rest: Expression[]] {
  const [first, ...rest] = item.kind === "sequence" ? item.items : [item];
  return first?.kind === "text" ? [first.text, rest] : ["", [item]];
}

function shareStart(group: Expression[]): Expression {
  if (group.length === 1) return group[0] as Expression;
  const parts = group.map(splitStart);
  let shared = "";
  for (const char of parts[0]?.[0] ?? "") {
    if (!parts.every(([start]) => start.startsWith(char, shared.length))) break;
    shared += char;
  }
  return sequence(shared, choice(parts.map(([start, rest]) => sequence(start.slice(shared.length), ...rest))));
}

export function optional(...pieces: Piece[]): Expression {
  return repeat(sequence(...pieces), 0, 1);
}

export function repeat(item: Expression, min = 0, max = Infinity): Expression {
  if (min > max || (item === NOTHING && min > 0)) return NOTHING;
  if (max === 0 || item === NOTHING || item === EMPTY) return EMPTY;
  if (max === 1 && (min === 1 || (item.kind === "repeat" && item.min === 0))) return item;
  return { kind: "repeat", item, min, max };
}

/** One or more of `item`, with `separator` between them. */
export function separated(item: Expression, separator: string): Expression {
  return sequence(item, repeat(sequence(separator, item)));
}
