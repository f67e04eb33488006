import { printable } from "../../base/index.js";
import { defineCommand } from "../command.js";
import { pluginFlags, withPlugin } from "../plugin-flags.js";
import { withWorkflowExits } from "../workflow-flags.js";

export const command = withWorkflowExits(
  defineCommand({
    examples: ["haft tools list --plugin math", "haft tools list --module my_package.tools:create_tools"],
    flags: pluginFlags,
    run: ({ flags, io }) =>
      withPlugin(flags, io, (tools) => ({
        json: tools.map(({ name, description }) => ({ name, description })),
        text: printable(
          tools
            .map(({ name, description }) => [name, description.trim().split("\n")[0]].filter(Boolean).join(" - "))
            .join("\n"),
        ),
      })),
  }),
);
