import {
  HaftError,
  isObject,
  type Json,
  type JsonObject,
  listSome,
  stringifyJson,
  truncate,
} from "../../base/index.js";
import { parseReply } from "../../protocols/index.js";
import { coerceArguments, describeProblems, renestArguments, type Tool, validateArguments } from "../../tools/index.js";

/** The server is the judge of arguments that its schema does not forbid. */
const OPEN = { undeclared: "allow" } as const;
const NAME_KEYS = ["name", "tool", "tool_name", "toolName"];
const ARGUMENT_KEYS = ["arguments", "args", "parameters", "params", "input"];
const MOST_PROBLEMS = 8;
const LONGEST_SCHEMA = 4000;

export interface WrittenCall {
  name: string;
  arguments: Json;
}

/** The call inside the arguments of `call_tool`. Models rename its two fields, and put arguments beside the name. */
export function readCall(envelope: JsonObject): WrittenCall {
  const nameKey = NAME_KEYS.find((key) => typeof envelope[key] === "string");
  const hint = 'Write {"name": "...", "arguments": {...}}, with a name from search_tools.';
  if (!nameKey) throw new HaftError("invalid_input", "Not run, as no tool is named", { hint });
  const { [nameKey]: name, ...rest } = envelope;
  const { arguments: given, ...beside } = rest;
  const [only, ...others] = Object.keys(beside);
  const isEmpty = given === undefined || given === null || (isObject(given) && Object.keys(given).length === 0);
  if (only === undefined) return { name: String(name), arguments: given ?? {} };
  if (isEmpty) {
    const inner = others.length === 0 && ARGUMENT_KEYS.includes(only) ? beside[only] : undefined;
    return { name: String(name), arguments: isObject(inner) ? inner : beside };
  }
  // Dropping a stray `dry_run` would do harm, and so might passing it on.
  throw new HaftError("invalid_input", `Not run, as ${JSON.stringify(truncate(only, 100))} is outside "arguments"`, {
    hint,
  });
}

/** Arguments that fit the tool's schema, and what was done to them. Throws the correction for a model if there are none. */
export function repairArguments(tool: Tool, written: Json): { value: JsonObject; repairs: string[] } {
  const decoded = typeof written === "string" ? decode(tool, written) : { value: written, repairs: [] };
  if (!isObject(decoded.value)) throw invalid(tool, ["arguments: must be an object"]);
  const { value, repairs: conversions } = coerceArguments(tool, decoded.value);
  const repairs = [...decoded.repairs, ...conversions];
  const validation = validateArguments(tool, value, OPEN);
  if (validation.ok) return { value, repairs };
  const renested = renestArguments(tool, value);
  if (!validateArguments(tool, renested.value, OPEN).ok) throw invalid(tool, describeProblems(validation));
  return { value: renested.value, repairs: [...repairs, ...renested.moved.map((key) => `renested:${key}`)] };
}

/** Arguments sent as text are read as a model's own are, with their syntax mended. */
function decode(tool: Tool, text: string): { value: Json; repairs: string[] } {
  const nativeCalls = [{ name: tool.name, arguments_json: text }];
  const [call] = parseReply("", { tools: [tool], protocol: "auto", validate: false, nativeCalls }).calls;
  if (!call?.accepted) throw invalid(tool, [`arguments: ${call?.reason ?? "must be an object"}`]);
  return { value: call.arguments, repairs: ["string_to_object:arguments", ...call.repairs] };
}

function invalid({ name, inputSchema }: Tool, problems: readonly string[]): HaftError {
  const message = `Not run, as the arguments of ${name} are invalid. ${listSome(problems, MOST_PROBLEMS, "; ")}`;
  const schema = stringifyJson(inputSchema);
  // The search that showed the schema may be long gone from the model's context.
  const hint =
    schema.length > LONGEST_SCHEMA ? "See its inputSchema with search_tools." : `Its inputSchema is ${schema}`;
  return new HaftError("invalid_input", message, { hint });
}
