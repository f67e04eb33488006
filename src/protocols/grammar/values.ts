import type { Json } from "../../base/index.js";
import {
  ANY,
  type ArrayView,
  allowsNull,
  alternatives,
  argumentsView,
  type Constraints,
  type Field,
  fits,
  type ObjectView,
  schemaView,
  type Tool,
  type TypeView,
} from "../../tools/index.js";
import { choice, EMPTY, type Expression, NOTHING, optional, sequence } from "./expression.js";
import { otherKey } from "./keys.js";
import { type FieldOrder, memberList } from "./members.js";
import { numberRule } from "./numbers.js";
import type { Rules } from "./rules.js";
import { quotedString } from "./strings.js";

/** How an object's members are written. */
export interface MemberStyle {
  separator: string;
  field(field: Field): Expression;
  /** A member of type `type` under a key that `object` does not declare. */
  extra(type: TypeView, object: ObjectView): Expression;
}

/** The objects that a tool's arguments may be: one, unless its schema is a union. */
export function argumentShapes(tool: Tool): ObjectView[] {
  const objects = alternatives(schemaView(tool.inputSchema)).filter((type) => type.kind === "object");
  return objects.length > 0 ? objects : [argumentsView(tool)];
}

/** The type of a nested object's further keys. One that declares nothing is a map, and any other must say so. */
export function restOf({ rest, fields }: ObjectView): TypeView | undefined {
  return rest ?? (fields.every((field) => field.implied) ? ANY : undefined);
}

/** Turns types into rules for literals: JSON's or Python's, which differ only in how constants are written. */
export class Values {
  readonly #recursive = new Map<TypeView, Expression>();
  readonly #avoiding = new Map<string, Values>();

  constructor(
    readonly rules: Rules,
    readonly write: (constant: Json) => string,
    readonly order: FieldOrder,
    readonly tags: readonly string[] = [],
  ) {}

  /** The same, for values that stand in an element, and whose strings must not hold any of `tags`. */
  avoiding(tags: readonly string[]): Values {
    const key = tags.join(" ");
    const write = (constant: Json): string => this.write(constant).replaceAll("<", "\\u003c");
    const values = this.#avoiding.get(key) ?? new Values(this.rules, write, this.order, tags);
    this.#avoiding.set(key, values);
    return values;
  }

  /** A tool's arguments, as an object. */
  argumentsObject(tool: Tool): Expression {
    return sequence("{", this.arguments(tool, this.#inBraces(tool.name)), "}");
  }

  /** A tool's arguments, with nothing around them. */
  arguments(tool: Tool, style: MemberStyle): Expression {
    return choice(argumentShapes(tool).map((shape) => this.#members(shape, shape.rest, tool.name, style)));
  }

  of(type: TypeView, name: string): Expression {
    const value = this.#notNull(type, type.name ?? name);
    return allowsNull(type) && type.kind !== "any" ? choice([value, this.write(null)]) : value;
  }

  #notNull(type: TypeView, name: string): Expression {
    const { rules } = this;
    switch (type.kind) {
      case "string":
        return rules.shared(name, quotedString(rules, type.constraints, this.tags));
      case "integer":
      case "number":
        return numberRule(rules, type.kind, type.constraints);
      case "boolean":
        return rules.named("boolean", choice([this.write(true), this.write(false)]));
      case "enum": {
        const members = type.values.filter((value) => fits({ ...ANY, constraints: type.constraints }, value));
        return rules.shared(name, choice(members.map(this.write)));
      }
      case "array":
        return rules.shared(name, sequence("[", this.#items(type, name), "]"));
      case "object":
        return rules.shared(name, sequence("{", this.#members(type, restOf(type), name, this.#inBraces(name)), "}"));
      case "union":
        return rules.shared(name, choice(type.options.map((option) => this.of(option, name))));
      case "ref": {
        const target = type.resolve();
        // Opening the alternatives keeps `A = A | string` from recursing on the left, which llama.cpp refuses.
        const options = (): Expression[] => alternatives(type).map((option) => this.of(option, name));
        return this.#once(target, name, () => choice([...options(), target.nullable ? this.write(null) : NOTHING]));
      }
      case "any":
        return this.#any(type.constraints, name);
      default:
        return NOTHING;
    }
  }

  /** One rule for `type`, which `build` may ask for again. */
  #once(type: TypeView, name: string, build: () => Expression): Expression {
    const known = this.#recursive.get(type);
    if (known) return known;
    const rule = this.rules.declare(name);
    this.#recursive.set(type, rule);
    rule.body = build();
    return rule;
  }

  #any(constraints: Constraints, name: string): Expression {
    const common = { nullable: false, constraints: {} };
    const options: TypeView[] = [
      { kind: "string", nullable: true, constraints },
      { kind: "number", nullable: false, constraints },
      { kind: "boolean", ...common },
      { kind: "array", ...common, prefix: [], items: ANY },
      { kind: "object", ...common, fields: [] },
    ];
    const build = (): Expression => choice(options.map((option) => this.of(option, option.kind)));
    return Object.keys(constraints).length > 0 ? this.rules.shared(name, build()) : this.#once(ANY, "value", build);
  }

  #items({ prefix, items, constraints }: ArrayView, name: string): Expression {
    const { minItems = 0, maxItems = Infinity } = constraints;
    if (minItems > maxItems) return NOTHING;
    const item = this.rules.shared(`${name}-item`, this.of(items, `${name}-item`));
    const leading = (prefix.length > 0 ? prefix.map((type) => this.of(type, `${name}-item`)) : [item]).slice(
      0,
      maxItems,
    );
    const others = this.rules.counted(
      this.rules.shared(`${name}-item`, sequence(", ", item)),
      Math.max(minItems - leading.length, 0),
      maxItems - leading.length,
    );
    return leading.reduceRight((rest, value, index) => {
      const fromHere = sequence(index > 0 ? ", " : EMPTY, value, rest);
      return index < minItems ? fromHere : optional(fromHere);
    }, others);
  }

  #members(object: ObjectView, rest: TypeView | undefined, name: string, style: MemberStyle): Expression {
    const { fields, minProperties = 0 } = object;
    const members = fields.map((field) => ({
      name: field.name,
      required: field.required,
      written: style.field(field.implied && rest ? { ...field, type: rest } : field),
    }));
    const extra = rest ? this.rules.shared(`${name}-entry`, style.extra(rest, object)) : NOTHING;
    return memberList(this.rules, {
      members,
      extra,
      mayBeEmpty: minProperties === 0,
      separator: style.separator,
      order: this.order,
    });
  }

  #inBraces(name: string): MemberStyle {
    return {
      separator: ", ",
      field: (field) => sequence(`${this.write(field.name)}: `, this.of(field.type, field.name)),
      extra: (type, object) => sequence(otherKey(this.rules, object, this.tags), ": ", this.of(type, `${name}-value`)),
    };
  }
}
