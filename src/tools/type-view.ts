import type { Json } from "../base/index.js";

export interface Constraints {
  minimum?: number | bigint;
  maximum?: number | bigint;
  exclusiveMinimum?: number | bigint;
  exclusiveMaximum?: number | bigint;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
}

interface Common {
  /** Null is also allowed. It is kept apart from `kind`, so "string or null" is a string and not a union. */
  nullable: boolean;
  constraints: Constraints;
  description?: string;
  default?: Json;
  examples?: Json[];
  /** The name of the definition that this came from. */
  name?: string;
}

export interface ScalarView extends Common {
  kind: "string" | "integer" | "number" | "boolean" | "null" | "any" | "never";
}

export interface EnumView extends Common {
  kind: "enum";
  /** One value for `const`. Null is in `nullable`, not here. */
  values: Json[];
}

export interface ArrayView extends Common {
  kind: "array";
  /** A tuple's leading items. Empty for a plain list. */
  prefix: TypeView[];
  /** Every item after the prefix: `never` for a closed tuple. */
  items: TypeView;
}

export interface ObjectView extends Common {
  kind: "object";
  fields: Field[];
  /** The type of keys besides the fields: `never` when they are forbidden, absent when the schema does not say. */
  rest?: TypeView;
  /** What those other keys must look like, where the schema says. */
  keys?: TypeView;
  minProperties?: number;
}

interface UnionView extends Common {
  kind: "union";
  /** Two or more, none of them a union or nullable. */
  options: TypeView[];
}

/** Where a recursive type meets itself, or a huge one is cut. Renderers show `name`; walkers of a value call `resolve`. */
export interface RefView extends Common {
  kind: "ref";
  name: string;
  resolve(): TypeView;
}

/** A schema with its references, `allOf` and nullability worked out. It is a finite tree, so it is safe to recurse on. */
export type TypeView = ScalarView | EnumView | ArrayView | ObjectView | UnionView | RefView;

export interface Field {
  name: string;
  type: TypeView;
  required: boolean;
  /** Named only in `required`, with no schema of its own. */
  implied?: boolean;
}

export const ANY: TypeView = { kind: "any", nullable: false, constraints: {} };
export const NEVER: TypeView = { kind: "never", nullable: false, constraints: {} };
export const NULL: TypeView = { kind: "null", nullable: false, constraints: {} };

export function allowsNull(type: TypeView): boolean {
  return type.nullable || type.kind === "null" || type.kind === "any";
}

/** The types that a value may have: unions opened and references followed. */
export function alternatives(type: TypeView, seen?: Set<string>): TypeView[] {
  if (type.kind === "union") return type.options.flatMap((option) => alternatives(option, seen));
  if (type.kind !== "ref") return [type];
  return seen?.has(type.name) ? [] : alternatives(type.resolve(), new Set(seen).add(type.name));
}

/** The type of the item at `index`. */
export function itemType(array: ArrayView, index: number): TypeView {
  return array.prefix[index] ?? array.items;
}
