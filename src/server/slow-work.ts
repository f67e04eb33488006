import { argumentsView, type Tool, type TypeView } from "../tools/index.js";

// What makes a small body slow to answer, so that it belongs on a thread.

/** The parser tries each syntax wherever it may start, so a reply costs far more than as much of anything else. */
const LONG_REPLY_CHARS = 8192;
const MANY_REFERENCES = 16;

export function isLongReply(text: unknown): boolean {
  return typeof text === "string" && text.length > LONG_REPLY_CHARS;
}

/** References to references multiply. They are counted without their quotes, which tools sent as text escape. */
export function hasManyReferences(body: string): boolean {
  return body.split("$ref", MANY_REFERENCES).length === MANY_REFERENCES;
}

/** Checking a value against a recursive union can take twice as long, or more, for each level of the value. */
export function isRecursive(tool: Tool): boolean {
  return meetsItself(argumentsView(tool));
}

function meetsItself(type: TypeView | undefined): boolean {
  switch (type?.kind) {
    case "array":
      return [...type.prefix, type.items].some(meetsItself);
    case "object":
      return meetsItself(type.rest) || type.fields.some((field) => meetsItself(field.type));
    case "union":
      return type.options.some(meetsItself);
    default:
      return type?.kind === "ref";
  }
}
