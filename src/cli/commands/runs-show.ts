import { formatCount, plural, printable, stringifyJson, truncate } from "../../base/index.js";
import { defineCommand } from "../command.js";
import { table } from "../table.js";
import { openWorkspace, withWorkflowExits, workspaceFlags } from "../workflow-flags.js";

const MOST_STEPS = 50;

export const command = withWorkflowExits(
  defineCommand({
    details: "`haft eval` reads the journal that it names as a trace.",
    examples: ["haft runs show digest-20260102-093000-123ab12", "haft runs show ab12 --json"],
    args: { runId: { help: "The run's id, or the end of it" } },
    flags: workspaceFlags,
    async run({ args, flags, io }) {
      const run = await (await openWorkspace(flags, io)).showRun(args.runId);
      const facts = Object.entries({
        run: run.run_id,
        status: run.status + (run.resumptions > 0 ? `, after ${plural(run.resumptions, "resumption")}` : ""),
        started: run.started_at,
        time: `${run.duration_s.toFixed(1)} s`,
        calls: `${formatCount(run.model_calls)} to models, ${formatCount(run.tool_calls)} to tools`,
        tokens: `${formatCount(run.prompt_tokens)} prompt, ${formatCount(run.completion_tokens)} reply`,
        cost: run.cost?.toFixed(4),
        inputs: truncate(stringifyJson(run.inputs), 200),
        journal: run.path,
        error: run.error,
      }).flatMap(([name, value]) => (value ? `${name.padEnd(8)} ${value}` : []));
      const numbers = ["seconds", "calls", "tools", "tokens"].map((title) => ({ title, align: "right" as const }));
      const rows = run.steps
        .slice(0, MOST_STEPS)
        .map((step) => [
          printable(step.where),
          step.finished ? "finished" : "unfinished",
          step.duration_s.toFixed(2),
          ...[step.model_calls, step.tool_calls, step.prompt_tokens + step.completion_tokens].map(formatCount),
        ]);
      const parts = [
        printable(facts.join("\n")),
        rows.length > 0 && table(["step", "status", ...numbers], rows, io),
        run.steps.length > rows.length && `and ${formatCount(run.steps.length - rows.length)} more, which --json lists`,
        printable(run.failures.map(({ where, error }) => `failed: ${where}: ${error}`).join("\n")),
      ];
      return { json: run, text: parts.filter(Boolean).join("\n\n") };
    },
  }),
);
