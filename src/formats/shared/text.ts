import { type Json, type JsonObject, printable, stringifyJson, unicodeEscape } from "../../base/index.js";

/** A part of some text that may be left out. */
export type Part = string | false | undefined;

const PLAIN = /^[\n -~]*$/;

/** The parts that are present, with `separator` between them. */
export function join(separator: string, ...parts: (Part | readonly Part[])[]): string {
  // Every format spends much of its time here, and `flat` is slow.
  let joined = "";
  for (const part of parts) {
    const text = typeof part === "object" ? part.filter(Boolean).join(separator) : part;
    if (text) joined = joined === "" ? text : joined + separator + text;
  }
  return joined;
}

export function lines(...parts: (Part | readonly Part[])[]): string {
  return join("\n", ...parts);
}

export function paragraphs(...parts: (Part | readonly Part[])[]): string {
  return join("\n\n", ...parts);
}

/** `text` between two marks, or nothing if there is no text. */
export function wrap(before: string, text: Part, after = ""): string {
  return text ? before + text + after : "";
}

export function indent(text: string, prefix = "  "): string {
  return text.replace(/^(?=[^\n])/gm, prefix);
}

/** `open`, the members indented, and `close`; on one line when there are no members. */
export function block(open: string, members: readonly Part[], close = "}"): string {
  const body = lines(members);
  return body ? `${open}\n${indent(body)}\n${close}` : open + close;
}

/** A renderer that writes each tool on its own. */
export function each<T>(renderOne: (tool: T) => string, separator = "\n\n"): (tools: readonly T[]) => string {
  return (tools) => tools.map((tool) => renderOne(tool)).join(separator);
}

/** Text with one kind of line break, and with escapes for the characters that no notation can hold. */
export function visible(text: string): string {
  if (PLAIN.test(text)) return text;
  return escapeInvisible(text.replace(/\r\n?|[\u0085\u2028\u2029]/g, "\n"));
}

/** Escapes control characters, other than tabs and line feeds, and whatever else is no text. */
export function escapeInvisible(text: string): string {
  if (PLAIN.test(text)) return text;
  return printable(text).replace(/[\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/gu, unicodeEscape);
}

export function oneLine(text = ""): string {
  return textLines(text).join(" ").replaceAll("\t", " ");
}

/** The lines of `text` that are not blank, trimmed. */
export function textLines(text = ""): string[] {
  if (/^[!-~]([ -~]*[!-~])?$/.test(text)) return [text];
  return visible(text)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Each line of the texts behind a comment marker. */
export function comment(marker: string, ...texts: (Part | readonly Part[])[]): string {
  return lines(textLines(lines(...texts)).map((line) => `${marker} ${line}`));
}

/** A documentation comment in the style of C. Some languages nest comments, so an opener is escaped too. */
export function docComment(...texts: (Part | readonly Part[])[]): string {
  const body = textLines(lines(...texts)).map((line) => line.replace(/\*(?=\/)|\/(?=\*)/g, "$&\\"));
  return body.length > 1 ? lines("/**", comment(" *", body), " */") : wrap("/** ", body[0], " */");
}

export function firstSentence(text: string): string {
  const line = oneLine(text.trim().split(/\n\s*\n/)[0]);
  const end = /(?<!\b(?:e\.g|i\.e|etc|vs))[.!?](?=\s|$)|。/.exec(line);
  return end ? line.slice(0, end.index) : line;
}

/** `text` on one line, ending as a sentence does. */
export function sentence(text = ""): string {
  const line = oneLine(text);
  return line === "" || /[.!?。]$/.test(line) ? line : `${line}.`;
}

/** A value as JSON on one line. Most notations read its strings as their own. */
export function literal(value: Json): string {
  return escapeInvisible(stringifyJson(value));
}

/** A value without quotes, where that cannot be misread. */
export function word(value: Json): string {
  const isPlain = typeof value === "string" && /^[\p{L}_][\p{L}\p{N}_.-]*$/u.test(value);
  return isPlain && !/^(true|false|null)$/.test(value) ? value : literal(value);
}

/** A field's name, quoted if it could be read as a path or as punctuation. */
export function key(name: string): string {
  return /^[\p{L}\p{M}\p{N}_$@-]+$/u.test(name) ? name : literal(name);
}

/** An object without the members that are undefined. */
export function compact(members: Record<string, Json | undefined>): JsonObject {
  return Object.fromEntries(Object.entries(members).filter((entry): entry is [string, Json] => entry[1] !== undefined));
}
