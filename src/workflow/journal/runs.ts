import { readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { describeError, HaftError, type Json, parseJson, round, unknownIdError } from "../../base/index.js";
import type { Spend } from "../../jobs/index.js";
import { isFolder, type Layout, setupError } from "../layout.js";
import type { Failure } from "../options.js";
import { claimRun, runsUnderWay } from "./claim.js";
import { readJournal, type StoredJournal } from "./journal-file.js";
import type { EndRecord, JournalRecord } from "./records.js";

const EXTENSION = ".jsonl";
const STAMP = /-(\d{8}-\d{6}-\d{3}[\da-f]{4})$/;

interface RunUsage {
  model_calls: number;
  tool_calls: number;
  prompt_tokens: number;
  completion_tokens: number;
  /** Null if no model that was asked has prices. */
  cost: number | null;
}

export interface RunSummary extends RunUsage {
  run_id: string;
  workflow: string;
  /** `interrupted`: its process died without a word. */
  status: EndRecord["status"] | "running" | "interrupted";
  started_at: string;
  /** The time spent running, over all its resumptions. */
  duration_s: number;
  resumptions: number;
  error: string | null;
  failures: Failure[];
  /** The journal. */
  path: string;
}

export interface RunDetails extends RunSummary {
  inputs: Json;
  /** Each step and sink that did any work, in the order in which they began. */
  steps: (RunUsage & { where: string; finished: boolean; duration_s: number })[];
}

export function journalPath(layout: Layout, runId: string): string {
  return join(layout.runsFolder, runId + EXTENSION);
}

/** Newest first. */
export function runIds({ runsFolder }: Layout, workflow?: string): string[] {
  const stampOf = (id: string): string => STAMP.exec(id)?.[1] ?? "";
  return (isFolder(runsFolder) ? readdirSync(runsFolder) : [])
    .filter((name) => name.endsWith(EXTENSION))
    .map((name) => name.slice(0, -EXTENSION.length))
    .filter((id) => workflow === undefined || id.replace(STAMP, "") === workflow)
    .sort((a, b) => (stampOf(a) < stampOf(b) ? 1 : -1));
}

/** The run with this id, or the only one whose id ends with it. */
export function findRunId(layout: Layout, given: string): string {
  const ids = runIds(layout);
  const ending = ids.filter((id) => given !== "" && id.endsWith(given));
  const found = ids.find((id) => id === given) ?? (ending.length === 1 ? ending[0] : undefined);
  if (found !== undefined) return found;
  throw setupError(unknownIdError("run", given, [], { listing: "`haft runs list` shows the runs." }));
}

export async function openRun(layout: Layout, runId: string): Promise<StoredJournal> {
  const journal = await readJournal(journalPath(layout, runId));
  if (journal) return journal;
  throw new HaftError("cannot_resume", `the run ${runId} ended before it began any work`, { hint: "Start a new run." });
}

export async function listRuns(
  layout: Layout,
  workflow?: string,
  warn?: (message: string) => void,
): Promise<RunSummary[]> {
  const ids = runIds(layout, workflow);
  const underWay = ids.length > 0 ? runsUnderWay(layout.runsFolder) : new Set();
  const summaries: RunSummary[] = [];
  for (const id of ids) {
    const journal = await readJournal(journalPath(layout, id)).catch((error: unknown) => warn?.(describeError(error)));
    if (journal) summaries.push(summarize(journal, underWay.has(id)));
  }
  return summaries;
}

export async function showRun(layout: Layout, given: string): Promise<RunDetails> {
  const id = findRunId(layout, given);
  const journal = await openRun(layout, id);
  const byPlace = new Map<string, JournalRecord[]>();
  for (const record of journal.records) {
    if (!("where" in record) || record.type === "source") continue;
    byPlace.set(record.where, [...(byPlace.get(record.where) ?? []), record]);
  }
  const steps = [...byPlace].map(([where, records]) => {
    const seconds = records.reduce((sum, record) => sum + ("duration_s" in record ? record.duration_s : 0), 0);
    const finished = records.some(({ type }) => type === "step" || type === "write");
    return { where, finished, duration_s: round(seconds, 3), ...usageOf(records) };
  });
  const summary = summarize(journal, runsUnderWay(layout.runsFolder).has(id));
  return { ...summary, inputs: parseJson(journal.start.inputs), steps };
}

/** Deletes a run's journal, unless it is under way, and returns its whole id. */
export async function removeRun(layout: Layout, given: string): Promise<string> {
  const id = findRunId(layout, given);
  const release = claimRun(layout.runsFolder, id);
  await rm(journalPath(layout, id)).finally(release);
  return id;
}

export function endOf({ records }: StoredJournal): EndRecord | undefined {
  const last = records.at(-1);
  return last?.type === "end" ? last : undefined;
}

/** What counts against a resumed run's caps. A process that was killed left only its replies to count. */
export function spentBy({ records }: StoredJournal): Spend {
  const at = records.findLastIndex((record) => record.type === "end" && record.spent);
  const { requests = 0, tokens = 0, cost = 0 } = (records[at] as EndRecord | undefined)?.spent ?? {};
  const since = usageOf(records.slice(at + 1));
  return {
    requests: requests + since.model_calls,
    tokens: tokens + since.prompt_tokens + since.completion_tokens,
    cost: cost + (since.cost ?? 0),
  };
}

function summarize(journal: StoredJournal, isUnderWay: boolean): RunSummary {
  const { start, records, path } = journal;
  const end = endOf(journal);
  const timeOf = (at: number): number => Date.parse(records[at]?.at ?? "");
  const ms = records.reduce(
    (sum, { type }, at) => (at === 0 || type === "resume" ? sum : sum + timeOf(at) - timeOf(at - 1)),
    0,
  );
  return {
    run_id: start.run_id,
    workflow: start.workflow,
    status: isUnderWay ? "running" : (end?.status ?? "interrupted"),
    started_at: start.at ?? "",
    duration_s: ms / 1000,
    resumptions: records.filter(({ type }) => type === "resume").length,
    ...usageOf(records),
    error: end?.error ?? null,
    failures: end?.failures ?? [],
    path,
  };
}

function usageOf(records: readonly JournalRecord[]): RunUsage {
  const calls = records.filter((record) => record.type === "model");
  const total = (amount: (call: (typeof calls)[number]) => number | null | undefined): number =>
    calls.reduce((sum, call) => sum + (amount(call) ?? 0), 0);
  return {
    model_calls: calls.length,
    tool_calls: records.filter(({ type }) => type === "tool").length,
    prompt_tokens: total(({ reply }) => reply.usage?.prompt_tokens),
    completion_tokens: total(({ reply }) => reply.usage?.completion_tokens),
    cost: calls.some(({ cost }) => cost !== null)
      ? round(
          total(({ cost }) => cost),
          9,
        )
      : null,
  };
}
