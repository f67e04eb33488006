import { type Cursor, Markers, type Task } from "./cursor.js";
import type { Reading } from "./reading.js";
import { CUT_OFF } from "./syntax.js";

/** Reports a departure from JSON. The notation decides whether that is a repair. */
export type Deviate = (kind: string) => void;

const ESCAPES: Record<string, string> = { '"': '"', "\\": "\\", "/": "/", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const PYTHON_ESCAPES: Record<string, string> = { "\n": "", a: "\x07", v: "\v" };
const HEX_DIGITS: Record<string, number> = { u: 4, x: 2, U: 8 };
const HEX = /[0-9a-fA-F]*/y;
const PLAIN = /[^"'“”\\\p{Cc}]*/uy;
/** A drive's path, or `\b` and `\f`, which nobody means as control characters. */
const UNESCAPED_TEXT = /\b[A-Za-z]:\\[^\\n]|\b[A-Za-z]:\\n\w+\\|(?<!\\)\\[bf]/;

/** Which backslashes escape: JSON's, Python's too, or none. */
export type Escapes = "json" | "python" | "raw";

export function isQuote(char: string): boolean {
  return char === '"' || char === "'" || char === "“";
}

/**
 * A quoted string in JSON's or Python's spelling. Only the closing quote ends it, so nothing inside is ever repaired.
 * `onPiece` is given the text as it arrives.
 */
export function* readString(
  reading: Reading,
  deviate: Deviate,
  notation: Escapes,
  onPiece?: (text: string) => void,
): Task<string> {
  const { input } = reading;
  const whole = notation === "raw" || onPiece ? undefined : takeValidJsonString(reading, notation);
  if (whole !== undefined) return whole;

  const quote = input.peek();
  const closer = quote !== "“" && (yield* input.sees(quote.repeat(3))) ? quote.repeat(3) : quote;
  input.at += closer.length;
  if (closer !== '"') deviate(quote === "“" ? "curly_quotes" : closer === "'" ? "single_quotes" : "triple_quotes");
  const escapes = notation === "json" && quote === "'" ? "python" : notation;
  const start = input.position;
  let value = "";
  let hasInvalidEscape = false;
  const add = (piece: string): void => {
    value += piece;
    onPiece?.(piece);
    if (reading.echoing && piece !== "") reading.echo(JSON.stringify(piece).slice(1, -1));
  };
  reading.echo('"');
  for (;;) {
    const from = input.at;
    const waits = input.skipping(PLAIN);
    add(input.text.slice(from, input.at));
    if (waits) {
      yield;
      continue;
    }
    const char = input.peek();
    if (char === "") throw CUT_OFF;
    const closes =
      quote === "“" ? /[“”]/.test(char) : char === quote && (closer === quote || (yield* input.sees(closer)));
    if (closes) break;
    input.at++;
    if (char !== "\\") {
      if (char < " " && closer.length === 1) deviate("raw_control_character");
      add(char);
    } else {
      const escaped = yield* readEscape(reading, deviate, escapes);
      hasInvalidEscape ||= escaped === undefined;
      add(escaped ?? "\\");
    }
  }
  // One backslash that escapes nothing shows that the writer escaped nothing: C:\new\dir holds no line break.
  const written = hasInvalidEscape ? input.since(start) : "";
  input.at += closer.length;
  reading.echo('"');
  return UNESCAPED_TEXT.test(written) ? written.replaceAll(`\\${quote}`, quote) : value;
}

/** The common case in one native call: the string has arrived whole, and is valid JSON. */
function takeValidJsonString(reading: Reading, escapes: Escapes): string | undefined {
  const { input } = reading;
  const { text, at } = input;
  // An empty string may be the start of a triple quote.
  if (text[at] !== '"' || text[at + 1] === '"') return undefined;
  for (let end = text.indexOf('"', at + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 1) continue;
    const literal = text.slice(at, end + 1);
    const value = escapes === "python" && literal.includes("\\/") ? undefined : decodeJsonString(literal);
    if (value === undefined) return undefined;
    input.at = end + 1;
    if (reading.echoing) reading.echo(JSON.stringify(value));
    return value;
  }
  return undefined;
}

function decodeJsonString(literal: string): string | undefined {
  if (!/[\\\p{Cc}]/u.test(literal)) return literal.slice(1, -1);
  try {
    return JSON.parse(literal);
  } catch {
    return undefined;
  }
}

/** What follows a backslash, or `undefined` if the backslash escapes nothing. */
function* readEscape(reading: Reading, deviate: Deviate, escapes: Escapes): Task<string | undefined> {
  const { input } = reading;
  while (input.starved()) yield;
  const start = input.position;
  const char = input.peek();
  if (char === "") throw CUT_OFF;
  input.at++;
  if (escapes === "raw") return `\\${char}`;
  const standard = escapes === "python" && char === "/" ? undefined : ESCAPES[char];
  if (standard !== undefined) return standard;
  const isOwn = char === "u" || char === "'" || escapes === "python";
  const escaped = isOwn ? yield* readCodeEscape(input, char) : undefined;
  if (escaped === undefined) input.rewind(start);
  if (escaped === undefined || char !== "u") deviate(escaped === undefined ? "invalid_escape" : "python_escape");
  return escaped;
}

function* readCodeEscape(input: Cursor, char: string): Task<string | undefined> {
  if (char === "'") return char;
  if (/[0-7]/.test(char)) return String.fromCharCode(Number.parseInt(char + (yield* input.take(/[0-7]*/y, 2)), 8));
  const digits = HEX_DIGITS[char];
  const hex = yield* input.take(HEX, digits ?? 0);
  // `\alpha` and `\vec` are not a bell and a tab.
  if (digits === undefined) return char !== "\n" && /[a-z]/i.test(input.peek()) ? undefined : PYTHON_ESCAPES[char];
  const code = hex.length === digits ? Number.parseInt(hex, 16) : Number.NaN;
  return code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}

const GEMMA_DELIMITERS = ['<|"|>', "<escape>"].map((delimiter) => new Markers(delimiter));

/** Gemma's strings: raw text between two special tokens. */
export function* readDelimitedString(reading: Reading): Task<string | undefined> {
  for (const delimiter of GEMMA_DELIMITERS) {
    if (!(yield* reading.input.accept(delimiter.list[0] ?? ""))) continue;
    let value = "";
    reading.echo('"');
    const closed = yield* reading.input.through(delimiter, (piece) => {
      value += piece;
      if (reading.echoing) reading.echo(JSON.stringify(piece).slice(1, -1));
    });
    if (!closed) throw CUT_OFF;
    reading.echo('"');
    return value;
  }
  return undefined;
}
