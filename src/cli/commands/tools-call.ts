import { errorMessage, HaftError, type JsonObject, parseJson, printable, stringifyJson } from "../../base/index.js";
import { textOf } from "../../models/index.js";
import { coerceArguments, describeProblems, isToolOutput, type Tool, validateArguments } from "../../tools/index.js";
import { toPlainData } from "../../traces/index.js";
import { writeValue } from "../../workflow/node.js";
import { defineCommand } from "../command.js";
import { pluginFlags, toolNamed, withPlugin } from "../plugin-flags.js";
import { withWorkflowExits } from "../workflow-flags.js";
import { jsonInputFlags, readInputs } from "../workflow-inputs.js";

export const command = withWorkflowExits(
  defineCommand({
    details: "The arguments are checked first. The exit code is 1 if they are invalid, or if the tool fails.",
    examples: [`haft tools call AddNumbers --plugin math --json '{"a": 2, "b": 3}'`],
    args: { tool: { help: "The tool's name" } },
    flags: { ...jsonInputFlags, ...pluginFlags },
    async run({ args, flags, io }) {
      const given = parseJson(writeValue(await readInputs(flags, io))) as JsonObject;
      const text = await withPlugin(flags, io, async (tools) => {
        const tool = toolNamed(args.tool, tools);
        return callTool(tool, await checkedInput(tool, given));
      });
      return { text: `${io.stdout.isTTY ? printable(text) : text}\n` };
    },
  }),
);

async function checkedInput(tool: Tool, given: JsonObject): Promise<unknown> {
  const { value } = coerceArguments(tool, given);
  const problems = describeProblems(validateArguments(tool, value));
  const checked =
    problems.length > 0
      ? undefined
      : ((await tool.validator?.["~standard"].validate(value)) ?? { value, issues: undefined });
  if (checked && !checked.issues) return checked.value;
  const all = [...problems, ...(checked?.issues?.map(({ message }) => message) ?? [])];
  throw new HaftError("invalid_input", `the arguments of ${tool.name} are not valid: ${all.join("; ")}`, {
    hint: "`haft tools schema` shows what it takes.",
  });
}

async function callTool(tool: Tool, input: unknown): Promise<string> {
  try {
    const result = await tool.execute?.(input, {
      signal: new AbortController().signal,
      callId: "call00001",
      context: undefined,
    });
    if (!isToolOutput(result))
      return typeof result === "string" ? result : stringifyJson(toPlainData(result, "the result"), 2);
    if (result.is_error) throw new Error(textOf(result.content));
    return result.content.map((part) => (part.type === "text" ? part.text : `[${part.media_type}]`)).join("\n");
  } catch (cause) {
    throw new HaftError("tool_failed", `${tool.name} failed: ${errorMessage(cause)}`, {
      hint: "Check its arguments.",
      cause,
    });
  }
}
