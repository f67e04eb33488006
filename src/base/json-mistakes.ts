/** What the text at a fault starts with, and what to do about it. */
const MISTAKES: [RegExp, string][] = [
  [/^[“”„‘’]/, "Replace the curly quotes, which a word processor puts in, with straight double quotes."],
  [/^'/, "Use double quotes: JSON has no single ones."],
  [/^#/, "Start a comment with //."],
  [/^(True|False|None)\b/, "Write true, false and null, as JSON spells them."],
  [/^(NaN|-?Infinity|undefined)\b/, "JSON has no such value: write null or a number."],
  [/^(<{7}|={7}|>{7})/, "Resolve the merge conflict."],
  [/^```/, "Remove the Markdown fence."],
  [/^[\p{Z}\p{C}]/u, "Remove the invisible character there, such as a no-break space."],
  [/^[\p{L}_$][\p{L}\p{N}_$]*\s*:/u, "Put the name in double quotes."],
];

/** The next step after a fault in JSON. `code` is the parser's name for the fault, and `rest` the text from there on. */
export function hintForJson(code: string, rest: string): string {
  if (code === "InvalidEscapeCharacter" || code === "InvalidUnicode")
    return String.raw`Double each backslash, as in "C:\\data", or use forward slashes.`;
  if (code === "EndOfFileExpected" && /^,?\s*[[{]/.test(rest))
    return "A second value starts there: put them all in one list.";
  return MISTAKES.find(([start]) => start.test(rest))?.[1] ?? "Correct the text at that place.";
}
