import { formatCount, printable } from "../../base/index.js";
import { defineCommand } from "../command.js";
import { table } from "../table.js";
import { openWorkspace, withWorkflowExits, workspaceFlags } from "../workflow-flags.js";

export const command = withWorkflowExits(
  defineCommand({
    details: "The newest comes first.",
    examples: ["haft runs list", "haft runs list digest --json"],
    args: { workflow: { help: "Only this workflow's runs", optional: true } },
    flags: workspaceFlags,
    async run({ args, flags, io }) {
      const runs = await (await openWorkspace(flags, io)).runs({ workflow: args.workflow, onWarning: io.warn });
      const numbers = ["seconds", "calls", "tokens", "cost"].map((title) => ({ title, align: "right" as const }));
      const rows = runs.map((run) => [
        ...[run.run_id, run.status, `${run.started_at.slice(0, 19).replace("T", " ")}`].map(printable),
        run.duration_s.toFixed(1),
        formatCount(run.model_calls),
        formatCount(run.prompt_tokens + run.completion_tokens),
        run.cost?.toFixed(4),
      ]);
      const text =
        runs.length > 0 ? table(["run", "status", "started (UTC)", ...numbers], rows, io) : "There are no runs.";
      return { json: runs, text };
    },
  }),
);
