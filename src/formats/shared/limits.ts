import type { Constraints, TypeView } from "../../tools/index.js";
import { mapValueType, type Spelling, spell } from "./spell.js";
import { SIGNATURE } from "./spellings.js";
import { escapeInvisible, wrap } from "./text.js";

export type Limit = keyof Constraints;

const WORDING: Record<Limit, string> = {
  minimum: "min",
  exclusiveMinimum: "above",
  maximum: "max",
  exclusiveMaximum: "below",
  multipleOf: "multiple of",
  minLength: "min length",
  maxLength: "max length",
  format: "format",
  pattern: "pattern",
  minItems: "min items",
  maxItems: "max items",
  uniqueItems: "unique items",
};

const ALL_LIMITS = Object.keys(WORDING) as Limit[];

/** A type's own limits, in a fixed order. Zod bounds every integer by the safe range, which tells a model nothing. */
export function limitEntries({ constraints }: TypeView): [Limit, string | number | bigint | boolean][] {
  const entries: [Limit, string | number | bigint | boolean][] = [];
  for (const limit of Object.keys(constraints) as Limit[]) {
    const value = constraints[limit];
    const isNoise = typeof value === "number" && Math.abs(value) === Number.MAX_SAFE_INTEGER;
    if (value !== undefined && !isNoise) entries.push([limit, value]);
  }
  return entries.length < 2 ? entries : entries.sort(([a], [b]) => ALL_LIMITS.indexOf(a) - ALL_LIMITS.indexOf(b));
}

/** A type's limits in words, with those of its items and options. `except` are own limits that are shown elsewhere. */
export function limits(type: TypeView, except: readonly Limit[] = []): string[] {
  const inner = (parts: readonly TypeView[], lead: (index: number) => string): string[] =>
    parts.flatMap((part, index) => limits(part).map((text) => lead(index) + text));
  const own = ownLimits(type, except);
  switch (type.kind) {
    case "array":
      return [...own, ...inner(type.prefix, (index) => `item ${index + 1} `), ...inner([type.items], () => "each ")];
    case "union":
      return [...new Set([...own, ...inner(type.options, () => "")])];
    case "object":
      return [...own, ...inner(type.rest ? [type.rest] : [], () => "each value ")];
    default:
      return own;
  }
}

export function ownLimits(type: TypeView, except: readonly Limit[] = []): string[] {
  const texts = limitEntries(type)
    .filter(([limit]) => !except.includes(limit))
    .map(([limit, value]) => (value === true ? WORDING[limit] : `${WORDING[limit]} ${asWritten(String(value))}`));
  const others = type.kind === "object" && type.fields.length > 0 && mapValueType(type);
  return others ? [...texts, `other keys ${spell(others, SIGNATURE)}`] : texts;
}

/** A pattern on one line, with the same meaning. */
function asWritten(pattern: string): string {
  return escapeInvisible(pattern.replaceAll("\n", "\\n").replaceAll("\r", "\\r").replaceAll("\t", "\\t"));
}

/** A spelling that puts limits after each type, for formats with nowhere else to put them: `integer(min 1)`. */
export function withLimits(spelling: Spelling, open = "(", close = ")"): Spelling {
  return { ...spelling, decorate: (text, type) => text + wrap(open, ownLimits(type).join(", "), close) };
}
