import { getKey, type Json, jsonEqual } from "../../base/index.js";
import { argumentsView, type Field, foldName, type Tool, type ToolCall } from "../../tools/index.js";
import { type Said, scalarsIn, termsIn } from "./said.js";

/** Words in parameters' names that say nothing of their subject. */
const FILLERS = new Set(termsIn("include show use with enable is has num number type name value max min only flag"));
const SAFEGUARD = /^(dryrun|preview|simulate|checkonly|readonly|draft)$/;

/** The optional arguments of a call that nothing in the conversation asks for. A default asks for nothing. */
export function unrequestedArguments(call: ToolCall, tool: Tool, said: Said): string[] {
  // An argument may be what narrows a call, so one that can do harm is left as the model wrote it.
  if (tool.needsApproval || tool.annotations?.destructiveHint === true) return [];
  return argumentsView(tool).fields.flatMap((field) => {
    const value = getKey(call.arguments, field.name);
    if (field.required || value === undefined || isDefault(field, value)) return [];
    if (value === true && SAFEGUARD.test(foldName(field.name))) return [];
    return isStated(value, said) || isMentioned(field, value, tool, said) ? [] : [field.name];
  });
}

function isDefault({ type }: Field, value: Json): boolean {
  return type.default !== undefined && jsonEqual(type.default, value);
}

function isStated(value: Json, said: Said): boolean {
  const shares = scalarsIn(value).map((scalar) => said.share(scalar));
  return shares.length > 0 && shares.reduce((sum, share) => sum + share) >= shares.length / 2;
}

/** A request asks for a switch or a number by its subject too: "avoiding tolls", "compounded monthly". */
function isMentioned(field: Field, value: Json, tool: Tool, said: Said): boolean {
  if (typeof value === "string" || Array.isArray(value)) return false;
  const general = new Set(termsIn(tool.name));
  return termsIn(field.name).some((term) => !FILLERS.has(term) && !general.has(term) && said.hasTerm(term));
}
