import { jsonEqual, tryParseJson } from "../base/index.js";
import type { Found } from "./collector.js";
import { isMarked } from "./doubts.js";
import type { NativeCall } from "./native-calls.js";

const STATES_RESULT = /"(result|output|response)"\s*:/;
const MEANS_TO_REPEAT = /\b(again|once more|retry|re-?run|let me(?! know)|let's|I(['’]ll| will| need to))\b/i;

interface Reply {
  whole(): string;
  /** The same without its calls. */
  prose: string;
  /** Calls were to come through the endpoint, so none in the text is as it was asked for. */
  isNative: boolean;
}

/**
 * Whether a reply only tells of what was done, as in `Tool used: add(a=2, b=3)`. A call that has a marker, or is in
 * the syntax that was asked for, is always meant.
 */
export function isReport(found: readonly Found[], succeeded: readonly NativeCall[], reply: Reply): boolean {
  const { whole, prose, isNative } = reply;
  if (succeeded.length === 0 || found.some((item) => isMarked(item) || (item.draft.asked && !isNative))) return false;
  if (MEANS_TO_REPEAT.test(prose)) return false;
  const saysMore = prose.trim() !== "" || STATES_RESULT.test(whole());
  const wasMade = ({ call }: Found): boolean =>
    succeeded.some(
      ({ name, arguments_json }) =>
        name === call.name && jsonEqual(tryParseJson(arguments_json || "{}") ?? null, call.arguments),
    );
  // Data such as {"name": "Ada", "parameters": {}} has the shape of a call to an unknown tool.
  return found.every((item) => (item.draft.tool ? saysMore && wasMade(item) : isNative && item.draft.name !== ""));
}
