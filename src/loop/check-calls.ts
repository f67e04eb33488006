import { errorMessage, isObject, listSome, nearest, truncate, tryParseJson } from "../base/index.js";
import type { ParsedCall } from "../protocols/index.js";
import { argumentsView, describeProblems, type Tool, type ValidateOptions, validateArguments } from "../tools/index.js";
import type { Execution, PendingCall } from "./records.js";

/** A call that may run: its tool, and its arguments as the tool's own schema transforms them. */
export interface Runnable {
  call: PendingCall;
  tool: Tool;
  input: unknown;
}

/** A call that may run, or one that is already settled. */
export type Checked = Runnable | Execution;

const MOST_PROBLEMS = 8;
const MOST_NAMES = 20;

/** Clears a call to run, or settles it with the correction that the model will get. */
export async function checkCall(
  parsed: ParsedCall,
  id: string,
  tools: readonly Tool[],
  options: ValidateOptions,
): Promise<Checked> {
  // The text is the record that survives being stored as JSON, and the tool gets a copy of its own.
  const args = tryParseJson(parsed.arguments_json);
  const call = { id, name: parsed.name, arguments: parsed.arguments, arguments_json: parsed.arguments_json };
  const invalid = (error: string, validation = parsed.validation): Execution => ({
    ...call,
    ok: false,
    status: "invalid",
    error,
    validation,
  });
  const tool = tools.find(({ name }) => name === parsed.name);
  if (!tool && parsed.name !== "") return invalid(noSuchTool(parsed.name, tools));
  if (!tool || !parsed.accepted || !isObject(args))
    return invalid(`Not run: ${parsed.reason}. Write the whole call again.`);

  // Checked again, since a paused run may be resumed with other tools.
  const validation = validateArguments(tool, args, options);
  if (!validation.ok) {
    const names = argumentsView(tool).fields.map((field) => field.name);
    const listing = validation.unknown_args.length > 0 ? ` Its parameters are: ${list(names) || "none"}.` : "";
    return invalid(correction(describeProblems(validation)) + listing, validation);
  }
  try {
    const checked = (await tool.validator?.["~standard"].validate(args)) ?? { value: args, issues: undefined };
    if (!checked.issues) return { call, tool, input: checked.value };
    const problems = checked.issues.map(({ path = [], message }) => {
      const steps = path.map((step) => String(typeof step === "object" ? step.key : step));
      return `${steps.join(".") || "arguments"}: ${message}`;
    });
    return invalid(correction(problems), {
      ...validation,
      ok: false,
      constraint_errors: problems,
      n_errors: problems.length,
    });
  } catch (error) {
    return invalid(correction([errorMessage(error)]));
  }
}

export function isRunnable(item: Checked): item is Runnable {
  return "tool" in item;
}

function correction(problems: readonly string[]): string {
  const listed = listSome(problems, MOST_PROBLEMS, "; ");
  return `Not run, as its arguments are invalid. ${listed}${/[.?!]$/.test(listed) ? "" : "."}`;
}

function noSuchTool(name: string, tools: readonly Tool[]): string {
  const names = tools.map((tool) => tool.name);
  const meant = nearest(name, names);
  return `There is no tool named ${JSON.stringify(truncate(name, 100))}. ${meant ? `Did you mean ${meant}?` : `The tools are: ${list(names)}.`}`;
}

function list(names: readonly string[]): string {
  return [...names.slice(0, MOST_NAMES), ...(names.length > MOST_NAMES ? ["…"] : [])].join(", ");
}
