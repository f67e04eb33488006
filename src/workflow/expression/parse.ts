import { formatCount, nearest } from "../../base/index.js";
import type { Value } from "../values/value.js";
import { FUNCTIONS } from "./functions.js";
import type { Arithmetic, Comparison } from "./operators.js";
import { syntaxError, type Token, tokenize } from "./tokens.js";

/** A node of a parsed expression. Its operands are in `parts`, in the order that its comment gives. */
export type Expression = { parts: Expression[] } & (
  | { kind: "literal"; value: Value }
  | { kind: "name" | "call"; name: string }
  /** A dict's parts are its keys and values in turn. */
  | { kind: "list" | "tuple" | "set" | "dict" | "and" | "or" | "not" }
  /** The test, then the value if it is true, then the value if not. */
  | { kind: "choice" }
  /** The container, then the key; or the container, then the start, stop and step. */
  | { kind: "index" | "slice" }
  | { kind: "sign"; negative: boolean }
  | { kind: "arithmetic"; operator: Arithmetic }
  | { kind: "comparison"; operators: Comparison[] }
);

const LONGEST_SOURCE = 2000;
const DEEPEST = 100;
const LARGEST_FACTOR = 10_000n;
const CONSTANTS = new Map<string, Value>([
  ["True", true],
  ["False", false],
  ["None", null],
]);
const KEYWORDS = /^(and|or|not|if|else|in|is|for|lambda|await|yield|import|from)$/;
const ADVICE: [RegExp, string][] = [
  [/^\.$/, "There are no attributes or methods: write item['key'], or lower(text)."],
  [/^=$/, "Compare with ==."],
  [/^(&&?|\|\|?|!)$/, "Write and, or and not."],
  [/^(for|lambda|\*\*|:=|<<|>>|\^|~)$/, "Workflows have a small part of Python's expressions, and this is not in it."],
];

const literal = (value: Value): Expression => ({ kind: "literal", value, parts: [] });

/** Parses a condition or a map's `items`. Nothing in it is ever run as code. */
export function parseExpression(source: string): Expression {
  if (source.trim() === "") throw syntaxError("the expression is blank");
  if (source.length > LONGEST_SOURCE)
    throw syntaxError(`the expression is over ${formatCount(LONGEST_SOURCE)} characters`, "Split it in two.");
  return new Parser(tokenize(source)).whole();
}

class Parser {
  readonly #tokens: Token[];
  #at = 0;
  #depth = 0;

  constructor(tokens: Token[]) {
    this.#tokens = tokens;
  }

  whole(): Expression {
    return this.#oneOrTuple("");
  }

  get #next(): Token {
    return this.#tokens[Math.min(this.#at, this.#tokens.length - 1)] as Token;
  }

  /** Moves past the first of `choices` that comes next. A choice may be two words, and "" is the end. */
  #take<Choice extends string>(...choices: Choice[]): Choice | undefined {
    const found = choices.find((choice) =>
      choice.split(" ").every((word, ahead) => this.#tokens[this.#at + ahead]?.text === word),
    );
    if (found !== undefined) this.#at += found.split(" ").length;
    return found;
  }

  #expect(text: string): void {
    if (this.#take(text) === undefined) this.#fail();
  }

  #fail(): never {
    const { kind, text, column } = this.#next;
    if (kind === "end") throw syntaxError("the expression ends too early");
    throw syntaxError(
      `${text} at column ${column + 1} is not allowed there`,
      ADVICE.find(([is]) => is.test(text))?.[1],
    );
  }

  #expression(): Expression {
    if (++this.#depth > DEEPEST) throw syntaxError(`the expression nests over ${DEEPEST} levels`, "Simplify it.");
    let node = this.#or();
    if (this.#take("if")) {
      const test = this.#or();
      this.#expect("else");
      node = { kind: "choice", parts: [test, node, this.#expression()] };
    }
    this.#depth--;
    return node;
  }

  #or(): Expression {
    return this.#joined("or", () => this.#joined("and", () => this.#not()));
  }

  #joined(kind: "and" | "or", operand: () => Expression): Expression {
    const first = operand();
    const parts = [first];
    while (this.#take(kind)) parts.push(operand());
    return parts.length > 1 ? { kind, parts } : first;
  }

  #not(): Expression {
    return this.#take("not") ? { kind: "not", parts: [this.#not()] } : this.#comparison();
  }

  #comparison(): Expression {
    const sum = (): Expression =>
      this.#arithmetic(["+", "-"], () => this.#arithmetic(["*", "/", "//", "%"], () => this.#signed()));
    const first = sum();
    const [parts, operators]: [Expression[], Comparison[]] = [[first], []];
    for (;;) {
      const operator = this.#take("==", "!=", "<=", ">=", "<", ">", "in", "not in", "is not", "is");
      if (!operator) return operators.length > 0 ? { kind: "comparison", operators, parts } : first;
      operators.push(operator);
      parts.push(sum());
    }
  }

  #arithmetic(operators: Arithmetic[], operand: () => Expression): Expression {
    let node = operand();
    for (let operator = this.#take(...operators); operator; operator = this.#take(...operators)) {
      node = { kind: "arithmetic", operator, parts: [node, operand()] };
      const isLarge = (part: Expression): boolean =>
        part.kind === "literal" && typeof part.value === "bigint" && part.value > LARGEST_FACTOR;
      if (operator === "*" && node.parts.some(isLarge))
        throw syntaxError("a whole number over 10,000 cannot be a factor", "Write it as a float, such as 1e6.");
    }
    return node;
  }

  #signed(): Expression {
    const sign = this.#take("+", "-");
    if (sign) return { kind: "sign", negative: sign === "-", parts: [this.#signed()] };
    let node = this.#atom();
    while (this.#take("[")) node = this.#subscript(node);
    return node;
  }

  #subscript(container: Expression): Expression {
    const bound = (): Expression => (/^[:\]]$/.test(this.#next.text) ? literal(null) : this.#expression());
    if (this.#next.text === "]") this.#fail();
    const bounds = [bound()];
    while (bounds.length < 3 && this.#take(":")) bounds.push(bound());
    this.#expect("]");
    return { kind: bounds.length > 1 ? "slice" : "index", parts: [container, ...bounds] };
  }

  #atom(): Expression {
    if (this.#take("(")) return this.#take(")") ? { kind: "tuple", parts: [] } : this.#oneOrTuple(")");
    if (this.#take("[")) return { kind: "list", parts: this.#items("]") };
    if (this.#take("{")) return this.#braces();
    const { kind, text } = this.#next;
    if (kind === "literal") return this.#literal();
    if (kind !== "word" || KEYWORDS.test(text)) this.#fail();
    this.#at++;
    const constant = CONSTANTS.get(text);
    if (constant !== undefined) return literal(constant);
    if (text.startsWith("__")) throw syntaxError(`the name ${text} starts with two underscores`, "Rename it.");
    if (!this.#take("(")) return { kind: "name", name: text, parts: [] };
    if (FUNCTIONS.has(text)) return { kind: "call", name: text, parts: this.#items(")") };
    const meant = nearest(text, FUNCTIONS.keys());
    const hint = meant ? `Did you mean ${meant}?` : `The functions are: ${[...FUNCTIONS.keys()].join(", ")}.`;
    throw syntaxError(`there is no function ${text}`, hint);
  }

  #literal(): Expression {
    let { value } = this.#next;
    for (this.#at++; typeof value === "string" && typeof this.#next.value === "string"; this.#at++)
      value += this.#next.value;
    return literal(value);
  }

  #oneOrTuple(close: string): Expression {
    const first = this.#expression();
    if (this.#take(",")) return { kind: "tuple", parts: [first, ...this.#items(close)] };
    this.#expect(close);
    return first;
  }

  #braces(): Expression {
    let isDict: boolean | undefined;
    const parts = this.#items("}", () => {
      const key = this.#expression();
      isDict ??= this.#next.text === ":";
      if (isDict) this.#expect(":");
      return isDict ? [key, this.#expression()] : [key];
    });
    return { kind: isDict === false ? "set" : "dict", parts };
  }

  #items(close: string, item = (): Expression[] => [this.#expression()]): Expression[] {
    const items: Expression[] = [];
    while (this.#take(close) === undefined) {
      items.push(...item());
      if (!this.#take(",") && this.#next.text !== close) this.#fail();
    }
    return items;
  }
}
