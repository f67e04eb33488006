import { listSome, plural } from "../base/index.js";
import { argumentsView, foldName, NameTable, type Tool, type TypeView } from "../tools/index.js";
import type { Format } from "./format.js";
import { type Row, rows } from "./shared/fields.js";

export interface HiddenField {
  tool: string;
  /** Such as `items[].sku`. */
  path: string;
  required: boolean;
}

export const MOST_LISTED = 3;
/** In a longer text, searching for each name is slower than listing its words. */
const SHORT_TEXT = 50_000;

/** The fields that a format leaves out by design, and any other whose name is nowhere in its text. */
export function hiddenFields(tools: readonly Tool[], format: Format, text: string): HiddenField[] {
  if (!format.hides && text.length < SHORT_TEXT && tools.every((tool) => showsAll(argumentsView(tool), text)))
    return [];
  const mentions = mentionsIn(text);
  const isHidden = ({ name, depth }: Row): boolean =>
    format.hides === "arguments" || (format.hides === "nested" && depth > 0) || !mentions(name);
  return tools.flatMap((tool) =>
    rows(argumentsView(tool).fields)
      .filter((row) => row.type.kind !== "never" && isHidden(row))
      .map(({ path, required }) => ({ tool: tool.name, path, required })),
  );
}

/** The usual case, which is quick to see: every name stands in the text as a word, just as it was declared. */
function showsAll(type: TypeView, text: string): boolean {
  const shows = (inner: TypeView): boolean => showsAll(inner, text);
  if (type.kind === "array") return type.prefix.every(shows) && shows(type.items);
  if (type.kind === "union") return type.options.every(shows);
  if (type.kind !== "object") return true;
  return (
    type.fields.every((field) => hasWord(text, field.name) && shows(field.type)) && (!type.rest || shows(type.rest))
  );
}

function hasWord(text: string, name: string): boolean {
  if (!/^[\w-]+$/.test(name)) return false;
  for (let at = text.indexOf(name); at !== -1; at = text.indexOf(name, at + name.length)) {
    if (!/[\w\u0080-\uffff-]/.test(text.charAt(at - 1) + text.charAt(at + name.length))) return true;
  }
  return false;
}

function mentionsIn(text: string): (name: string) => boolean {
  const runs = [...new Set(text.match(/[\p{L}\p{M}\p{N}_-]+/gu))].map(foldName);
  // Names that fold alike are told apart by a number.
  const words = new Set(runs.flatMap((run) => [run, run.replace(/\d$/, "")]));
  const table = new NameTable([]);
  return (name) =>
    words.has(foldName(name)) ||
    words.has(foldName(table.show(name, "snake"))) ||
    (/[^\w-]|^$/.test(name) && name.split(/[^\p{L}\p{N}_-]+/u).every((part) => text.includes(part)));
}

export function hiddenWarning(format: Format, hidden: readonly HiddenField[]): string {
  const required = hidden.filter((field) => field.required);
  const paths = (required.length > 0 ? required : hidden).map(({ tool, path }) => `${tool}.${path}`);
  const count = `${plural(hidden.length, "field")}, ${required.length} required`;
  return `${format.id} hides ${count} (${listSome(paths, MOST_LISTED)}), so the model has to guess them. xml_schema and typescript show every field.`;
}
