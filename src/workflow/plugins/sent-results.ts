import type { Results } from "../results.js";
import { writeValue } from "../values/json-text.js";
import type { Value } from "../values/value.js";

/** Shorter text is sent each time. */
const LONG_TEXT = 256;
/** How many values Python keeps besides those of the latest call. Items that run at once each have their own. */
const SPARE_VALUES = 256;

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
  readonly #ids = new Map<Value, number>();
  #lastId = 0;

  /** With `isWhole`, the message leans on no earlier one. */
  messageFor(results: Results, isWhole = false): ResultsMessage {
    const keep: ResultsMessage["keep"] = [];
    const used = new Set<number>();
    const refer = (value: Value): string | number => {
      const isLarge = typeof value === "string" ? value.length > LONG_TEXT : typeof value === "object" && value;
      if (!isLarge) return writeValue(value);
      const earlier = this.#ids.get(value);
      const id = earlier ?? ++this.#lastId;
      if (earlier === undefined || isWhole) keep.push([id, writeValue(value)]);
      this.#ids.delete(value);
      this.#ids.set(value, id);
      used.add(id);
      return id;
    };
    const sections: ResultsMessage["sections"] = [...results.sections].map(([name, section]) => [
      name,
      [...section].map(([key, value]) => [String(key), refer(value)]),
    ]);
    return { sections, keep, drop: this.#forgetAllBut(used.size + SPARE_VALUES) };
  }

  #forgetAllBut(count: number): number[] {
    const forgotten: number[] = [];
    for (const [value, id] of this.#ids) {
      if (this.#ids.size <= count) break;
      this.#ids.delete(value);
      forgotten.push(id);
    }
    return forgotten;
  }
}
