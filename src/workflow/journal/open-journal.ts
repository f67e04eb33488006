import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeError, HaftError, listSome } from "../../base/index.js";
import type { Spend } from "../../jobs/index.js";
import { fileError } from "../../system/node.js";
import { JOURNAL_FORMAT_VERSION } from "../../traces/index.js";
import { digest } from "../digest.js";
import { changedParts, type Workflow } from "../load-workflow.js";
import { readValue, writeValue } from "../values/json-text.js";
import { type Dict, toJson } from "../values/value.js";
import { claimRun, runsUnderWay } from "./claim.js";
import { JournalFile, MemoryJournal, readJournal, type StoredJournal } from "./journal-file.js";
import type { StartRecord } from "./records.js";
import { endOf, findRunId, journalPath, openRun, runIds, spentBy } from "./runs.js";
import { Secrets } from "./secrets.js";

export interface OpenJournal {
  /** Null if the workspace cannot hold a journal. */
  runId: string | null;
  journal: MemoryJournal;
  /** Before it was resumed. */
  spent?: Spend;
  close(): Promise<void>;
}

export async function startJournal(
  workflow: Workflow,
  inputs: Dict,
  warn: (message: string) => void,
): Promise<OpenJournal> {
  const { layout, file, fingerprint } = workflow;
  const [date, time, ms] = new Date().toISOString().replace(/[-:Z]/g, "").split(/[T.]/);
  const runId = `${file.name}-${date}-${time}-${ms}${randomBytes(2).toString("hex")}`;
  let release = (): void => {};
  try {
    // Prompts and replies may be private.
    if (mkdirSync(layout.runsFolder, { recursive: true })) writeFileSync(join(layout.runsFolder, ".gitignore"), "*\n");
    release = claimRun(layout.runsFolder, runId);
    const journal = new JournalFile(journalPath(layout, runId), secretsOf(workflow));
    await journal.append({
      ...{ type: "start", format: "haft_journal", format_version: JOURNAL_FORMAT_VERSION },
      ...{ run_id: runId, workflow: file.name, inputs: writeValue(inputs), inputs_hash: hashOf(inputs), fingerprint },
    });
    return { runId, journal, close: () => journal.close().finally(release) };
  } catch (error) {
    release();
    warn(`this run cannot be resumed: ${describeError(fileError(error, "write", layout.runsFolder))}`);
    return { runId: null, journal: new MemoryJournal(), close: async () => {} };
  }
}

/** The run that `resume` means, with its inputs. Inputs that are given must be that run's. */
export async function findResumable(
  workflow: Workflow,
  inputs: Dict,
  resume: string | true,
): Promise<{ runId: string; inputs: Dict }> {
  const { layout, file } = workflow;
  const { start } =
    resume === true ? await findLatest(workflow, inputs) : await openRun(layout, findRunId(layout, resume));
  const runId = start.run_id;
  if (start.workflow !== file.name)
    throw refusal(
      `${runId} is a run of ${start.workflow}`,
      `Resume it with: haft run ${start.workflow} --resume ${runId}`,
    );
  if (start.inputs_hash === hashOf(inputs)) return { runId, inputs };
  if (inputs.size > 0) throw refusal(`the run ${runId} had other inputs`, "Leave the inputs out to use its own.");
  const stored = readValue((secretsOf(workflow).restore(start) as StartRecord).inputs) as Dict;
  if (start.inputs_hash === hashOf(stored)) return { runId, inputs: stored };
  throw refusal(`the inputs of the run ${runId} hold a key, which its journal does not`, "Give the same inputs again.");
}

export async function resumeJournal(workflow: Workflow, runId: string, allowsChanges: boolean): Promise<OpenJournal> {
  const { layout, fingerprint } = workflow;
  const release = claimRun(layout.runsFolder, runId);
  try {
    // Read again, as another process may have added to it before the claim.
    const stored = await openRun(layout, runId);
    if (!allowsChanges) checkUnchanged(workflow, stored);
    const journal = new JournalFile(stored.path, secretsOf(workflow), stored);
    await journal.append({ type: "resume", fingerprint });
    return { runId, journal, spent: spentBy(stored), close: () => journal.close().finally(release) };
  } catch (error) {
    release();
    throw error;
  }
}

export function checkUnchanged({ fingerprint }: Workflow, { start, records }: StoredJournal): void {
  const before = records.findLast((record) => "fingerprint" in record)?.fingerprint ?? {};
  const changed = changedParts(before, fingerprint);
  if (changed.length > 0) throw changedError(changed, start.run_id);
}

export function changedError(parts: readonly string[], runId?: string): HaftError {
  const named = listSome(parts, 5);
  return refusal(
    `${named} changed since the run${runId ? ` ${runId}` : ""} began`,
    "Start a new run, or add --allow-changes to redo only what the change touches.",
  );
}

/** An unfinished run comes before a finished one, which is only shown again. With no inputs given, any run's will do. */
async function findLatest({ layout, file }: Workflow, inputs: Dict): Promise<StoredJournal> {
  const ids = runIds(layout, file.name);
  const underWay = ids.length > 0 ? runsUnderWay(layout.runsFolder) : new Set();
  const wanted = hashOf(inputs);
  let [busy, finished]: (StoredJournal | undefined)[] = [];
  for (const id of ids) {
    const journal = await readJournal(journalPath(layout, id));
    if (!journal || (inputs.size > 0 && journal.start.inputs_hash !== wanted)) continue;
    if (underWay.has(id)) busy ??= journal;
    else if (endOf(journal)?.status === "finished") finished ??= journal;
    else return journal;
  }
  const found = busy ?? finished;
  if (found) return found;
  throw refusal(
    `there is no run of ${file.name}${inputs.size > 0 ? " with these inputs" : ""} to resume`,
    "Start one without --resume, or see `haft runs list`.",
  );
}

function hashOf(inputs: Dict): string {
  return digest(toJson(inputs));
}

function secretsOf({ environment }: Workflow): Secrets {
  return new Secrets(environment.secrets());
}

function refusal(problem: string, hint: string): HaftError {
  return new HaftError("cannot_resume", problem, { hint });
}
