import { plural } from "../../base/index.js";
import { defineCommand } from "../command.js";
import { usageError } from "../parse-arguments.js";
import { openWorkspace, withWorkflowExits, workspaceFlags } from "../workflow-flags.js";

export const command = withWorkflowExits(
  defineCommand({
    details: "Only the journal goes: files that the run wrote stay. A run that is under way is refused.",
    examples: ["haft runs rm digest-20260102-093000-123ab12", "haft runs rm --finished"],
    args: { runId: { help: "Each run's id, or the end of it", optional: true, many: true } },
    flags: { finished: { type: "boolean", help: "Delete every run that finished with no failure" }, ...workspaceFlags },
    async run({ args, flags, io }) {
      if (args.runId.length === 0 && !flags.finished)
        throw usageError("no run is named", "Give its id, or --finished.");
      const workspace = await openWorkspace(flags, io);
      const removed: string[] = [];
      for (const id of args.runId) removed.push(await workspace.removeRun(id));
      for (const run of flags.finished ? await workspace.runs({ onWarning: io.warn }) : [])
        if (run.status === "finished") removed.push(await workspace.removeRun(run.run_id));
      return { json: { removed }, text: `Deleted ${plural(removed.length, "run")}.` };
    },
  }),
);
