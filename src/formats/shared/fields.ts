import { append } from "../../base/index.js";
import { type Field, mergeObjects, type ObjectView, type TypeView } from "../../tools/index.js";
import { key } from "./text.js";

/** A field at any depth. */
export interface Row extends Field {
  /** Such as `items[].sku`. */
  path: string;
  depth: number;
}

/** Every field, each followed by those inside it. */
export function rows(fields: readonly Field[], prefix = "", depth = 0): Row[] {
  return fields.flatMap((field) => {
    const path = prefix + key(field.name);
    return [{ ...field, path, depth }, ...nestedRows(field.type, path, depth + 1)];
  });
}

/** The fields inside a type, through arrays, maps and unions. */
export function nestedRows(type: TypeView, path: string, depth = 1): Row[] {
  if (type.kind !== "object" && type.kind !== "array" && type.kind !== "union") return [];
  const byPath = new Map<string, ObjectView[]>();
  for (const [at, object] of objectsIn(type, path)) append(byPath, at, object);
  return [...byPath].flatMap(([at, objects]) => rows(mergeObjects(objects).fields, `${at}.`, depth));
}

function objectsIn(type: TypeView, path: string): [path: string, object: ObjectView][] {
  switch (type.kind) {
    case "object":
      return [[path, type], ...(type.rest ? objectsIn(type.rest, `${path}.*`) : [])];
    case "array":
      return [
        ...type.prefix.flatMap((item, index) => objectsIn(item, `${path}[${index}]`)),
        ...objectsIn(type.items, `${path}[]`),
      ];
    case "union":
      return type.options.flatMap((option) => objectsIn(option, path));
    default:
      return [];
  }
}

export function requiredOf<F extends Field>(fields: readonly F[]): F[] {
  return fields.filter((field) => field.required);
}

export function optionalOf<F extends Field>(fields: readonly F[]): F[] {
  return fields.filter((field) => !field.required);
}

export function requiredFirst(fields: readonly Field[]): Field[] {
  return [...requiredOf(fields), ...optionalOf(fields)];
}

export function presence({ required }: Field): string {
  return required ? "required" : "optional";
}

/** `?` for an optional field. */
export function mark({ required }: Field): string {
  return required ? "" : "?";
}
