import { canonicalJson } from "../base/index.js";
import type { Found } from "./collector.js";
import { saysNoTool } from "./no-call.js";

/** Unmarked syntaxes that prose and data rarely fall into by chance. */
const DISTINCT = new Set(["json_object", "python_call", "python_list_call"]);

export function isMarked({ draft }: Found): boolean {
  return draft.syntax.closers !== undefined;
}

/**
 * Where the finds start that the reply as a whole shows to be text. Without a marker, a call rests on its shape alone,
 * and that counts for little in a reply which says that it calls nothing, or which makes its calls properly elsewhere.
 */
export function doubtfulStarts(found: readonly Found[], hasNativeCalls: boolean, text: string): Set<number> {
  const isWeak = (item: Found): boolean => !isMarked(item) && !(item.draft.asked && item.draft.tool);
  const weak = found.filter(isWeak);
  if (weak.length === 0) return new Set();
  const callsProperly = hasNativeCalls || weak.length < found.length;
  if (!callsProperly && !saysNoTool(text)) return new Set();
  const standsAnyway = ({ draft, call }: Found): boolean =>
    callsProperly && (draft.asked || (call.valid && DISTINCT.has(draft.syntax.id)));
  // A list with one good call in it is a list of calls.
  const kept = new Set(found.filter((item) => !isWeak(item) || standsAnyway(item)).map(({ draft }) => draft.start));
  return new Set(weak.map(({ draft }) => draft.start).filter((start) => !kept.has(start)));
}

/** A model may show a call in passing and also make it properly. That is one call, though two proper ones are two. */
export function withoutEchoes(native: readonly Found[], found: readonly Found[]): readonly Found[] {
  const isProper = (item: Found): boolean => native.length === 0 && (item.draft.asked || isMarked(item));
  if (found.every(isProper)) return native.length > 0 ? native : found;
  const identity = ({ call }: Found): string => canonicalJson([call.name, call.arguments]);
  const made = new Set([...native, ...found.filter(isProper)].map(identity));
  return [...native, ...found.filter((item) => isProper(item) || !made.has(identity(item)))];
}
