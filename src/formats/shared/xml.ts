import { lines, type Part, visible } from "./text.js";

/** Attributes that are undefined or empty are left out. */
export type Attributes = Record<string, string | number | bigint | boolean | undefined>;

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\n": "&#10;",
  "\t": "&#9;",
};

/** Printable ASCII, but for the quote, the ampersand and the angle brackets. */
const NEEDS_NO_ESCAPE = /^[ !#-%'-;=?-~]*$/;

export function escapeXml(text: string, special = /[&<>]/g): string {
  return NEEDS_NO_ESCAPE.test(text) ? text : visible(text).replace(special, (char) => ENTITIES[char] ?? char);
}

export function openTag(tag: string, attributes: Attributes): string {
  let text = `<${tag}`;
  for (const name in attributes) {
    const value = attributes[name];
    if (value !== undefined && value !== "") text += ` ${name}="${escapeXml(String(value), /[&<>"\n\t]/g)}"`;
  }
  return text;
}

export function element(tag: string, attributes: Attributes, children: readonly Part[] = []): string {
  // Only lines that start with a tag are indented, so that text keeps its own layout.
  const body = lines(children).replace(/^(?= *<)/gm, "  ");
  return body ? `${openTag(tag, attributes)}>\n${body}\n</${tag}>` : `${openTag(tag, attributes)}/>`;
}

/** An element that holds only text, or nothing if there is no text. */
export function textElement(tag: string, text: string | undefined, attributes: Attributes = {}): string {
  return text?.trim() ? `${openTag(tag, attributes)}>${escapeXml(text.trim())}</${tag}>` : "";
}
