import type { Field, TypeView } from "../../tools/index.js";
import type { ToolView } from "../format.js";
import { nestedRows } from "../shared/fields.js";
import { limitEntries, limits } from "../shared/limits.js";
import { describe } from "../shared/notes.js";
import { mapValueType } from "../shared/spell.js";
import { outlineOf, SIGNATURE } from "../shared/spellings.js";
import { type Part, word } from "../shared/text.js";
import { type Attributes, element, textElement } from "../shared/xml.js";

export function xmlSchema(tools: readonly ToolView[]): string {
  const renderTool = ({ name, description, fields, returns }: ToolView): string =>
    element("tool", {}, [
      textElement("name", name),
      textElement("description", description),
      element("parameters", {}, fields.map(parameter)),
      textElement("returns", returns?.description),
    ]);
  return element("tools", {}, tools.map(renderTool));
}

function parameter({ name, type, required }: Field): string {
  return typed("parameter", type, { name, type: typeName(type), required });
}

function typed(tag: string, type: TypeView, attributes: Attributes = { type: typeName(type) }): string {
  attributes.id = type.kind === "ref" ? undefined : type.name;
  attributes.nullable = type.nullable || undefined;
  for (const [limit, value] of limitEntries(type)) attributes[limit] = value;
  return element(tag, attributes, [
    textElement("description", type.description),
    ...contents(type),
    type.default !== undefined && textElement("default", word(type.default)),
  ]);
}

function typeName(type: TypeView): string {
  return type.kind === "ref" ? type.name : type.kind;
}

function contents(type: TypeView): Part[] {
  switch (type.kind) {
    case "enum":
      return [textElement("enum", type.values.map(word).join(", "))];
    case "array":
      return [
        ...type.prefix.map((item) => typed("item", item)),
        !["any", "never"].includes(type.items.kind) && typed("items", type.items),
      ];
    case "object": {
      const values = mapValueType(type);
      return [
        type.fields.length > 0 && element("fields", {}, type.fields.map(parameter)),
        values && typed("values", values),
      ];
    }
    case "union":
      return type.options.map((option) => typed("option", option));
    default:
      return [];
  }
}

export function xmlAttributes(tools: readonly ToolView[]): string {
  const renderTool = ({ name, description, fields }: ToolView): string =>
    element("tool", { name, desc: description }, fields.map(param));
  return element("tools", {}, tools.map(renderTool));
}

function param({ name, type, required }: Field): string {
  const isEnum = type.kind === "enum";
  const attributes = {
    name,
    type: isEnum ? "enum" : outlineOf(type, SIGNATURE),
    required,
    values: isEnum ? [...type.values, ...(type.nullable ? [null] : [])].map(word).join("|") : undefined,
    limits: limits(type).join(", "),
    default: type.default === undefined ? undefined : word(type.default),
    desc: describe(type),
  };
  return element(
    "param",
    attributes,
    nestedRows(type, "")
      .filter((row) => row.depth === 1)
      .map(param),
  );
}
