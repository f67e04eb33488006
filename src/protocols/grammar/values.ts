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
import { ALL_CHARS } from "./char-set.js";
import { choice, EMPTY, type Expression, NOTHING, optional, repeat, sequence } from "./expression.js";
import { either, exactly, not } from "./language.js";
import { type FieldOrder, memberList } from "./members.js";
import { numberRule } from "./numbers.js";
import type { Rules, Spelling } from "./rules.js";
import { quotedSpelling, restrictsText, textRule } from "./strings.js";

/** How an object's members are written. */
export interface MemberStyle {
  separator: string;
  field(field: Field): Expression;
  /** A member of type `type` under any key but the `declared` ones. */
  extra(type: TypeView, declared: readonly string[]): Expression;
}

/** Turns types into rules for literals: JSON's or Python's, which differ only in how constants are written. */
export class Values {
  readonly #spell: Spelling;

  constructor(
    readonly rules: Rules,
    readonly write: (constant: Json) => string,
    readonly order: FieldOrder,
  ) {
    this.#spell = quotedSpelling(rules);
  }

  /** A tool's arguments, as an object. */
  argumentsObject(tool: Tool): Expression {
    return sequence("{", this.arguments(tool, this.#inBraces(tool.name)), "}");
  }

  /** A tool's arguments, with nothing around them. */
  arguments(tool: Tool, style: MemberStyle): Expression {
    const objects = alternatives(schemaView(tool.inputSchema)).filter((type) => type.kind === "object");
    const shapes = objects.length > 0 ? objects : [argumentsView(tool)];
    return choice(shapes.map((shape) => this.#members(shape, shape.rest, tool.name, style)));
  }

  of(type: TypeView, name: string): Expression {
    const value = this.#notNull(type, type.name ?? name);
    return allowsNull(type) && type.kind !== "any" ? choice([value, this.write(null)]) : value;
  }

  #notNull(type: TypeView, name: string): Expression {
    const { rules } = this;
    switch (type.kind) {
      case "string":
        return this.#string(type.constraints, name);
      case "integer":
      case "number":
        return numberRule(rules, type.kind, type.constraints);
      case "boolean":
        return rules.named("boolean", choice([this.write(true), this.write(false)]));
      case "enum":
        return rules.shared(name, choice(type.values.filter((value) => fits(type, value)).map(this.write)));
      case "array":
        return rules.shared(name, sequence("[", this.#items(type, name), "]"));
      case "object": {
        // An object that declares nothing is a map. One that declares fields takes no others unless it says so.
        const rest = type.rest ?? (type.fields.every((field) => field.implied) ? ANY : undefined);
        return rules.shared(name, sequence("{", this.#members(type, rest, name, this.#inBraces(name)), "}"));
      }
      case "union":
        return rules.shared(name, choice(type.options.map((option) => this.of(option, name))));
      case "ref": {
        const target = type.resolve();
        // Opening the alternatives keeps `A = A | string` from recursing on the left, which llama.cpp refuses.
        const options = (): Expression[] => alternatives(type).map((option) => this.of(option, name));
        return rules.recursive(target, name, () =>
          choice([...options(), target.nullable ? this.write(null) : NOTHING]),
        );
      }
      case "any":
        return this.#any(type.constraints, name);
      default:
        return NOTHING;
    }
  }

  #string(limits: Constraints, name: string): Expression {
    if (restrictsText(limits))
      return this.rules.shared(name, sequence('"', textRule(this.rules, limits, this.#spell), '"'));
    return this.rules.named("string", sequence('"', repeat(this.#spell(ALL_CHARS)), '"'));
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
    return Object.keys(constraints).length > 0
      ? this.rules.shared(name, build())
      : this.rules.recursive(ANY, "value", build);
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

  #members({ fields }: ObjectView, rest: TypeView | undefined, name: string, style: MemberStyle): Expression {
    const members = fields.map((field) => ({
      required: field.required,
      written: style.field(field.implied && rest ? { ...field, type: rest } : field),
    }));
    const declared = fields.map((field) => field.name);
    const extra = rest ? this.rules.shared(`${name}-entry`, style.extra(rest, declared)) : NOTHING;
    return memberList(this.rules, { name, members, extra, separator: style.separator, order: this.order });
  }

  #inBraces(name: string): MemberStyle {
    return {
      separator: ", ",
      field: (field) => sequence(`${JSON.stringify(field.name)}: `, this.of(field.type, field.name)),
      extra: (type, declared) => sequence(this.#keyOtherThan(declared), ": ", this.of(type, `${name}-value`)),
    };
  }

  #keyOtherThan(declared: readonly string[]): Expression {
    if (declared.length === 0) return this.#string({}, "key");
    return sequence(
      '"',
      this.rules.matching("key", not(either(...declared.map(exactly))), this.#spell) ?? NOTHING,
      '"',
    );
  }
}
