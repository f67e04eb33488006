import { type CharSet, charsIn, codeOf, hasChar, invert, LAST_CHAR, without } from "./char-set.js";
import { choice, type Expression, type Rule, repeat, sequence } from "./expression.js";

/** Rules are written in place only this deep, for the sake of readers and of recursive parsers. */
const DEEPEST_INLINE = 6;

const DASH = charsIn("-");
const NAMED_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" };

/** The grammar in GBNF, with the rules that `root` reaches in the order of their first use. */
export function writeGbnf(root: Expression): string {
  const uses = countUses(root);
  const names = new Map<Rule, string>();
  const taken = new Set(["root"]);
  const counts = new Map<string, number>();
  const inline = (piece: Expression, depth = 0): Expression => {
    if (piece.kind === "repeat") return repeat(inline(piece.item, depth), piece.min, piece.max);
    if (piece.kind === "sequence") return sequence(...piece.items.map((item) => inline(item, depth)));
    if (piece.kind === "choice") return choice(piece.items.map((item) => inline(item, depth)));
    const isInlined = piece.kind === "rule" && piece.minor && uses.get(piece) === 1 && depth < DEEPEST_INLINE;
    return isInlined ? inline(piece.body, depth + 1) : piece;
  };
  const refer = (rule: Rule): string => {
    const known = names.get(rule);
    if (known) return known;
    const stem = ruleName(rule.name);
    let name = stem;
    while (taken.has(name)) {
      counts.set(stem, (counts.get(stem) ?? 1) + 1);
      name = `${stem}-${counts.get(stem)}`;
    }
    taken.add(name);
    names.set(rule, name);
    return name;
  };
  const lines = [`root ::= ${writeExpression(inline(root), refer)}`];
  for (const [rule, name] of names) lines.push(`${name} ::= ${writeExpression(inline(rule.body), refer)}`);
  return withClearEscapes(`${lines.join("\n")}\n`);
}

function countUses(root: Expression): Map<Rule, number> {
  const uses = new Map<Rule, number>();
  const pending = [root];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.kind === "rule") {
      if (!uses.has(next)) pending.push(next.body);
      uses.set(next, (uses.get(next) ?? 0) + 1);
    } else if (next.kind === "repeat") pending.push(next.item);
    else if ("items" in next) for (const item of next.items) pending.push(item);
  }
  return uses;
}

function ruleName(name: string): string {
  const plain = name.replace(/[^a-zA-Z0-9]+/g, "-").slice(0, 40);
  return plain.replace(/^[-\d]+|-$/g, "") || "rule";
}

/** What an expression stands in, which decides whether it needs parentheses. */
type Binding = "choice" | "sequence" | "repeat";

export function writeExpression(
  expression: Expression,
  refer: (rule: Rule) => string,
  binding: Binding = "choice",
): string {
  const grouped = (text: string, needed: boolean): string => (needed ? `(${text})` : text);
  switch (expression.kind) {
    case "text":
      return `"${expression.text.replace(/["\\\p{C}\p{Zl}\p{Zp}]/gu, escapeChar)}"`;
    case "chars":
      return writeChars(expression.set);
    case "rule":
      return refer(expression);
    case "sequence": {
      const items = expression.items.map((item) => writeExpression(item, refer, "sequence"));
      return grouped(items.join(" "), binding === "repeat");
    }
    case "choice": {
      const items = expression.items.map((item) => writeExpression(item, refer));
      return items.length === 0 ? writeChars([]) : grouped(items.join(" | "), binding !== "choice");
    }
    case "repeat":
      return grouped(writeExpression(expression.item, refer, "repeat") + quantifier(expression), binding === "repeat");
  }
}

function quantifier({ min, max }: { min: number; max: number }): string {
  if (max === Infinity) return ["*", "+"][min] ?? `{${min},}`;
  if (min === max) return `{${min}}`;
  return max === 1 ? "?" : `{${min},${max}}`;
}

function writeChars(set: CharSet): string {
  const isNegated = set.length === 0 || set.at(-1)?.[1] === LAST_CHAR;
  const listed = isNegated ? invert(set) : set;
  const write = (code: number): string =>
    String.fromCodePoint(code)
      .replace(/[[\]]/, "\\$&")
      .replace(/^[\\^\p{C}\p{Zl}\p{Zp}]$/u, escapeChar);
  const ranges = without(listed, DASH).map(([first, last]) => {
    const from = write(isNegated && first === 1 ? 0 : first);
    return first === last ? write(first) : `${from}${last > first + 1 || first === 1 ? "-" : ""}${write(last)}`;
  });
  // Not every reader has an escape for the dash, and all take it literally at the end.
  const dash = hasChar(listed, codeOf("-")) ? "-" : "";
  return `[${isNegated ? "^" : ""}${ranges.join("") + dash || "\\x00"}]`;
}

function escapeChar(char: string): string {
  const code = codeOf(char);
  const hex = (digits: number): string => code.toString(16).toUpperCase().padStart(digits, "0");
  return NAMED_ESCAPES[char] ?? (code < 0x100 ? `\\x${hex(2)}` : code < 0x10000 ? `\\u${hex(4)}` : `\\U${hex(8)}`);
}

/** After `\x`, vLLM's reader takes as many hex digits as follow. */
function withClearEscapes(gbnf: string): string {
  return gbnf.replace(/\\\\|\\x(\w\w)(?=[\da-fA-F])/g, (whole, hex?: string) => (hex ? `\\u00${hex}` : whole));
}
