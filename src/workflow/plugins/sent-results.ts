import type { Results } from "../results.js";
import { writeValue } from "../values/json-text.js";
import type { Value } from "../values/value.js";

/** Shorter text is sent each time. */
const LONG_TEXT = 256;
/** How many values Python keeps besides those of the latest call. Items that run at once each have their own. */
const SPARE_VALUES = 256;
/** How much text those may come to, as each item of a map may have read a large file. */
const SPARE_CHARACTERS = 32_000_000;

/** The results as assets/python/workspace_module.py takes them. Lists keep the order of keys, where objects may not. */
export type ResultsMessage = {
  /** A value is its JSON text, or the id under which Python keeps that text. */
  sections: [name: string, entries: [key: string, value: string | number][]][];
  keep: [id: number, text: string][];
  drop: number[];
};

/** Remembers the values that one Python process was sent, so that the items of a map do not each send its whole list. */
export class SentResults {
  /** Least recently used first. Values are never changed in place, so identity is enough. */
  readonly #kept = new Map<Value, { id: number; length: number }>();
  #lastId = 0;

  /** With `isWhole`, the message leans on no earlier one. */
  messageFor(results: Results, isWhole = false): ResultsMessage {
    const keep: ResultsMessage["keep"] = [];
    const used = new Set<number>();
    const refer = (value: Value): string | number => {
      const isLarge = typeof value === "string" ? value.length > LONG_TEXT : typeof value === "object" && value;
      if (!isLarge) return writeValue(value);
      const earlier = this.#kept.get(value);
      const id = earlier?.id ?? ++this.#lastId;
      const text = earlier && !isWhole ? "" : writeValue(value);
      if (text !== "") keep.push([id, text]);
      this.#kept.delete(value);
      this.#kept.set(value, earlier ?? { id, length: text.length });
      used.add(id);
      return id;
    };
    const sections: ResultsMessage["sections"] = [...results.sections].map(([name, section]) => [
      name,
      [...section].map(([key, value]) => [String(key), refer(value)]),
    ]);
    return { sections, keep, drop: this.#forgetSpare(used) };
  }

  #forgetSpare(used: Set<number>): number[] {
    const spare = [...this.#kept].filter(([, { id }]) => !used.has(id));
    let characters = spare.reduce((sum, [, { length }]) => sum + length, 0);
    const forgotten: number[] = [];
    for (const [value, { id, length }] of spare) {
      if (spare.length - forgotten.length <= SPARE_VALUES && characters <= SPARE_CHARACTERS) break;
      characters -= length;
      this.#kept.delete(value);
      forgotten.push(id);
    }
    return forgotten;
  }
}
