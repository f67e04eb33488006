import { HaftError } from "../../base/index.js";
import type { Value } from "../values/value.js";

export interface Token {
  kind: "literal" | "word" | "symbol" | "end";
  text: string;
  value: Value;
  /** From 0. */
  column: number;
}

const BLANK = /(?:\s|\\\n|#.*)*/y;
const STRING = /([A-Za-z]{0,2})('''|"""|'|")((?:\\[\s\S]|(?!\2)[^\\])*)\2/y;
const DIGITS = String.raw`\d(?:_?\d)*`;
const NUMBER = new RegExp(
  String.raw`0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?`,
  "iy",
);
const WORD = /[\p{ID_Start}_]\p{ID_Continue}*/uy;
const SYMBOL = /\*\*|\/\/|<<|>>|&&|\|\||[=!<>:]=|[^'"]/uy;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3}|[\s\S])/g;
const ESCAPED: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\n": "" };

export function syntaxError(problem: string, hint = "Correct the expression."): HaftError {
  return new HaftError("invalid_workflow", problem, { hint });
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let column = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = column;
    const match = pattern.exec(source);
    if (match) column = pattern.lastIndex;
    return match;
  };
  const next = (): Omit<Token, "column"> => {
    const string = take(STRING);
    if (string) return { kind: "literal", text: string[0], value: readString(string[1] ?? "", string[3] ?? "") };
    const number = take(NUMBER)?.[0];
    if (number) return { kind: "literal", text: number, value: readNumber(number.replaceAll("_", "")) };
    const word = take(WORD)?.[0];
    const text = word ?? take(SYMBOL)?.[0];
    if (text === undefined) throw syntaxError(`the quote at column ${column + 1} is never closed`);
    return { kind: word ? "word" : "symbol", text, value: null };
  };
  for (take(BLANK); column < source.length; take(BLANK)) tokens.push({ column, ...next() });
  return [...tokens, { kind: "end", text: "", value: null, column }];
}

function readNumber(text: string): Value {
  if (/^0+[1-9]\d*$/.test(text)) throw syntaxError(`the number ${text} starts with a zero`);
  return /^(\d+|0[xob].*)$/i.test(text) ? BigInt(text) : Number(text);
}

function readString(prefix: string, body: string): string {
  if (/^r$/i.test(prefix)) return body;
  if (!/^u?$/i.test(prefix)) throw syntaxError(`a string cannot have the prefix ${prefix}`, "Join text with +.");
  return body.replace(ESCAPE, (written, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCodePoint(Number.parseInt(code, 8));
    if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
    return ESCAPED[code] ?? ("\\'\"".includes(code) ? code : written);
  });
}
