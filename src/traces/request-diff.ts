import { getKey, isObject, type Json, jsonEqual, plural, stringifyJson, truncate } from "../base/index.js";
import { childPath } from "../tools/index.js";

export interface Difference {
  path: string;
  recorded: Json | undefined;
  asked: Json | undefined;
}

const MOST_SHOWN = 6;
const LONGEST_VALUE = 160;
const LEAD_IN = 40;

export function differences(recorded: Json | undefined, asked: Json | undefined, path = ""): Difference[] {
  if (Array.isArray(recorded) && Array.isArray(asked)) {
    const longer = recorded.length > asked.length ? recorded : asked;
    return longer.flatMap((_, index) => differences(recorded[index], asked[index], childPath(path, index)));
  }
  if (isObject(recorded) && isObject(asked)) {
    const keys = Object.keys({ ...recorded, ...asked });
    return keys.flatMap((key) => differences(getKey(recorded, key), getKey(asked, key), childPath(path, key)));
  }
  return jsonEqual(recorded, asked) ? [] : [{ path, recorded, asked }];
}

/** Each place that differs, with the recorded value after `-` and the new one after `+`. */
export function formatDifferences(found: readonly Difference[]): string {
  const lines = found.slice(0, MOST_SHOWN).flatMap(({ path, recorded, asked }) => {
    const [before = "", after = ""] = [recorded, asked].map((side) =>
      side === undefined ? "(absent)" : stringifyJson(side),
    );
    // A prompt is long, so it is shown from just before the change.
    let shared = 0;
    while (shared < before.length && before[shared] === after[shared]) shared++;
    const start = shared > 2 * LEAD_IN ? shared - LEAD_IN : 0;
    const excerpt = (text: string): string => `${start > 0 ? "…" : ""}${truncate(text.slice(start), LONGEST_VALUE)}`;
    return [`  ${path}`, `  - ${excerpt(before)}`, `  + ${excerpt(after)}`];
  });
  if (found.length > MOST_SHOWN) lines.push(`  … and ${plural(found.length - MOST_SHOWN, "more difference")}`);
  return lines.join("\n");
}
