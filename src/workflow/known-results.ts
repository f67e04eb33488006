import { destinationsOf } from "./document/destinations.js";
import type { Formula, Process } from "./document/document.js";
import { Results } from "./results.js";
import { type Dict, isDict, type Value } from "./values/value.js";

/** Stands for a result that only the real run can give. It is also what a lookup of one throws. */
export const UNKNOWN: Dict = new Map();
/** The same for a list that is sure not to be empty. */
export const SOME_ITEMS: Dict = new Map();

const isUnknown = (value: Value | undefined): boolean => value === UNKNOWN || value === SOME_ITEMS;

/** The results as far as they can be known before a run. */
export class KnownResults extends Results {
  /** Marks all that a process may store as not known. */
  forget(process: Process): void {
    for (const [section, key] of destinationsOf(process)) this.set(section, key, UNKNOWN);
  }

  /** Whether there is sure to be nothing at this path. */
  lacks(path: string): boolean {
    return known(() => this.find(path) === undefined) === true;
  }

  /** Whether the formula is just an output, as `name` or `outputs['name']`, that is sure to have items. */
  hasItems({ root }: Formula): boolean {
    if (root.kind === "name") return !this.section("vars").has(root.name) && this.outputs.get(root.name) === SOME_ITEMS;
    const [section, key] = root.kind === "index" ? root.parts : [];
    const isOutput = section?.kind === "name" && section.name === "outputs";
    return isOutput && key?.kind === "literal" && this.outputs.get(key.value) === SOME_ITEMS;
  }

  protected override seen(value: Value | undefined): Value | undefined {
    const isSection = isDict(value) && [...this.sections.values()].includes(value);
    if (isUnknown(value) || (isSection && [...value.values()].some(isUnknown))) throw UNKNOWN;
    return value;
  }
}

/** What `work` gives, unless it needs a result that is not known yet. */
export function known<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error === UNKNOWN) return undefined;
    throw error;
  }
}
