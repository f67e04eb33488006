import { argumentsView } from "../../tools/index.js";
import type { CallGrammar } from "../grammar/call-grammar.js";
import { choice, NOTHING, sequence } from "../grammar/expression.js";
import { otherName } from "../grammar/keys.js";
import { isName } from "../reading/words.js";

/** Any name with a parenthesis straight after it, since a reader takes tools' names in any spelling. */
export const PYTHON_CALL_START = String.raw`[\w./\-\u0080-\u{10FFFF}]\(`;

export const pythonCall: CallGrammar["call"] = (tool, { values, name, key }) => {
  const keywords = values.arguments(tool, {
    separator: ", ",
    field(field) {
      const written = key(field.name, isName);
      return isName(written) ? sequence(`${written}=`, values.of(field.type, field.name)) : NOTHING;
    },
    extra: (type, object) => sequence(otherName(values.rules, object), "=", values.of(type, "value")),
  });
  const { fields, rest } = argumentsView(tool);
  const needsSpread = fields.some((field) => !isName(field.name)) || (rest !== undefined && rest.kind !== "never");
  const args = choice([keywords, needsSpread ? sequence("**", values.argumentsObject(tool)) : NOTHING]);
  return isName(name(isName)) ? sequence(`${name(isName)}(`, values.rules.named(tool.name, args), ")") : NOTHING;
};
