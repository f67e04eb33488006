import { defineCommand } from "../command.js";
import { pluginFlags, toolNamed, withPlugin } from "../plugin-flags.js";
import { withWorkflowExits } from "../workflow-flags.js";

export const command = withWorkflowExits(
  defineCommand({
    examples: ["haft tools schema AddNumbers --plugin math"],
    args: { tool: { help: "The tool's name" } },
    flags: pluginFlags,
    run: ({ args, flags, io }) => withPlugin(flags, io, (tools) => ({ json: toolNamed(args.tool, tools).inputSchema })),
  }),
);
