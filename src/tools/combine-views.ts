import { groupBy, type Json, jsonEqual } from "../base/index.js";
import {
  ANY,
  type ArrayView,
  allowsNull,
  type Constraints,
  type EnumView,
  type Field,
  itemType,
  NEVER,
  NULL,
  type ObjectView,
  type TypeView,
} from "./type-view.js";

/** Intersecting unions multiplies their options, so past this many the second one is ignored. */
const MOST_OPTIONS = 256;

export function enumOf(values: readonly Json[]): TypeView {
  const nullable = values.includes(null);
  const members = values.filter((value) => value !== null);
  if (members.length === 0) return nullable ? NULL : NEVER;
  return { kind: "enum", values: members, nullable, constraints: {} };
}

/** The values that fit any of `types`. */
export function unionOf(types: readonly TypeView[]): TypeView {
  const nullable = types.some(allowsNull);
  const options = types
    .flatMap((type) => (type.kind === "union" ? type.options : [type]))
    .filter((type) => type.kind !== "null" && type.kind !== "never");
  const [first] = options;
  if (!first) return nullable ? NULL : NEVER;
  if (options.some((type) => type.kind === "any")) return ANY;
  if (options.length === 1) return { ...first, nullable };
  if (options.every((type): type is EnumView => type.kind === "enum")) {
    const values = [...new Set(options.flatMap((type) => type.values))];
    return { kind: "enum", values, nullable, constraints: {}, ...describeMembers(options) };
  }
  return { kind: "union", options: options.map((type) => ({ ...type, nullable: false })), nullable, constraints: {} };
}

/** A union of described constants is how schemas document each member of an enum. */
function describeMembers(options: readonly EnumView[]): { description?: string } {
  const notes = options.flatMap((type) => (type.description ? [`${type.values.join(", ")}: ${type.description}`] : []));
  return notes.length > 0 ? { description: notes.join(" ") } : {};
}

/** The values that fit both. Where both have a description or a default, `a` wins. */
export function intersect(a: TypeView, b: TypeView): TypeView {
  if (b === ANY) return a;
  if (a === ANY) return b;
  const shape = intersectShapes(a, b);
  const nullable = allowsNull(a) && allowsNull(b) && shape.kind !== "any";
  const { description = b.description, examples = b.examples, name = b.name } = a;
  const fallback = a.default === undefined ? b.default : a.default;
  return {
    ...(shape.kind === "never" && nullable ? NULL : { ...shape, nullable: nullable && shape.kind !== "null" }),
    ...(description !== undefined && { description }),
    ...(fallback !== undefined && { default: fallback }),
    ...(examples && { examples }),
    ...(name !== undefined && shape.kind !== "ref" && { name }),
  } as TypeView;
}

function intersectShapes(a: TypeView, b: TypeView): TypeView {
  const constraints = tighter(a.constraints, b.constraints);
  const bare = (type: TypeView): boolean => type.kind === "any" && Object.keys(type.constraints).length === 0;
  if (bare(a)) return b;
  if (bare(b)) return a;
  if (a.kind === "ref") return a;
  if (b.kind === "ref") return b;
  if (a.kind === "union" || b.kind === "union") return distribute(a, b);
  if (a.kind === "any") return { ...b, constraints };
  if (b.kind === "any") return { ...a, constraints };
  if (a.kind === "enum") return narrowEnum(a, b, constraints);
  if (b.kind === "enum") return narrowEnum(b, a, constraints);
  if (a.kind === "object" && b.kind === "object") return intersectObjects(a, b);
  if (a.kind === "array" && b.kind === "array") return { ...intersectArrays(a, b), constraints };
  if (a.kind === b.kind || (a.kind === "integer" && b.kind === "number")) return { ...a, constraints };
  return a.kind === "number" && b.kind === "integer" ? { ...b, constraints } : NEVER;
}

function distribute(a: TypeView, b: TypeView): TypeView {
  const optionsOf = (type: TypeView): TypeView[] =>
    type.kind === "union" ? type.options : [{ ...type, description: undefined, default: undefined }];
  const [left, right] = [optionsOf(a), optionsOf(b)];
  if (left.length * right.length > MOST_OPTIONS) return a.kind === "union" ? a : b;
  return unionOf(left.flatMap((one) => right.map((other) => intersect(one, other))));
}

function narrowEnum(type: EnumView, other: TypeView, constraints: Constraints): TypeView {
  const values = type.values.filter((value) =>
    other.kind === "enum" ? other.values.some((member) => jsonEqual(member, value)) : hasKind(value, other.kind),
  );
  return values.length > 0 ? { ...type, values, constraints } : NEVER;
}

/** Whether `value` has the JSON Schema type `kind`. */
export function hasKind(value: Json, kind: TypeView["kind"]): boolean {
  if (value === null) return kind === "null";
  if (typeof value === "bigint" || Number.isInteger(value)) return kind === "integer" || kind === "number";
  return kind === (Array.isArray(value) ? "array" : typeof value);
}

function intersectObjects(a: ObjectView, b: ObjectView): ObjectView {
  const fields = new Map<string, Field>(a.fields.map((field) => [field.name, field]));
  for (const field of b.fields) {
    const same = fields.get(field.name);
    fields.set(field.name, same ? intersectFields(same, field) : field);
  }
  const rest = a.rest && b.rest ? intersect(a.rest, b.rest) : (a.rest ?? b.rest);
  return { ...b, ...a, fields: [...fields.values()], ...(rest && { rest }) };
}

function intersectFields(a: Field, b: Field): Field {
  return { ...(a.implied ? b : a), type: intersect(a.type, b.type), required: a.required || b.required };
}

function intersectArrays(a: ArrayView, b: ArrayView): ArrayView {
  const length = Math.max(a.prefix.length, b.prefix.length);
  const prefix = Array.from({ length }, (_, index) => intersect(itemType(a, index), itemType(b, index)));
  return { ...a, prefix, items: intersect(a.items, b.items) };
}

function tighter(a: Constraints, b: Constraints): Constraints {
  const result = { ...b, ...a };
  for (const key of Object.keys(a) as "minimum"[]) {
    const [ours, theirs] = [a[key], b[key]];
    if (ours === undefined || theirs === undefined) continue;
    if (/min/i.test(key) ? theirs > ours : /max/i.test(key) && theirs < ours) result[key] = theirs;
  }
  return result;
}

/** One object with the fields of all of `options`: required where every option requires them. */
export function mergeObjects(options: readonly ObjectView[]): ObjectView {
  const [first] = options;
  if (first && options.length === 1) return first;
  const declared = options.flatMap((option) => option.fields);
  const byName = groupBy(declared, (field) => field.name);
  const fields = [...byName].map(([name, same]) => ({
    name,
    ...(same.every((field) => field.implied) && { implied: true }),
    type: unionOfDistinct(same.map((field) => field.type)),
    required: same.length === options.length && same.every((field) => field.required),
  }));
  const rests = options.flatMap((option) => option.rest ?? []);
  return {
    kind: "object",
    fields,
    nullable: false,
    constraints: {},
    ...(rests.length > 0 && { rest: unionOf(rests) }),
  };
}

function unionOfDistinct(types: readonly TypeView[]): TypeView {
  const distinct = types.filter((type, index) => types.findIndex((other) => jsonEqual(other, type)) === index);
  return distinct.length === 1 ? (distinct[0] as TypeView) : unionOf(distinct);
}
