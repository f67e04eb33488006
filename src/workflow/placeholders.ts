import { HaftError } from "../base/index.js";
import { strip, toText } from "./values/python-text.js";
import type { Value } from "./values/value.js";

const PLACEHOLDER = /\{([\p{L}\p{N}_/]+)\}/gu;
/** In a path, a backslash inside braces reads as a slash. */
const PATH_PLACEHOLDER = /\{([\p{L}\p{N}_/\\]+)\}/gu;

export interface Lookup {
  find(path: string): Value | undefined;
}

/** Told of each placeholder that names nothing. */
export type OnMissing = (path: string) => void;

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, path = ""]) => path);
}

export function pathPlaceholdersIn(template: string): string[] {
  return [...template.matchAll(PATH_PLACEHOLDER)].map(([, path = ""]) => path.replaceAll("\\", "/"));
}

/** A template's text. A placeholder with no value stays as written. */
export function fillTemplate(template: string, results: Lookup, onMissing: OnMissing): string {
  return template.replace(PLACEHOLDER, (written, path: string) => textAt(path, results, onMissing) ?? written);
}

/** A step's message. A path with no value stays; a bare name goes, and its line with it if nothing else is there. */
export function fillMessage(template: string, results: Lookup, onMissing: OnMissing): string {
  let line = { text: "", lostName: false };
  const lines = [line];
  for (const [at, part] of template.split(PLACEHOLDER).entries()) {
    const text = at % 2 === 0 ? part : (textAt(part, results, onMissing) ?? (part.includes("/") ? `{${part}}` : null));
    const [first, ...rest] = (text ?? "").split("\n");
    line.text += first;
    line.lostName ||= text === null;
    for (const next of rest) {
      line = { text: next, lostName: false };
      lines.push(line);
    }
  }
  return lines
    .filter(({ text, lostName }) => !lostName || strip(text) !== "")
    .map(({ text }) => text)
    .join("\n");
}

/** Text in which every placeholder must have a value. `subject` names it in the error. */
export function fillStrictly(template: string, results: Lookup, subject: string): string {
  return template.replace(PATH_PLACEHOLDER, (written, path: string) => {
    const text = textAt(path.replaceAll("\\", "/"), results, () => {});
    if (text !== undefined) return text;
    throw new HaftError("invalid_input", `${written} in ${subject} has no value`, {
      hint: "Give it with --arg, or correct the name.",
    });
  });
}

/** A path or URL. Braces that are no placeholder are a mistake there. */
export function fillPath(template: string, results: Lookup, subject: string): string {
  const [stray] = /\{[^{}]*\}/.exec(template.replace(PATH_PLACEHOLDER, "")) ?? [];
  if (stray === undefined) return fillStrictly(template, results, subject);
  throw new HaftError("invalid_workflow", `${stray} in ${subject} is not a placeholder`, {
    hint: "A placeholder holds only letters, digits, _ and /.",
  });
}

/** What to tell the user of a placeholder that named nothing. */
export function missingValueWarning(path: string): string {
  const [section, key] = path.split("/");
  const input = section === "inputs" ? key : key === undefined ? path : undefined;
  return `{${path}} has no value.${input ? ` Give it with --arg ${input}=VALUE, or correct the name.` : ""}`;
}

function textAt(path: string, results: Lookup, onMissing: OnMissing): string | undefined {
  const value = results.find(path);
  // `{2}` and `{/}` are far likelier to be part of the text than a mistake.
  if (value === undefined && /^[\p{L}_]/u.test(path)) onMissing(path);
  return value === undefined || value === null ? undefined : toText(value);
}
