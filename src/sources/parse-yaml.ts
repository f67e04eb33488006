import { type Document, parseAllDocuments, visit } from "yaml";
import { enforceNesting, errorMessage, HaftError, isHaftError, type Json, limitError } from "../base/index.js";

/** Far above what shared definitions need, and far below an alias bomb. */
const MOST_ALIAS_USES = 10_000;

/** The documents of a YAML text as JSON values, with every digit kept. Empty documents are left out. */
export function parseYamlDocuments(text: string, source: string): Json[] {
  try {
    const documents = parseAllDocuments(text.replace(/\r\n?/g, "\n"), {
      intAsBigInt: true,
      merge: true,
      schema: "core",
      logLevel: "silent",
    });
    return documents.map((document) => toJson(document, source)).filter((value) => value !== null);
  } catch (cause) {
    if (isHaftError(cause)) throw cause;
    const problem = errorMessage(cause).split("\n")[0]?.replace(/:$/, "");
    throw new HaftError("invalid_input", `${source} is not valid YAML: ${problem}`, {
      hint: "Correct the text at that place.",
      cause,
    });
  }
}

function toJson(document: Document, source: string): Json {
  // The parser's stack ran out.
  if (document.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) throw limitError("nesting", source);
  if (document.errors[0]) throw document.errors[0];
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === "bigint" && Number.isSafeInteger(Number(scalar.value))) {
        scalar.value = Number(scalar.value);
      }
    },
  });
  const value: Json = document.toJS({ maxAliasCount: MOST_ALIAS_USES });
  enforceNesting(value, source);
  return value;
}
