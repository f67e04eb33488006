import { isObject, type Json } from "../../dist/base/index.js";

/** The fields whose values clients branch on, and which must therefore be equal. */
const ERROR_CODE = / [45]\d\d \.(error|detail\[\]\.type)$/;

/** Walks the peer's answers, and looks for each of their fields in ours. */
export class Comparison {
  fields = 0;
  equal = 0;
  /** Fields that have a value there and are null here. */
  emptied = 0;
  readonly gaps = new Set<string>();
  /** One example for each path whose values differ. */
  readonly differences = new Map<string, string>();

  add(ours: Json | undefined, theirs: Json, path: string): void {
    if (isObject(ours) && isObject(theirs)) {
      for (const [key, value] of Object.entries(theirs)) this.add(ours[key], value, `${path}.${key}`);
    } else if (Array.isArray(ours) && Array.isArray(theirs)) this.#addItems(ours, theirs, path);
    else this.#addValue(ours, theirs, path);
  }

  /** Lists may differ in order and length, so an item is set beside the one of its name, or else the one in its place. */
  #addItems(ours: Json[], theirs: Json[], path: string): void {
    if (ours.length !== theirs.length) this.#differ(`${ours.length} items`, `${theirs.length} items`, path);
    for (const [index, item] of theirs.entries()) {
      const partner = ours.find((one) => nameOf(one) && nameOf(one) === nameOf(item)) ?? ours[index];
      if (partner !== undefined) this.add(partner, item, `${path}[]`);
    }
  }

  #addValue(ours: Json | undefined, theirs: Json, path: string): void {
    this.fields++;
    if (ours === theirs) this.equal++;
    else if (ours === undefined) this.gaps.add(`${path} is missing`);
    else if (ERROR_CODE.test(path)) this.gaps.add(`${path} is ${ours}, not ${theirs}`);
    else if (ours !== null && theirs !== null && kindOf(ours) !== kindOf(theirs))
      this.gaps.add(`${path} has another type`);
    else this.#differ(ours, theirs, path);
  }

  #differ(ours: Json, theirs: Json, path: string): void {
    if (ours === null) this.emptied++;
    const [a, b] = [ours, theirs].map((value) => JSON.stringify(value).slice(0, 50));
    this.differences.set(path, `${path}: ${a} | ${b}`);
  }
}

function kindOf(value: Json): string {
  return Array.isArray(value) ? "list" : typeof value;
}

function nameOf(item: Json): string {
  return isObject(item) ? String(item.id ?? item.format_id ?? item.name ?? item.loc ?? "") : "";
}
