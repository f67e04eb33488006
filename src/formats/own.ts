import type { Field } from "../tools/index.js";
import { type Format, family, type ToolView } from "./format.js";
import { PLAIN_NAMES } from "./naming.js";
import { note } from "./shared/notes.js";
import { spell } from "./shared/spell.js";
import { SIGNATURE } from "./shared/spellings.js";
import { join, key, lines, oneLine } from "./shared/text.js";

function briefLines({ name, description, fields }: ToolView): string {
  const parameter = (field: Field): string => {
    const heading = `- ${key(field.name)} (${join(", ", spell(field.type, SIGNATURE), !field.required && "optional")})`;
    return join(": ", heading, note(field, { spelling: SIGNATURE }));
  };
  return lines(join(": ", name, oneLine(description)), fields.map(parameter));
}

/** Formats that are not the study's. They are kept apart, so that its counts and comparisons hold. */
export const OWN_FORMATS: readonly Format[] = family("prose", [
  {
    id: "brief_lines",
    name: "Brief lines",
    summary: "A line for each tool and each parameter, with every description and little else",
    defaultProtocol: "tool_call_list",
    opening:
      "You call tools to carry out the user's request. Take each value from the request, and leave out optional arguments that it does not give.",
    identifiers: PLAIN_NAMES,
    render: (tools) => tools.map(briefLines).join("\n\n"),
  },
]);
