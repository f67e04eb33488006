import { visit } from "jsonc-parser";
import { parseJson, unicodeEscape } from "../../base/index.js";
import { floatText } from "./python-text.js";
import { type Dict, fromJson, isDict, itemsOf, type Value } from "./value.js";

/** A float that may be whole, or a key that an object would move to the front. */
const MAY_LOSE_FORM = /\d[.eE]|"\d+"\s*:/;

/** JSON text as a value, with `1.0` still a float and its keys in their order. */
export function readValue(text: string, source?: string): Value {
  const json = parseJson(text, source);
  if (!MAY_LOSE_FORM.test(text)) return fromJson(json);
  const root: Value[] = [];
  const open: (Value[] | Dict)[] = [root];
  let key = "";
  const add = (value: Value): void => {
    const parent = open.at(-1) ?? root;
    if (Array.isArray(parent)) parent.push(value);
    else parent.set(key, value);
  };
  const begin = (container: Value[] | Dict): undefined => {
    add(container);
    open.push(container);
  };
  visit(
    text,
    {
      onObjectBegin: () => begin(new Map()),
      onArrayBegin: () => begin([]),
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty: (name) => {
        key = name;
      },
      onLiteralValue(value, offset, length) {
        const literal = typeof value === "number" ? text.slice(offset, offset + length) : "";
        add(/^-?\d+$/.test(literal) ? BigInt(literal) : value);
      },
    },
    { allowTrailingComma: true },
  );
  return root[0] ?? null;
}

/** JSON laid out as Python writes it, in ASCII. A float that JSON cannot hold is null. */
export function writeValue(value: Value, indent?: number, margin = ""): string {
  if (typeof value === "string") return writeString(value);
  if (typeof value === "number") return Number.isFinite(value) ? floatText(value) : "null";
  if (typeof value !== "object" || value === null) return String(value);
  const inner = indent === undefined ? "" : margin + " ".repeat(indent);
  const write = (item: Value): string => writeValue(item, indent, inner);
  const members = isDict(value)
    ? [...value].map(([key, item]) => `${writeString(typeof key === "string" ? key : write(key))}: ${write(item)}`)
    : (itemsOf(value) ?? []).map(write);
  const [open, close] = isDict(value) ? "{}" : "[]";
  if (indent === undefined || members.length === 0) return `${open}${members.join(", ")}${close}`;
  return `${open}\n${inner}${members.join(`,\n${inner}`)}\n${margin}${close}`;
}

function writeString(text: string): string {
  return JSON.stringify(text).replace(/[^ -~]/g, unicodeEscape);
}
