import { resolve } from "node:path";
import { profilePath } from "../../advisor/node.js";
import { plural, stringifyJson } from "../../base/index.js";
import {
  type AbTestOptions,
  type AbTestPlan,
  type AbTestReport,
  abTestPage,
  MEASURED_REGIMES,
  planAbTest,
  READINGS,
  runAbTest,
} from "../../measure/index.js";
import { type Journal, openJournal } from "../../measure/node.js";
import { RULES } from "../../protocols/index.js";
import { checkWritable, readJsonRecords, sourceName, writeFileAtomic } from "../../system/node.js";
import { openMeasuredModel, spendingFlags } from "../ab-test-model.js";
import { defineCommand, EXIT, exitCodeFor, type Flag, type FlagValues } from "../command.js";
import { generatorFlags } from "../generator-flags.js";
import type { Io } from "../io.js";
import { modelFlags } from "../model-flags.js";
import { describeAbTest } from "../output/ab-test.js";
import { usageError } from "../parse-arguments.js";
import { createProgress } from "../progress.js";
import { QUEUED_ITEMS, redisFlag, withWorkers } from "../redis-flags.js";
import { saveBest } from "../save-profile.js";
import { fromFlag, openTools } from "../tools-input.js";

const FLAGS = {
  ...modelFlags,
  formats: {
    type: "list",
    commas: true,
    value: "ARM,...",
    help: "Each is ID, ID+PROTOCOL or native (default: the eight core formats)",
  },
  nRequests: {
    type: "integer",
    min: 1,
    value: "N",
    help: "Generated tasks for each arm (default 50; no limit with --adaptive)",
  },
  ...generatorFlags,
  regime: {
    type: "string",
    choices: MEASURED_REGIMES,
    default: "single",
    help: "Tasks that need one call, two, or none",
  },
  toolsFile: { type: "string", value: "PATH", help: "Your own tools, with --examples" },
  from: fromFlag,
  examples: { type: "string", value: "PATH", help: "JSON Lines of requests and their right calls" },
  rule: { type: "string", choices: RULES, default: "symmetric", help: "Where a flat argument counts as nested" },
  rankBy: {
    type: "string",
    choices: READINGS,
    help: "The accuracy that decides (default strict, or lenient with --save)",
  },
  adaptive: { type: "boolean", help: "Drop losing arms early, with the study as a prior" },
  maxRequests: { type: "integer", min: 1, value: "N", help: "The most requests in all (default 200 with --adaptive)" },
  concurrency: {
    type: "integer",
    min: 1,
    value: "N",
    help: "Requests in flight (default 4; with --redis, what the workers take)",
  },
  redis: redisFlag,
  ...spendingFlags,
  maxTokens: {
    type: "integer",
    min: 1,
    default: 512,
    value: "N",
    help: "The longest reply; one that is cut off is wrong",
  },
  save: { type: "boolean", help: "Also measure native, and save the best arm as the model's profile" },
  noCalibration: { type: "boolean", help: "With --save, skip the further requests that calibrate judgement" },
  resume: { type: "boolean", help: "Go on with the latest run that had these settings" },
  out: { type: "string", short: "o", value: "PATH", help: "Write the report as JSON, with every reply; - prints it" },
  html: { type: "string", value: "PATH", help: "Write the report as one offline page" },
} as const satisfies Record<string, Flag>;

type Flags = FlagValues<typeof FLAGS> & { json: boolean };

export const command = defineCommand({
  details:
    "Every arm gets the same tasks. With no endpoint it measures the embedded model. Ctrl-C keeps what was measured.",
  examples: [
    "haft ab-test --base-url http://localhost:11434/v1 --model qwen3:8b --adaptive --save",
    "haft ab-test --formats xml_schema,typescript+xml_call --n-requests 20 --html report.html",
    "haft ab-test --base-url http://localhost:8000/v1 --model my-model --tools-file tools.json --examples examples.jsonl",
  ],
  flags: FLAGS,
  async run({ flags, io }) {
    const ownTasks = await readOwnTasks(flags, io);
    await checkOutputs(flags);
    const { report, profile } = await withWorkers(flags.redis, io, async (dispatcher) => {
      const { model, limiter } = await openMeasuredModel(flags, io, dispatcher);
      if (flags.save) await checkWritable(profilePath(model.id));
      const planned = await planAbTest({
        ...flags,
        examples: undefined,
        ...ownTasks,
        model,
        concurrency: flags.concurrency ?? (dispatcher && QUEUED_ITEMS),
        rankBy: flags.rankBy ?? (flags.save ? "lenient" : "strict"),
        withNative: flags.save,
        onWarning: io.warn,
      });
      const journal = await openJournal(planned.settings, { resume: flags.resume, onWarning: io.warn });
      limiter.keepIn(journal);
      try {
        const measured = await measure(planned, journal, flags, io);
        return { report: measured, profile: flags.save ? await saveBest(measured, planned, flags, io) : null };
      } finally {
        journal.close();
      }
    });

    const json = { ...report, records: flags.out === undefined ? [] : report.records, profile };
    if (flags.out !== undefined && flags.out !== "-") await writeFileAtomic(flags.out, `${stringifyJson(json, 2)}\n`);
    if (flags.html !== undefined) await writeFileAtomic(flags.html, abTestPage(report));
    const exitCode = exitCodeOf(report, io);
    if (flags.out === "-") return { json, exitCode };
    return { json, text: () => describeAbTest(report, { saving: flags.save }, io), exitCode };
  },
});

function exitCodeOf({ interrupted, verdict }: AbTestReport, io: Io): number {
  if (interrupted) return io.interruption().aborted ? EXIT.interrupted : exitCodeFor("cap_reached");
  return verdict === "inconclusive" ? EXIT.endpoint : EXIT.ok;
}

async function readOwnTasks(flags: Flags, io: Io): Promise<Pick<AbTestOptions, "tools" | "examples" | "placeOf">> {
  const { toolsFile, examples: path } = flags;
  if (toolsFile === undefined && path === undefined) return {};
  if (toolsFile === undefined || path === undefined) {
    throw usageError("--tools-file and --examples go together", "Give both, or neither to measure on generated tasks.");
  }
  if (flags.nRequests !== undefined) io.warn("--n-requests is ignored, as each example runs once; see --max-requests");
  const tools = await openTools(toolsFile, flags, io);
  const records = await readJsonRecords(path, { stdin: path === "-" ? io.stdin : undefined });
  const list = records.length === 1 ? records[0]?.value : undefined;
  if (Array.isArray(list))
    return { tools, examples: list, placeOf: (index) => `${sourceName(path)}, example ${index + 1}` };
  return {
    tools,
    examples: records.map(({ value }) => value),
    placeOf: (index) => `${sourceName(path)}, line ${records[index]?.line}`,
  };
}

async function checkOutputs({ out, html, toolsFile, examples }: Flags): Promise<void> {
  if (html === "-") throw usageError("--html writes a file", "Give it a path, such as report.html.");
  const taken = [toolsFile, examples].flatMap((path) => (path === undefined ? [] : resolve(path)));
  for (const path of [out, html]) {
    if (path === undefined || path === "-") continue;
    if (taken.includes(resolve(path)))
      throw usageError(`${path} would be overwritten`, "Give each report a path of its own.");
    taken.push(resolve(path));
    await checkWritable(path);
  }
}

async function measure(plan: AbTestPlan, journal: Journal, flags: Flags, io: Io): Promise<AbTestReport> {
  if (flags.resume) io.note(`Resuming from ${plural(journal.finished.length, "reply", "replies")} in ${journal.path}`);
  const progress = flags.json ? undefined : createProgress(io.stderr, "measuring");
  let report: AbTestReport | undefined;
  try {
    const { finished, add } = journal;
    report = await runAbTest(plan, {
      signal: io.interruption(),
      finished,
      onSample: add,
      onProgress: progress?.update,
    });
    return report;
  } finally {
    progress?.finish();
    const unfinished = !report || report.interrupted || report.errors > 0;
    const change = report?.interrupted && !io.interruption().aborted ? "--resume and a higher cap" : "--resume";
    if (unfinished && journal.canResume())
      io.note(`What was measured is kept. To go on, run the same command with ${change}.`);
  }
}
