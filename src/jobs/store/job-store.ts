import { describeError } from "../../base/index.js";
import { isFinished, type Job, type JobStore, type JobStoreOptions, type JobSummary } from "./job.js";

interface Entry<Input, Result> {
  summary: JobSummary;
  input: Input | null;
  result: Result | null;
  running?: { stop: AbortController; ended: Promise<void>; partial?(): Result };
}

export function createJobStore<Input, Result, Step>(
  options: JobStoreOptions<Input, Result, Step>,
): JobStore<Input, Result> {
  const { maxJobs, keepFinished = 200 } = options;
  const entries = new Map<string, Entry<Input, Result>>();
  const where = (test: (summary: JobSummary) => boolean): Entry<Input, Result>[] =>
    [...entries.values()].filter(({ summary }) => test(summary));
  let closed = false;

  const view = (entry: Entry<Input, Result> | undefined): Job<Result> | undefined =>
    entry && { ...entry.summary, result: entry.result, partial: entry.running?.partial?.() ?? null };

  const finish = (entry: Entry<Input, Result>, status: JobSummary["status"]): void => {
    entry.summary.status = status;
    entry.input = null;
    entry.running = undefined;
    for (const old of where(isFinished).slice(0, -keepFinished)) entries.delete(old.summary.id);
    startWaiting();
  };

  const run = async (entry: Entry<Input, Result>, signal: AbortSignal): Promise<void> => {
    try {
      entry.result = await options.run(entry.input as Input, {
        signal,
        earlier: [],
        save() {},
        progress(done, partial) {
          entry.summary.done = done;
          let built: Result | undefined;
          if (entry.running) entry.running.partial = () => (built ??= partial());
        },
      });
    } catch (error) {
      if (!signal.aborted) entry.summary.error = describeError(error);
    }
    finish(entry, signal.aborted ? "cancelled" : entry.summary.error === null ? "done" : "failed");
  };

  const startWaiting = (): void => {
    const room = closed ? 0 : maxJobs - where(({ status }) => status === "running").length;
    for (const entry of where(({ status }) => status === "queued").slice(0, room)) {
      const stop = new AbortController();
      entry.summary.status = "running";
      entry.running = { stop, ended: Promise.resolve().then(() => run(entry, stop.signal)) };
    }
  };

  const cancel = async (entry: Entry<Input, Result> | undefined): Promise<void> => {
    if (entry?.summary.status === "queued") finish(entry, "cancelled");
    entry?.running?.stop.abort();
    await entry?.running?.ended;
  };

  return {
    async submit(input, total) {
      if (closed || where((summary) => !isFinished(summary)).length >= 2 * maxJobs) return undefined;
      const id = crypto.randomUUID().replaceAll("-", "");
      const created = new Date().toISOString().replace(/\.\d+Z$/, "+00:00");
      const summary: JobSummary = { id, status: "queued", done: 0, total, error: null, created_at: created };
      entries.set(id, { summary, input, result: null });
      const job = view(entries.get(id));
      startWaiting();
      return job;
    },
    get: async (id) => view(entries.get(id)),
    list: async () => [...entries.values()].map(({ summary }) => ({ ...summary })).reverse(),
    async cancel(id) {
      const entry = entries.get(id);
      await cancel(entry);
      return view(entry);
    },
    async close() {
      closed = true;
      await Promise.all([...entries.values()].map(cancel));
    },
  };
}
