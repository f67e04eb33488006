import { printable } from "../../base/index.js";
import { type OutlineEntry, toMermaid, type WorkflowDescription } from "../../workflow/node.js";
import { defineCommand } from "../command.js";
import { openWorkspace, withWorkflowExits, workspaceFlags } from "../workflow-flags.js";

export const command = withWorkflowExits(
  defineCommand({
    details: "Nothing is run, and no key is needed.",
    examples: ["haft show digest", "haft show digest --mermaid > digest.mmd"],
    args: { workflow: { help: "The workflow's name" } },
    flags: { mermaid: { type: "boolean", help: "Print the flow as a Mermaid chart" }, ...workspaceFlags },
    async run({ args, flags, io }) {
      const description = await (await openWorkspace(flags, io)).describe(args.workflow);
      for (const warning of description.warnings) io.warn(warning);
      const mermaid = flags.mermaid ? toMermaid(description) : undefined;
      return { json: { ...description, mermaid }, text: printable(mermaid ?? describe(description)) };
    },
  }),
);

function describe({ path, schema_version, agents, default_agent, processes, inputs }: WorkflowDescription): string {
  const section = (title: string, lines: string[]): string =>
    [title, ...(lines.length > 0 ? lines : ["(none)"])].join("\n  ");
  const agentLines = agents.map(({ name, type, model }) => `${name}: ${type} ${model ?? "(the default model)"}`);
  return [
    `${path}\nschema_version: ${schema_version}`,
    section("agents", default_agent === null ? agentLines : [...agentLines, `default: ${default_agent}`]),
    section("processes", processes.flatMap(outlineLines)),
    section("inputs", inputs),
  ].join("\n\n");
}

function outlineLines({ type, name, detail, children }: OutlineEntry): string[] {
  const line = `${type}${name && `: ${name}`}${detail && `  (${detail.replace(/\s+/g, " ")})`}`;
  return [line, ...children.flatMap(outlineLines).map((inner) => `  ${inner}`)];
}
