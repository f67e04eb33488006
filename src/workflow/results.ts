import { HaftError, nearest } from "../base/index.js";
import { readValue, writeValue } from "./values/json-text.js";
import { type Dict, isDict, type Value } from "./values/value.js";

/** Where a bare name is looked for, in order. */
const LOOKUP_ORDER = ["vars", "outputs", "inputs"];

/** What a run knows so far, in sections: `inputs`, `outputs`, `vars`, `prompts` and any that a process makes. */
export class Results {
  readonly sections = new Map<string, Dict>(["inputs", "outputs", "vars"].map((name) => [name, new Map()]));
  /** The outputs that were stored since this copy was made. */
  readonly #written = new Set<string>();

  /** From the text of `toText`. */
  static fromText(text: string): Results {
    const results = new Results();
    for (const [name, section] of readValue(text) as Dict) results.sections.set(String(name), section as Dict);
    return results;
  }

  toText(indent?: number): string {
    return writeValue(this.sections, indent);
  }

  get outputs(): Dict {
    return this.section("outputs");
  }

  section(name: string): Dict {
    const section = this.sections.get(name) ?? new Map();
    this.sections.set(name, section);
    return section;
  }

  set(section: string, key: string, value: Value): void {
    this.section(section).set(key, value);
    if (section === "outputs") this.#written.add(key);
  }

  /** A copy for a branch or an item. Values are never changed in place, so they are shared. */
  copy(): this {
    const copy = new (this.constructor as new () => this)();
    for (const [name, section] of this.sections) copy.sections.set(name, new Map(section));
    return copy;
  }

  /** The outputs that this copy of `original` added or replaced. */
  changesFrom(original: Results): Map<string, Value> {
    const changed = ([key, value]: [Value, Value]): boolean =>
      this.#written.has(key as string) && !(isSingular(value) && original.outputs.get(key) === value);
    return new Map([...this.outputs].filter(changed) as [string, Value][]);
  }

  /** The result with this bare name, else the section. */
  named(name: string): Value | undefined {
    for (const section of LOOKUP_ORDER) {
      const value = this.sections.get(section)?.get(name);
      if (value !== undefined) return this.seen(value);
    }
    const section = this.seen(this.sections.get(name));
    // A section goes on changing, and a value must not.
    return isDict(section) ? new Map(section) : section;
  }

  /** The value at a bare name or a path such as `inputs/user/city`. */
  find(path: string): Value | undefined {
    const [head = "", ...keys] = path.split("/");
    let value = (keys.length > 0 ? this.sections.get(head) : undefined) ?? this.named(head);
    for (const key of keys) value = isDict(value) ? this.seen(value.get(key)) : undefined;
    return value;
  }

  /** Every name that `named` knows. */
  names(): string[] {
    return [...LOOKUP_ORDER.flatMap((name) => [...this.section(name).keys()].map(String)), ...this.sections.keys()];
  }

  /** Sees each value that a lookup passes through. */
  protected seen(value: Value | undefined): Value | undefined {
    return value;
  }
}

export function unknownResultError(output: string, results: Results): HaftError {
  const paths = [...results.outputs.keys()].map((key) => `outputs/${key}`);
  const meant = nearest(output, paths);
  return new HaftError("unknown_id", `there is no result "${output}"`, {
    hint: meant ? `Did you mean ${meant}?` : `The outputs are: ${paths.join(", ") || "none"}.`,
    details: { output, setup: true },
  });
}

/** To tool-agents, storing the same flag, count or character again replaces nothing. */
function isSingular(value: Value): boolean {
  return typeof value === "string" ? value.length <= 1 : typeof value === "bigint" || typeof value === "boolean";
}
