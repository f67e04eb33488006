import { isObject, jsonEqual } from "../base/index.js";
import {
  alternatives,
  argumentsView,
  type Field,
  NameTable,
  type RefView,
  schemaView,
  type Tool,
  type TypeView,
} from "../tools/index.js";
import type { ToolView } from "./format.js";
import { type Naming, pascalCase } from "./naming.js";
import { spell } from "./shared/spell.js";
import { SIGNATURE } from "./shared/spellings.js";
import { shownSchema } from "./shown-schema.js";

/** What a rendering keeps. */
export interface Kept {
  descriptions: boolean;
  constraints: boolean;
  defaults: boolean;
  returns: boolean;
}

/** Strips and renames tools, so that no format has to. */
export function toolViews(tools: readonly Tool[], kept: Kept, naming: Naming): ToolView[] {
  const names = tools.map((tool) => tool.name);
  const showName = naming.of("tools", names);
  const table = new NameTable(names);
  return tools.map((tool) => {
    const name = showName(tool.name);
    const description = kept.descriptions ? tool.description.trim() : "";
    const input = new TypeCopier(kept, naming);
    const { fields, whole } = input.copyArguments(tool);
    const output = new TypeCopier(kept, naming);
    const outputSchema = kept.returns ? tool.outputSchema : undefined;
    const returns = outputSchema && output.copy(schemaView(outputSchema));
    return {
      name,
      typeName: table.show(tool.name, "pascal"),
      description: [description, ...argumentRules(whole)].filter(Boolean).join(" "),
      domain: domainOf(tool),
      fields,
      returns,
      // Most formats never read this.
      get definition() {
        const parameters = shownSchema(tool.inputSchema, whole, kept, input.renamed);
        return {
          name,
          ...(description !== "" && { description }),
          parameters: { type: "object", ...(!whole.name && fields.length === 0 && { properties: {} }), ...parameters },
          ...(outputSchema && returns && { returns: shownSchema(outputSchema, returns, kept, output.renamed) }),
        };
      },
    };
  });
}

function domainOf({ name, extras }: Tool): string {
  const declared = isObject(extras?.ir) ? extras.ir.domain : undefined;
  if (typeof declared === "string" && /^[\w-]+$/.test(declared) && !["user", "generic"].includes(declared)) {
    return declared;
  }
  return /^([A-Za-z][\w-]*?)(?:__|[./:])./.exec(name)?.[1] ?? "tools";
}

/** What the merged list of fields cannot say about the arguments as a whole. */
function argumentRules(whole: TypeView): string[] {
  const rules = whole.name ? [`${whole.name} stands for this tool's own arguments.`] : [];
  if (whole.kind === "object" && whole.rest && !["never", "any"].includes(whole.rest.kind)) {
    rules.push(`Also takes arguments of any other name, of type ${spell(whole.rest, SIGNATURE)}.`);
  }
  const objects = alternatives(whole).filter((type) => type.kind === "object");
  if (objects.length < 2) return rules;
  const sets = new Set(objects.map((object) => `{${object.fields.map(briefly).join(", ")}}`));
  if (sets.size > 1) rules.push(`Give one of these sets of arguments: ${[...sets].join(" or ")}.`);
  return rules;
}

function briefly({ name, required, type }: Field): string {
  const fixed = type.kind === "enum" && type.values.length === 1 ? `: ${spell(type, SIGNATURE)}` : "";
  return `${name}${required ? "" : "?"}${fixed}`;
}

type ShowName = (name: string) => string;

/** Copies the types of one schema. A copy keeps its `name` only if a reference inside it needs one. */
class TypeCopier {
  renamed = false;
  readonly #kept: Kept;
  readonly #naming: Naming;
  readonly #targets = new Map<TypeView, TypeView>();
  readonly #references: RefView[] = [];

  constructor(kept: Kept, naming: Naming) {
    this.#kept = kept;
    this.#naming = naming;
  }

  copyArguments(tool: Tool): { fields: Field[]; whole: TypeView } {
    const root = schemaView(tool.inputSchema);
    const merged = argumentsView(tool);
    const show = this.#naming.of("arguments", namesOf(merged.fields));
    const whole = this.copy(root, show);
    const name = whole.name ?? this.#references.find((reference) => reference.resolve() === root)?.name;
    const fields = whole.kind === "object" ? whole.fields : this.#fields(merged.fields, show);
    return { fields, whole: { ...whole, ...(name && { name: pascalCase(name) }) } };
  }

  copy(type: TypeView, show?: ShowName): TypeView {
    const before = this.#references.length;
    // Spreading objects of many shapes is several times slower.
    const copy = Object.assign({}, type, this.#parts(type, show));
    const reference = this.#references.slice(before).find((inner) => refersTo(inner, type));
    if (reference || copy.name !== undefined) copy.name = reference && pascalCase(reference.name);
    if (!this.#kept.constraints) copy.constraints = {};
    if (!this.#kept.descriptions) Object.assign(copy, { description: undefined, examples: undefined });
    // A null default only says that the argument may be left out.
    if (!this.#kept.defaults || copy.default === null) copy.default = undefined;
    return copy;
  }

  #parts(type: TypeView, show?: ShowName): object {
    switch (type.kind) {
      case "array":
        return { prefix: type.prefix.map((item) => this.copy(item)), items: this.copy(type.items) };
      case "object":
        return { fields: this.#fields(type.fields, show), rest: type.rest && this.copy(type.rest) };
      case "union":
        return { options: type.options.map((option) => this.copy(option, show)) };
      case "ref":
        this.#references.push(type);
        return { resolve: () => this.#target(type.resolve(), type.name) };
      default:
        return {};
    }
  }

  #fields(fields: readonly Field[], show = this.#naming.of("nested", namesOf(fields))): Field[] {
    return fields
      .filter((field) => field.type.kind !== "never")
      .map((field) => {
        const name = show(field.name);
        this.renamed ||= name !== field.name;
        return { ...field, name, type: this.copy(field.type) };
      });
  }

  #target(target: TypeView, name: string): TypeView {
    const copy = this.#targets.get(target) ?? { ...this.copy(target), name: pascalCase(name) };
    this.#targets.set(target, copy);
    return copy;
  }
}

/** A type that was reached through no reference has no name, so an object is then known by its fields. */
function refersTo(reference: RefView, type: TypeView): boolean {
  if (type.name !== undefined || type.kind !== "object") return reference.name === type.name;
  const target = reference.resolve();
  return target.kind === "object" && type.fields.length > 0 && jsonEqual(namesOf(target.fields), namesOf(type.fields));
}

function namesOf(fields: readonly Field[]): string[] {
  return fields.map((field) => field.name);
}
