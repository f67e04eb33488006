import type { JsonObject } from "../../base/index.js";
import { schemaView } from "../../tools/index.js";
import { spacedJson } from "../notations/spaced-json.js";
import { NOTHING } from "./expression.js";
import { Rules } from "./rules.js";
import { Values } from "./values.js";
import { writeGbnf } from "./write-gbnf.js";

/** The GBNF of a reply that is one JSON value of `schema`, or `undefined` if no value fits it. */
export function compileValueGrammar(schema: JsonObject): string | undefined {
  const value = new Values(new Rules(), spacedJson, "flexible").of(schemaView(schema), "value");
  return value === NOTHING ? undefined : writeGbnf(value);
}
