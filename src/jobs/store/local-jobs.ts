import { describeError } from "../../base/index.js";
import { isFinished, type Job, type JobStatus, type JobStoreOptions, type JobSummary, KEPT_FINISHED } from "./job.js";

/** All that it takes to show a job, or to go on with it in another process. */
export interface JobRecord<Input, Result, Step> {
  summary: JobSummary;
  /** In milliseconds, to order the jobs of one second. */
  order: number;
  /** Dropped, like the steps, once the job has finished. */
  input: Input | null;
  steps: Step[];
  result: Result | null;
}

interface Running<Result> {
  stop: AbortController;
  /** Its status once it has stopped. */
  stopsAs?: JobStatus;
  ended: Promise<void>;
  partial?(): Result;
}

/** The jobs that this process runs: oldest first, and only so many at once. */
export class LocalJobs<Input, Result, Step> {
  readonly #records = new Map<string, JobRecord<Input, Result, Step>>();
  readonly #running = new Map<string, Running<Result>>();
  #latest = 0;
  #closed = false;

  /** `onChange` is told of each new status and each new step. */
  constructor(
    private readonly options: JobStoreOptions<Input, Result, Step>,
    private readonly onChange: (record: JobRecord<Input, Result, Step>) => void = () => {},
  ) {}

  records(): JobRecord<Input, Result, Step>[] {
    return [...this.#records.values()];
  }

  has(record: JobRecord<Input, Result, Step>): boolean {
    return this.#records.get(record.summary.id) === record;
  }

  view(id: string): Job<Result> | undefined {
    const record = this.#records.get(id);
    return record && { ...record.summary, result: record.result, partial: this.#running.get(id)?.partial?.() ?? null };
  }

  submit(input: Input, total: number): Job<Result> | undefined {
    const unfinished = this.records().filter(({ summary }) => !isFinished(summary));
    if (this.#closed || unfinished.length >= 2 * this.options.maxJobs) return undefined;
    const id = crypto.randomUUID().replaceAll("-", "");
    const createdAt = new Date().toISOString().replace(/\.\d+Z$/, "Z");
    const summary: JobSummary = { id, status: "queued", done: 0, total, error: null, created_at: createdAt };
    const job = { ...summary, result: null, partial: null };
    this.#latest = Math.max(Date.now(), this.#latest + 1);
    this.adopt({ summary, order: this.#latest, input, steps: [], result: null });
    return job;
  }

  /** Takes an unfinished job, however many are waiting. */
  adopt(record: JobRecord<Input, Result, Step>): void {
    this.#records.set(record.summary.id, record);
    this.#become(record, "queued");
  }

  async cancel(id: string): Promise<Job<Result> | undefined> {
    const record = this.#records.get(id);
    if (record?.summary.status === "queued") this.#become(record, "cancelled");
    await this.#stop(id, "cancelled");
    return this.view(id);
  }

  /** Stops a job and leaves no trace of it. */
  async forget(id: string): Promise<void> {
    this.#records.delete(id);
    await this.#stop(id, "cancelled");
  }

  /** Stops for good. Unfinished jobs are left `queued` for another process, or `cancelled`. */
  async close(leaveAs: "queued" | "cancelled"): Promise<void> {
    this.#closed = true;
    const ids = [...this.#records.keys()];
    await Promise.all(ids.map((id) => (leaveAs === "queued" ? this.#stop(id, leaveAs) : this.cancel(id))));
  }

  async #stop(id: string, status: JobStatus): Promise<void> {
    const running = this.#running.get(id);
    if (!running) return;
    running.stopsAs ??= status;
    running.stop.abort();
    await running.ended;
  }

  #become(record: JobRecord<Input, Result, Step>, status: JobStatus): void {
    const { maxJobs, keepFinished = KEPT_FINISHED } = this.options;
    record.summary.status = status;
    if (isFinished(record.summary)) Object.assign(record, { input: null, steps: [] });
    if (this.has(record)) this.onChange(record);
    const finished = this.records().filter(({ summary }) => isFinished(summary));
    for (const { summary } of finished.slice(0, -keepFinished)) this.#records.delete(summary.id);

    const next = this.records().find(({ summary }) => summary.status === "queued");
    if (!next || this.#closed || this.#running.size >= maxJobs) return;
    const running: Running<Result> = {
      stop: new AbortController(),
      ended: Promise.resolve().then(() => this.#run(next, running)),
    };
    this.#running.set(next.summary.id, running);
    this.#become(next, "running");
  }

  async #run(record: JobRecord<Input, Result, Step>, running: Running<Result>): Promise<void> {
    const { summary } = record;
    try {
      const result = await this.options.run(record.input as Input, {
        signal: running.stop.signal,
        earlier: [...record.steps],
        save: (step) => {
          record.steps.push(step);
          this.onChange(record);
        },
        progress(done, partial) {
          let built: Result | undefined;
          summary.done = done;
          running.partial = () => (built ??= partial());
        },
      });
      if (running.stopsAs !== "queued") record.result = result;
    } catch (error) {
      if (!running.stopsAs) summary.error = describeError(error);
    }
    this.#running.delete(summary.id);
    this.#become(record, running.stopsAs ?? (summary.error === null ? "done" : "failed"));
  }
}
