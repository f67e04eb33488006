import { RE2JS } from "re2js";
import { BoundedCache } from "../base/index.js";

export interface Pattern {
  test(text: string): boolean;
}

const MOST_CACHED = 1000;
const cache = new BoundedCache<Pattern | undefined>(MOST_CACHED);

/**
 * A schema's regular expression, matched in linear time, since both pattern and text come from outside.
 * `undefined` when no linear engine can run it, as with a backreference.
 */
export function compilePattern(source: string): Pattern | undefined {
  return cache.remember(source, () => compileLinear(source) ?? compileLeadingLookahead(source));
}

function compileLinear(source: string): Pattern | undefined {
  try {
    // Python's \A and \Z are the ends of the text.
    const anchored = source.replace(/\\./gs, (escaped) =>
      escaped === "\\A" ? "^" : /z/i.test(escaped) ? "$" : escaped,
    );
    // JavaScript also takes the long names of Unicode's categories.
    const translated = RE2JS.translateRegExp(anchored).replace(/(?<=\\[pP]\{)(Letter|Number)(?=\})/g, (name) =>
      name.charAt(0),
    );
    const compiled = RE2JS.compile(translated, RE2JS.LOOKBEHINDS);
    return { test: (text) => compiled.matcher(text).find() };
  } catch {
    return undefined;
  }
}

/** `^(?!a)b`, the usual use of lookahead (Zod's email, password rules), is two matches at the start. */
function compileLeadingLookahead(source: string): Pattern | undefined {
  if (!/^\^\(\?[=!]/.test(source)) return undefined;
  let depth = 0;
  let end = 0;
  for (const { 0: token, index } of source.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|[()|]/gs)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth === 0) end ||= index;
    else if (token === "|" && depth === 0) return undefined;
  }
  const ahead = end > 0 && compileLinear(`^(?:${source.slice(4, end)})`);
  const rest = ahead && compilePattern(`^${source.slice(end + 1)}`);
  if (!ahead || !rest) return undefined;
  const wanted = source[3] === "=";
  return { test: (text) => ahead.test(text) === wanted && rest.test(text) };
}
