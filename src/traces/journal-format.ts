import { tryParseJson } from "../base/index.js";

/** Of the journal that a workflow's run keeps. */
export const JOURNAL_FORMAT_VERSION = 1;

/** The journal of a run that was killed may end in half a line. Any other text is left as it is. */
export function withoutTornLine(text: string): string {
  if (!text.startsWith('{"type":"start","format":"haft_journal"')) return text;
  const lastLine = text.lastIndexOf("\n") + 1;
  return lastLine > 0 && tryParseJson(text.slice(lastLine)) === undefined ? text.slice(0, lastLine) : text;
}
