import { isObject, type Json } from "../../base/index.js";
import { termsOf, wordsOf } from "../../search/index.js";
import { foldName } from "../../tools/index.js";

const list = (text: string): string[] => text.split(" ");
const NUMBER_WORDS = new Map<string, number>([
  ...list(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
  ).map((word, n) => [word, n] as const),
  ...list("twenty thirty forty fifty sixty seventy eighty ninety hundred").map(
    (word, n) => [word, 20 + 10 * n] as const,
  ),
  ...list("first second third fourth fifth sixth seventh eighth ninth tenth").map((word, n) => [word, n + 1] as const),
  ...Object.entries({ half: 0.5, single: 1, once: 1, twice: 2, double: 2, couple: 2, pair: 2, dozen: 12 }),
]);
const MONTHS = list("jan feb mar apr may jun jul aug sep oct nov dec");
/** A number may be restated in other units: 5% as 0.05, 2 million, 3 hours as 180. */
const SCALES = [1, 0.01, 0.001, 60, 100, 1000, 3600, 1e6, 1e9];
/** Stems that share this many first letters count as one word: `stats` and `statistics`. */
const SHARED_LETTERS = 4;

export function termsIn(text: string): string[] {
  return wordsOf(text).flatMap(termsOf);
}

/** What the people and tools in a conversation have said, to look values up in. */
export class Said {
  readonly #letters: string;
  readonly #terms: Set<string>;
  readonly #numbers = new Set<string>();

  constructor(text: string) {
    const plain = text.normalize("NFKC").toLowerCase();
    this.#letters = foldName(plain);
    this.#terms = new Set(termsIn(text).map(shortened));
    for (const number of numbersIn(plain)) for (const scale of SCALES) this.#numbers.add(numberKey(number * scale));
    // Times and dates are restated too: 5 pm as 17, March as 3.
    for (const [, hour] of plain.matchAll(/(\d\d?)(?::\d\d)? ?p\.?m\b/g))
      this.#numbers.add(numberKey(Number(hour) + 12));
    for (const [at, month] of MONTHS.entries()) if (plain.includes(month)) this.#numbers.add(numberKey(at + 1));
  }

  hasTerm(term: string): boolean {
    return this.#terms.has(shortened(term));
  }

  /** How much of a number or text was said, from 0 to 1. */
  share(value: string | number | bigint): number {
    if (typeof value !== "string") return Number(this.#numbers.has(numberKey(Number(value))));
    const letters = foldName(value.normalize("NFKC"));
    if (letters.length >= SHARED_LETTERS && this.#letters.includes(letters)) return 1;
    const words = termsIn(value.replace(/[\d_.'-]+/g, " ")).map((term) => this.hasTerm(term));
    const numbers = (value.match(/\d+/g) ?? []).map((digits) => this.#numbers.has(numberKey(Number(digits))));
    const parts = [...words, ...numbers];
    if (parts.length === 0) return Number(letters !== "" && this.#letters.includes(letters));
    return parts.filter(Boolean).length / parts.length;
  }
}

/** The numbers and texts in a value. A boolean or null is never stated as such. */
export function scalarsIn(value: Json): (string | number | bigint)[] {
  if (Array.isArray(value)) return value.flatMap(scalarsIn);
  if (isObject(value)) return Object.values(value).flatMap(scalarsIn);
  return value === null || typeof value === "boolean" ? [] : [value];
}

function numbersIn(text: string): number[] {
  // A comma may group digits, part a list or mark decimals, so every reading is kept.
  const readings = [text, text.replace(/(?<=\d)[,_](?=\d{3})/g, ""), text.replace(/(?<=\d),(?=\d)/g, ".")];
  const numerals = readings.flatMap((reading) => reading.match(/\d*\.?\d+(?:e-?\d+)?/g) ?? []);
  const words = text.split(/\P{L}+/u).flatMap((word) => NUMBER_WORDS.get(word) ?? []);
  return [...new Set([...numerals, ...(text.match(/\d+/g) ?? [])])].map(Number).concat(words);
}

function numberKey(number: number): string {
  return Math.abs(number).toPrecision(12);
}

function shortened(term: string): string {
  return term.slice(0, SHARED_LETTERS);
}
