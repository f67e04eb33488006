import { unknownIdError } from "../base/index.js";
import { codeFormats } from "./code/index.js";
import { configFormats } from "./config/index.js";
import type { Format } from "./format.js";
import { grammarFormats } from "./grammar/index.js";
import { idlFormats } from "./idl/index.js";
import { jsonFormats } from "./json/index.js";
import { markupFormats } from "./markup/index.js";
import { novelFormats } from "./novel/index.js";
import { OWN_FORMATS } from "./own.js";
import { proseFormats } from "./prose/index.js";
import { tabularFormats } from "./tabular/index.js";
import { vendorFormats } from "./vendor/index.js";
import { yamlFormats } from "./yaml/index.js";

export const FORMATS: readonly Format[] = [
  ...jsonFormats,
  ...yamlFormats,
  ...codeFormats,
  ...idlFormats,
  ...configFormats,
  ...markupFormats,
  ...tabularFormats,
  ...proseFormats,
  ...grammarFormats,
  ...vendorFormats,
  ...novelFormats,
];

const EVERY_FORMAT = [...FORMATS, ...OWN_FORMATS];

/** The eight formats that the study measured on every model. */
export const CORE_FORMAT_IDS: readonly string[] = [
  "xml_schema",
  "natural_language",
  "python_stub",
  "json_schema_openai",
  "yaml_schema",
  "typescript",
  "markdown_table",
  "json_minimal",
];

/** The format with this id. A format of the caller's own is returned as it is. */
export function getFormat(id: string | Format): Format {
  if (typeof id === "object" && id !== null) return id;
  const format = EVERY_FORMAT.find((candidate) => candidate.id === id);
  if (format) return format;
  const known = EVERY_FORMAT.map((candidate) => candidate.id);
  throw unknownIdError("format", String(id), known, {
    code: "unknown_format",
    listing: "Run `haft evidence formats` to list them.",
  });
}
