import { isHaftError, plural } from "../../base/index.js";
import type { Spend } from "../../jobs/index.js";
import {
  type Connections,
  checkWorkflow,
  type FinishedRun,
  GUARD_LEVELS,
  queuedMaps,
  type RunOptions,
  runWorkflow,
} from "../../workflow/node.js";
import { defineCommand, EXIT, type Flag, type FlagValues } from "../command.js";
import { containTools } from "../contain-tools.js";
import type { Io } from "../io.js";
import {
  describeCheck,
  describeResults,
  RunPrinter,
  reportFailedItems,
  resumeCommand,
} from "../output/workflow-run.js";
import { usageError } from "../parse-arguments.js";
import { QUEUED_ITEMS, redisFlag, withWorkers } from "../redis-flags.js";
import { telemetryFlags, telemetryFrom } from "../telemetry-flags.js";
import {
  failureOutcome,
  modelOptions,
  openWorkspace,
  permissionFlags,
  withWorkflowExits,
  workspaceFlags,
} from "../workflow-flags.js";
import { jsonInputFlags, readInputs } from "../workflow-inputs.js";

const runFlags = {
  arg: { type: "list", value: "KEY=VALUE", help: "An input, read as JSON if it can be; may be repeated" },
  ...jsonInputFlags,
  output: { type: "string", value: "PATH", help: "Print only this result, such as outputs/draft" },
  jsonOutput: { type: "boolean", help: "Print every section of the results as JSON" },
  quiet: { type: "boolean", short: "q", help: "Report no progress" },
  dryRun: { type: "boolean", help: "Check all that can be checked without a model, and stop" },
  ...permissionFlags,
  resume: {
    type: "boolean",
    takesArgument: true,
    help: "Go on with the run RUN_ID, or the latest unfinished one with these inputs",
  },
  allowChanges: { type: "boolean", help: "Resume though the workflow or a source file has changed" },
  inFlight: { type: "string", choices: ["repeat", "skip"], help: "What to do with a write that may have happened" },
  concurrency: { type: "integer", min: 1, value: "N", help: "How many items of a map run at once" },
  timeout: { type: "number", min: 0.001, value: "SECONDS", help: "The deadline for the run" },
  stepTimeout: { type: "number", min: 0.001, value: "SECONDS", help: "The deadline for a step that has none" },
  rpm: { type: "number", min: 0.001, value: "N", help: "The most requests a minute, retries included" },
  maxTokens: { type: "integer", min: 1, value: "N", help: "Stop before the run, with its resumptions, spends more" },
  maxCost: { type: "number", min: 0, value: "AMOUNT", help: "Stop before the run, with its resumptions, costs more" },
  priceIn: {
    type: "number",
    min: 0,
    value: "AMOUNT",
    help: "For a million prompt tokens, if the provider has no prices",
  },
  priceOut: { type: "number", min: 0, value: "AMOUNT", help: "For a million reply tokens" },
  guard: { type: "string", choices: GUARD_LEVELS, help: "Strip hidden instructions from the tools first" },
  noProfile: { type: "boolean", help: "Ignore what `ab-test --save` stored for the models" },
  yes: { type: "boolean", short: "y", help: "Approve every tool call without asking" },
  ...telemetryFlags,
  redis: { ...redisFlag, help: "Send the items of maps to `haft worker` processes through this Redis" },
  ...workspaceFlags,
} as const satisfies Record<string, Flag>;

type RunFlags = FlagValues<typeof runFlags>;

export const command = withWorkflowExits(
  defineCommand({
    details:
      "Every finished call and write goes into a journal, so a run that stops can be resumed without paying again.\nExit codes: 0 done, 1 the run or an item failed, 2 a fault of the flags or the workspace.",
    examples: [
      "haft run digest --arg topic=otters --allow-writes",
      "haft run digest --json-file args.json --concurrency 8 --max-tokens 200000",
      "haft run digest --resume",
    ],
    args: { workflow: { help: "The workflow's name" }, runId: { help: "With --resume, the run", optional: true } },
    flags: runFlags,
    refuse: (error, words, io) => failureOutcome(error, { jsonOutput: words.includes("--json-output") }, io),
    async run({ args, flags, io }) {
      if (args.runId !== undefined && !flags.resume)
        throw usageError(`unexpected argument "${args.runId}"`, "Give an input as --arg KEY=VALUE.");
      const { layout } = await openWorkspace(flags, io);
      const inputs = await readInputs(flags, io);
      const options = { ...runOptions(flags, io), resume: args.runId ?? flags.resume, output: flags.output };
      if (flags.dryRun) return describeCheck(await checkWorkflow(layout, args.workflow, inputs, options), flags, io);

      const printer = new RunPrinter(io, flags);
      const offerResuming = (error?: unknown): void => {
        const next = { ...flags, ...flagsToChange(error) };
        if (printer.runId) io.note(`Resume it with: ${resumeCommand(args.workflow, printer.runId, runFlags, next)}`);
      };
      const release = containTools(io);
      try {
        const live = { ...options, onEvent: printer.print, signal: io.interruption() };
        const start = (wrappers: Connections): Promise<FinishedRun> =>
          withWorkers(flags.redis, io, (dispatcher) => {
            const mapRunner =
              dispatcher && queuedMaps(dispatcher, { concurrency: QUEUED_ITEMS, approve: options.approve });
            return runWorkflow(layout, args.workflow, inputs, { ...live, ...wrappers, mapRunner });
          });
        const finished = await traced(args.workflow, flags, io, start).finally(printer.finish);
        const { failures, spent } = finished;
        const text = describeResults(finished, flags, io);
        if (!flags.quiet && spent.requests > 0)
          io.note(
            `${plural(spent.requests, "request")}, ${plural(spent.tokens, "token")}${spent.cost ? `, cost ${Number(spent.cost.toPrecision(3))}` : ""}`,
          );
        if (failures.length === 0) return { text };
        reportFailedItems(failures, io);
        offerResuming();
        return { text, exitCode: EXIT.checkFailed };
      } catch (error) {
        const outcome = failureOutcome(error, flags, io, printer.runId);
        offerResuming(error);
        return outcome;
      } finally {
        release();
      }
    },
  }),
);

function runOptions(flags: RunFlags, io: Io): RunOptions {
  const { allowWrites, allowChanges, inFlight, concurrency, rpm, maxTokens, maxCost, guard, noProfile } = flags;
  const { priceIn: input, priceOut: output } = flags;
  if ((input === undefined) !== (output === undefined))
    throw usageError("only one price is given", "Give both --price-in and --price-out.");
  return {
    ...{ allowWrites, allowChanges, inFlight, concurrency, rpm, maxTokens, maxCost, guard, noProfile },
    ...modelOptions(io),
    allowPaths: flags.allowPath,
    allowHosts: flags.allowHost,
    timeoutMs: flags.timeout && flags.timeout * 1000,
    stepTimeoutMs: flags.stepTimeout && flags.stepTimeout * 1000,
    prices: input === undefined || output === undefined ? undefined : { input, output },
    approve: flags.yes ? () => true : askInTurn(io),
  };
}

/** Runs it under one span, if the flags ask for spans. */
async function traced(
  name: string,
  flags: RunFlags,
  io: Io,
  start: (wrappers: Connections) => Promise<FinishedRun>,
): Promise<FinishedRun> {
  const telemetry = await telemetryFrom(flags, io);
  if (!telemetry) return start({});
  const { inSpan, traceModel, traceTools } = await import("../../telemetry/index.js");
  const attributes = { "gen_ai.operation.name": "invoke_workflow", "gen_ai.workflow.name": name };
  return inSpan(telemetry, `invoke_workflow ${name}`, { attributes }, () =>
    start({ wrapModel: (model) => traceModel(model, telemetry), wrapTools: (tools) => traceTools(tools, telemetry) }),
  ).finally(() => telemetry.flush());
}

/** Items that run side by side must not ask at the same time. */
function askInTurn(io: Io): RunOptions["approve"] {
  let prompt: Promise<NonNullable<RunOptions["approve"]>> | undefined;
  let asked: Promise<unknown> = Promise.resolve();
  return (call) => {
    const ready = prompt ?? import("../ask-approval.js").then(({ approvalPrompt }) => approvalPrompt(io));
    const answer = asked.then(async () => (await ready)(call));
    [prompt, asked] = [ready, answer];
    return answer;
  };
}

/** A flag that stopped the run would stop it again. */
function flagsToChange(error: unknown): Partial<RunFlags> {
  if (!isHaftError(error)) return {};
  if (error.details.output !== undefined) return { output: undefined };
  if (error.code !== "cap_reached") return {};
  const { cap, limit, spent } = error.details as { cap: "tokens" | "cost"; limit: number; spent: Spend };
  const raised = 2 * Math.max(limit, spent[cap]);
  return cap === "tokens" ? { maxTokens: raised } : { maxCost: Number(raised.toPrecision(6)) };
}
