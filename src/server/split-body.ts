import { randomUUID } from "node:crypto";
import { isObject, type JsonObject, tryParseJson } from "../base/index.js";

const TOOLS_KEY = /"tools"\s*:\s*(?=[[{])/;
const STAND_IN = randomUUID();
const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Array.from('"\\[]{}', (char) =>
  char.charCodeAt(0),
);

/**
 * A body's `tools` as unparsed text, and its other fields. Tools are most of a request and seldom change, so their
 * text is the key under which they are cached. `undefined` if the body cannot be split, and must be parsed whole.
 */
export function splitBody(text: string): { toolsText: string; fields: JsonObject } | undefined {
  const key = TOOLS_KEY.exec(text);
  if (!key) return undefined;
  const start = key.index + key[0].length;
  const end = endOfValue(text, start);
  const fields = tryParseJson(`${text.slice(0, start)}"${STAND_IN}"${text.slice(end)}`);
  // The key that was found may belong to an inner object, or be overridden by a second one.
  return isObject(fields) && fields.tools === STAND_IN ? { toolsText: text.slice(start, end), fields } : undefined;
}

/** Where the list or object at `start` closes. It checks nothing: what it delimits is parsed, or known from before. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(text, at);
    else if (code === OPEN_LIST || code === OPEN_OBJECT) depth++;
    else if ((code === CLOSE_LIST || code === CLOSE_OBJECT) && --depth === 0) return at + 1;
  }
  return text.length;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
