import { escapeRegExp, isObject, mapValues, stringifyJson, unicodeEscape } from "../../base/index.js";
import { maskCredentials } from "../../traces/index.js";
import { writeValue } from "../values/json-text.js";
import type { JournalRecord } from "./records.js";

const OPENING = "[value of $";
/** A second `$` says that the text had these words of its own, and that they stand for nothing. */
const MARK = /\[value of \$(?:\$|([^\s\]]+)( in JSON)?\])/g;
/** These hold no text from outside, and a reader must find them as they are. */
const STRUCTURE = new Set([
  "type",
  "id",
  "step",
  "at",
  "format",
  "status",
  "run_id",
  "workflow",
  "inputs_hash",
  "fingerprint",
]);

/** Keeps keys out of a journal. A variable's value is stored as its name, so that a resumed run can put it back. */
export class Secrets {
  readonly #values: ReadonlyMap<string, string>;
  readonly #marks = new Map([[OPENING, `${OPENING}$`]]);
  readonly #pattern: RegExp;

  constructor(values: ReadonlyMap<string, string> = new Map()) {
    this.#values = values;
    for (const [name, value] of values) {
      this.#marks.set(inJson(value), `${OPENING}${name} in JSON]`);
      this.#marks.set(value, `${OPENING}${name}]`);
    }
    const longestFirst = [...this.#marks.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp(longestFirst.map(escapeRegExp).join("|"), "g");
  }

  /** The record as a line of JSON. It is all ASCII, so that no cut can fall inside a character. */
  toLine(record: JournalRecord): string {
    const named = changeText(record, (text) => text.replace(this.#pattern, (found) => this.#marks.get(found) ?? ""));
    const masked = maskCredentials(named);
    const isAltered = masked !== named && stringifyJson(masked) !== stringifyJson(named);
    const text = stringifyJson(isAltered ? { ...masked, masked: true } : named);
    return `${text.replace(/[^ -~]/g, unicodeEscape)}\n`;
  }

  restore(record: JournalRecord): JournalRecord {
    let isLost = false;
    const restored = changeText(record, (text) =>
      text.replace(MARK, (mark, name?: string, isInJson?: string) => {
        if (name === undefined) return OPENING;
        const value = this.#values.get(name);
        isLost ||= value === undefined;
        return value === undefined ? mark : isInJson ? inJson(value) : value;
      }),
    );
    return isLost ? { ...restored, masked: true } : restored;
  }
}

/** Inputs and sources are stored as JSON text, in which a quote, a backslash or an accent is escaped. */
function inJson(value: string): string {
  return writeValue(value).slice(1, -1);
}

function changeText(record: JournalRecord, change: (text: string) => string): JournalRecord {
  const inside = (value: unknown): unknown => {
    if (typeof value === "string") return change(value);
    if (Array.isArray(value)) return value.map(inside);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), inside(item)]));
  };
  const fields = record as unknown as Record<string, unknown>;
  return mapValues(fields, (value, key) => (STRUCTURE.has(key) ? value : inside(value))) as unknown as JournalRecord;
}
