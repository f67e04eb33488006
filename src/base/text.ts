/** "2,417". `toLocaleString` would spend a tenth of a short command's time loading locale data. */
export function formatCount(count: number): string {
  return String(count).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** "1 tool", "2,417 tools". */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** "a, b and 3 more". */
export function listSome(items: readonly string[], most: number, separator = ", "): string {
  const shown = items.slice(0, most).join(separator);
  if (items.length <= most) return shown;
  // Items that need a stronger separator are clauses, and the last must not run on into the count.
  return `${shown}${separator === ", " ? " " : separator}and ${formatCount(items.length - most)} more`;
}

/** At most `length` characters, ending in an ellipsis when cut, and never in half a surrogate pair. */
export function truncate(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** Shows control and direction characters as escapes, so that outside text cannot command a terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t]|\r\n)[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, unicodeEscape);
}

/** Each UTF-16 unit as an escape, such as `\u001b`. */
export function unicodeEscape(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The longest go first, or a secret that holds another would be left half shown. */
export function maskSecrets(text: string, secrets: readonly string[], mark = "[masked]"): string {
  return secrets.toSorted((a, b) => b.length - a.length).reduce((left, secret) => left.replaceAll(secret, mark), text);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Characters over four, half to even, as the study estimates tokens. */
export function estimateTokens(characters: number): number {
  const exact = characters / 4;
  const rounded = exact % 1 === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact);
  return Math.max(1, rounded);
}
