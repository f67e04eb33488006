import { printParseErrorCode, stripComments, visit } from "jsonc-parser";
import { HaftError } from "./errors.js";
import { type Json, type JsonObject, numberFromText, setKey } from "./json.js";
import { hintForJson } from "./json-mistakes.js";
import { enforceLimit, limit } from "./limits.js";

const MAY_HOLD_BIG_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
/** A shorter text cannot fill the heap, so its nesting is checked on the value, which is faster. */
const SAFE_TO_BUILD = 600_000;
const LINE_BREAK = /\r\n?|\n/;

/** Standard JSON with every digit kept, or `undefined` when the text is not JSON or nests past the limit. */
export function tryParseJson(text: string): Json | undefined {
  if (text.length > SAFE_TO_BUILD && nestsDeeperThan(limit("nesting"), text)) return undefined;
  try {
    const value: Json = JSON.parse(text);
    return holdsHugeNumber(value, 1) && MAY_HOLD_BIG_INTEGER.test(text) ? parseRelaxed(text, "JSON", 1) : value;
  } catch {
    return undefined;
  }
}

/** Asked of the text, since `JSON.parse` would first build every level: 16 MB of brackets can fill the heap. */
function nestsDeeperThan(most: number, text: string): boolean {
  if (text.length <= most) return false;
  for (let at = 0, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      if (++depth > most) return true;
    } else if ((code === CLOSE_LIST || code === CLOSE_OBJECT) && --depth <= 0) break;
  }
  return false;
}

/** It also enforces the limit on nesting. Walking the value is much faster than searching the text. */
function holdsHugeNumber(value: Json, depth: number): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return false;
  enforceLimit("nesting", depth, "JSON");
  let holds = false;
  if (Array.isArray(value)) for (const item of value) holds = holdsHugeNumber(item, depth + 1) || holds;
  else for (const key in value) holds = holdsHugeNumber(value[key] as Json, depth + 1) || holds;
  return holds;
}

/** JSON as people save it: comments and trailing commas pass. An error names `source`, the line and the column. */
export function parseJson(text: string, source = "the JSON text", firstLine = 1): Json {
  return tryParseJson(text) ?? parseRelaxed(text, source, firstLine);
}

export interface JsonRecord {
  value: Json;
  /** The line on which the value starts, from 1. */
  line: number;
}

/** JSON Lines. Blank lines, comments and a comma after a record are skipped. */
export function parseJsonLines(text: string, source = "the JSON Lines text"): JsonRecord[] {
  const read = (lines: string): JsonRecord[] =>
    lines.split(LINE_BREAK).flatMap((raw, index) => {
      const record = raw.trimEnd();
      if (record === "") return [];
      const line = index + 1;
      return [{ value: parseJson(record.endsWith(",") ? record.slice(0, -1) : raw, source, line), line }];
    });
  try {
    return read(text);
  } catch {
    // Looking for comments is slow, and few files have any.
    return read(withoutComments(text));
  }
}

/** One record for a JSON document, or one a line for JSON Lines: the content tells which. */
export function parseJsonRecords(text: string, source = "the JSON text"): JsonRecord[] {
  try {
    return [{ value: parseJson(text, source), line: 1 }];
  } catch (error) {
    if (startsWithRecord(text) || startsWithRecord(withoutComments(text))) return parseJsonLines(text, source);
    throw error;
  }
}

function startsWithRecord(text: string): boolean {
  const start = text.search(/[[{]/);
  if (start < 0 || !/(^|[\r\n])[ \t]*$/.test(text.slice(Math.max(0, start - 200), start))) return false;
  const [line = ""] = text.slice(start).split(LINE_BREAK, 1);
  return /[\]}],?$/.test(line.trimEnd());
}

/** Blanks comments, and the byte order marks of files that were joined. Lines and columns stay as they were. */
function withoutComments(text: string): string {
  const lines = text.split(LINE_BREAK).map((line) => (/^\s*#/.test(line) ? "" : line.replace(/^\uFEFF/, "")));
  const plain = lines.join("\n");
  if (!/(?:^|[\s\]},])\/[/*]/.test(plain)) return plain;
  // A comment that is never closed would take the remaining records with it, and this last line too.
  const stripped = stripComments(`${plain}\n0`, " ");
  return stripped.endsWith("\n0") ? stripped.slice(0, -2) : plain;
}

function parseRelaxed(text: string, source: string, firstLine: number): Json {
  const root: Json[] = [];
  const open: (Json[] | JsonObject)[] = [root];
  let key = "";
  const add = (value: Json): void => {
    const parent = open.at(-1) ?? root;
    if (Array.isArray(parent)) parent.push(value);
    else setKey(parent, key, value);
  };
  const begin = (container: Json[] | JsonObject): undefined => {
    enforceLimit("nesting", open.length, source);
    add(container);
    open.push(container);
  };
  visit(
    text,
    {
      onObjectBegin: () => begin({}),
      onArrayBegin: () => begin([]),
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty: (name) => {
        key = name;
      },
      onLiteralValue: (value, offset, length) =>
        add(typeof value === "number" ? numberFromText(text.slice(offset, offset + length)) : value),
      onError: (code, offset, _length, line, column) => {
        const cutShort = text.slice(offset).trim() === "";
        const problem = cutShort ? "the text ends too early" : spaced(printParseErrorCode(code));
        const place = { line: line + firstLine, column: column + 1 };
        const message = `${source} is not valid JSON at line ${place.line}, column ${place.column}: ${problem}`;
        const hint = hintForJson(printParseErrorCode(code), text.slice(offset, offset + 100));
        throw new HaftError("invalid_input", message, { hint, details: place });
      },
    },
    { allowTrailingComma: true },
  );
  return root[0] ?? null;
}

function spaced(pascalCase: string): string {
  return pascalCase.replace(/\B[A-Z]/g, " $&").toLowerCase();
}
