import { escapeRegExp, isObject, mapValues, stringifyJson } from "../../base/index.js";
import { maskCredentials } from "../../traces/index.js";
import type { JournalRecord } from "./records.js";

const MARK = /\[value of \$(\w+)\]/g;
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
  readonly #names: Map<string, string>;
  readonly #pattern: RegExp | undefined;

  constructor(values: ReadonlyMap<string, string> = new Map()) {
    this.#values = values;
    this.#names = new Map([...values].map(([name, value]) => [value, name]));
    const longestFirst = [...this.#names.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = values.size > 0 ? new RegExp(longestFirst.map(escapeRegExp).join("|"), "g") : undefined;
  }

  /** The record as a line of JSON. It is all ASCII, so that no cut can fall inside a character. */
  toLine(record: JournalRecord): string {
    const pattern = this.#pattern;
    const hide = (text: string): string =>
      text.replace(pattern as RegExp, (value) => `[value of $${this.#names.get(value)}]`);
    const named = pattern ? changeText(record, hide) : record;
    const masked = maskCredentials(named);
    const isAltered = masked !== named && stringifyJson(masked) !== stringifyJson(named);
    const text = stringifyJson(isAltered ? { ...masked, masked: true } : named);
    return `${text.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`;
  }

  restore(record: JournalRecord): JournalRecord {
    let isLost = false;
    const restored = changeText(record, (text) =>
      text.replace(MARK, (mark, name: string) => {
        isLost ||= !this.#values.has(name);
        return this.#values.get(name) ?? mark;
      }),
    );
    return isLost ? { ...restored, masked: true } : restored;
  }
}

function changeText(record: JournalRecord, change: (text: string) => string): JournalRecord {
  const inside = (value: unknown): unknown => {
    if (typeof value === "string") return change(value);
    return Array.isArray(value) ? value.map(inside) : isObject(value) ? mapValues(value, inside) : value;
  };
  const fields = record as unknown as Record<string, unknown>;
  return mapValues(fields, (value, key) => (STRUCTURE.has(key) ? value : inside(value))) as unknown as JournalRecord;
}
