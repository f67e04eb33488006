import { isDict, itemsOf, Tuple, type Value } from "./value.js";

const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\", "'": "\\'" };
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these four as white space.
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;

/** Python's `str`: how a value is put into a prompt or a path. */
export function toText(value: Value): string {
  return typeof value === "string" ? value : repr(value);
}

export function repr(value: Value): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return floatText(value);
  if (typeof value === "string") return quote(value);
  if (isDict(value)) return `{${[...value].map(([key, item]) => `${repr(key)}: ${repr(item)}`).join(", ")}}`;
  const items = (itemsOf(value) ?? []).map(repr);
  if (Array.isArray(value)) return `[${items.join(", ")}]`;
  if (value instanceof Tuple) return `(${items.join(", ")}${items.length === 1 ? "," : ""})`;
  return items.length > 0 ? `{${items.join(", ")}}` : "set()";
}

export function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (Object.is(value, -0)) return "-0.0";
  const size = Math.abs(value);
  if (size >= 1e16 || (size < 1e-4 && size > 0)) return withTwoDigitExponent(value.toExponential());
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

export function withTwoDigitExponent(text: string): string {
  return text.replace(/e([+-])(\d)$/, "e$10$2");
}

/** Python's `strip`, whose idea of white space is not quite that of `trim`. */
export function strip(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (end > start && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** The length in code points. */
export function lengthOf(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0);
}

function quote(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/['\\]|(?! )[\p{C}\p{Z}]/gu, (char) => {
    if (char === "'" && mark === '"') return char;
    const hex = (char.codePointAt(0) ?? 0).toString(16);
    const [letter, width] = hex.length <= 2 ? ["x", 2] : hex.length <= 4 ? ["u", 4] : ["U", 8];
    return SHORT_ESCAPES[char] ?? `\\${letter}${hex.padStart(width, "0")}`;
  });
  return mark + escaped + mark;
}
