import { type HaftError, isObject, type Json, type JsonObject } from "../../base/index.js";
import { refusal } from "../http/failure.js";

/** An object in a request. A field of the wrong type is refused by its path, and null counts as absent. */
export class Fields {
  constructor(
    readonly json: JsonObject,
    readonly path = "",
  ) {}

  text(key: string): string | undefined {
    return this.#typed(key, "text", (value) => typeof value === "string");
  }

  requiredText(key: string): string {
    const text = this.text(key);
    if (text === undefined) throw this.invalid(key, "is missing");
    return text;
  }

  boolean(key: string): boolean | undefined {
    return this.#typed(key, "true or false", (value) => typeof value === "boolean");
  }

  number(key: string): number | undefined {
    return this.#typed(key, "a number", (value) => typeof value === "number");
  }

  count(key: string): number | undefined {
    return this.#typed(key, "a whole number from 1", (value): value is number => {
      return typeof value === "number" && Number.isInteger(value) && value >= 1;
    });
  }

  /** One text, or a list of them. */
  texts(key: string): string[] | undefined {
    const given = this.#typed(key, "text or a list of texts", (value): value is string | string[] =>
      [value].flat().every((item) => typeof item === "string"),
    );
    return typeof given === "string" ? [given] : given;
  }

  object(key: string): Fields | undefined {
    const json = this.#typed(key, "an object", isObject);
    return json && new Fields(json, this.#pathOf(key));
  }

  requiredObject(key: string): Fields {
    const object = this.object(key);
    if (!object) throw this.invalid(key, "is missing");
    return object;
  }

  list(key: string): Json[] {
    return this.#typed(key, "a list", Array.isArray) ?? [];
  }

  objects(key: string): Fields[] {
    return this.list(key).map((item, index) => {
      if (!isObject(item)) throw this.invalid(`${key}[${index}]`, "must be an object");
      return new Fields(item, this.#pathOf(`${key}[${index}]`));
    });
  }

  /** Those of the fields named that are given. */
  pick(...keys: string[]): JsonObject {
    return Object.fromEntries(Object.entries(this.json).filter(([key, value]) => value !== null && keys.includes(key)));
  }

  invalid(key: string, problem: string, hint = "Correct the request."): HaftError {
    const param = this.#pathOf(key);
    return refusal({ status: 400, message: `${param} ${problem}`, param }, hint);
  }

  #pathOf(key: string): string {
    return this.path === "" ? key : `${this.path}.${key}`;
  }

  #typed<T extends Json>(key: string, expected: string, fits: (value: Json) => value is T): T | undefined {
    const value = this.json[key];
    if (value === undefined || value === null) return undefined;
    if (!fits(value)) throw this.invalid(key, `must be ${expected}`);
    return value;
  }
}
