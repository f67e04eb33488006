import {
  getKey,
  HaftError,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  nearest,
  stringifyJson,
} from "../../base/index.js";

/** A file that is being read, and what was found in it that is odd but not wrong. */
export interface Reading {
  source: string;
  strayKeys: StrayKey[];
}

export interface StrayKey {
  message: string;
  /** It is close to a key that the object lacks. */
  isMisspelt: boolean;
}

/** Keys that people add for other people. */
const REMARK = /^([_$#/]|(description|comments?|notes?|title|name)$)/;

/** One object of a document. Each getter checks its field, and an error gives the field's path. Null is absence. */
export class Fields {
  readonly raw: JsonObject;
  readonly #asked = new Set<string>();

  constructor(
    value: Json | undefined,
    readonly path: string,
    readonly reading: Reading,
  ) {
    if (!isObject(value)) throw this.error("", "must be an object");
    this.raw = value;
  }

  pathOf(key: string): string {
    return [this.path, key].filter(Boolean).join(".");
  }

  error(key: string, problem: string, hint = "Correct it there."): HaftError {
    const path = this.pathOf(key);
    const message = `${this.reading.source}: ${path || "the document"} ${problem}`;
    return new HaftError("invalid_workflow", message, { hint, details: { file: this.reading.source, path } });
  }

  /** The first of a field's spellings that is present, else the first. */
  spelling(...keys: [string, ...string[]]): string {
    return keys.filter((key) => this.any(key) !== undefined)[0] ?? keys[0];
  }

  any(key: string): Json | undefined {
    this.#asked.add(key);
    return getKey(this.raw, key) ?? undefined;
  }

  missing(key: string): never {
    const written = nearest(key, this.#unasked());
    throw this.error(key, "is missing", written ? `Is "${written}" meant to be "${key}"?` : "Add it.");
  }

  text(key: string): string | undefined {
    const value = this.any(key);
    if (typeof value === "object" || typeof value === "boolean") throw this.error(key, "must be text");
    return value === undefined ? undefined : String(value);
  }

  /** Text that must be there. It may be empty. */
  givenText(key: string): string {
    return this.text(key) ?? this.missing(key);
  }

  /** Text that must be there, and not be empty. */
  filledText(key: string): string {
    if (this.givenText(key) === "") throw this.error(key, "is empty");
    return this.givenText(key);
  }

  choice<const Choice extends string>(key: string, choices: readonly Choice[]): Choice | undefined {
    const value = this.text(key);
    if (value === undefined || choices.includes(value as Choice)) return value as Choice | undefined;
    throw this.unknownChoice(key, value, choices);
  }

  unknownChoice(key: string, value: string, choices: readonly string[]): HaftError {
    const meant = nearest(value, choices);
    const hint = meant ? `Did you mean "${meant}"?` : `Choose one of: ${choices.join(", ") || "(there are none)"}.`;
    return this.error(key, `cannot be ${stringifyJson(value)}`, hint);
  }

  number(key: string, least: number): number | undefined {
    const given = this.any(key);
    if (given === undefined) return undefined;
    const value = typeof given === "object" || given === "" ? Number.NaN : Number(given);
    if (value >= least) return value;
    throw this.error(key, `cannot be ${stringifyJson(given)}`, `Give a number from ${least}.`);
  }

  count(key: string, least: number): number | undefined {
    const value = this.number(key, least);
    return value === undefined ? undefined : Math.trunc(value);
  }

  flag(key: string): boolean | undefined {
    const value = this.any(key);
    if (value === undefined || typeof value === "boolean") return value;
    if (value === 0 || value === 1) return value === 1;
    throw this.error(key, "must be true or false");
  }

  object(key: string): Fields | undefined {
    const value = this.any(key);
    return value === undefined ? undefined : new Fields(value, this.pathOf(key), this.reading);
  }

  list(key: string): Json[] | undefined {
    const value = this.any(key);
    if (value === undefined || Array.isArray(value)) return value;
    throw this.error(key, "must be a list");
  }

  texts(key: string): string[] | undefined {
    const list = this.list(key);
    if (list === undefined || list.every((item) => typeof item === "string")) return list;
    throw this.error(key, "must be a list of text");
  }

  /** An object whose values are all text, such as headers. */
  table(key: string): Record<string, string> {
    const entries = this.object(key);
    return entries ? mapValues(entries.raw, (_, name) => entries.givenText(name)) : {};
  }

  /** A list of objects, each read by `read`. */
  each<Item>(key: string, read: (fields: Fields) => Item): Item[] {
    const at = (index: number): string => `${this.pathOf(key)}[${index}]`;
    return (this.list(key) ?? []).map((item, index) => new Fields(item, at(index), this.reading).readWith(read));
  }

  /** Reads the object, and notes each key that `read` did not ask for. */
  readWith<Item>(read: (fields: Fields) => Item): Item {
    const item = read(this);
    const absent = [...this.#asked].filter((key) => !Object.hasOwn(this.raw, key));
    for (const key of this.#unasked().filter((each) => !REMARK.test(each))) {
      const meant = nearest(key, absent);
      const message = `${this.reading.source}: ${this.pathOf(key)} is not a field here, so it is ignored.`;
      this.reading.strayKeys.push({
        message: meant ? `${message} Did you mean "${meant}"?` : message,
        isMisspelt: !!meant,
      });
    }
    return item;
  }

  /** For an object in which a key that was not asked for is an error. */
  refuseOthers(): void {
    const [key] = this.#unasked();
    if (key !== undefined) throw this.error(key, "is not known", `The fields are: ${[...this.#asked].join(", ")}.`);
  }

  #unasked(): string[] {
    return Object.keys(this.raw).filter((key) => !this.#asked.has(key));
  }
}
