export type JobStatus = "queued" | "running" | "done" | "failed" | "cancelled";

export interface Job<Result> {
  /** 32 hex digits. */
  id: string;
  status: JobStatus;
  done: number;
  total: number;
  /** Set when it is `done`. A job that was cancelled after it began keeps what it had found. */
  result: Result | null;
  /** While it is `running`, the result so far. */
  partial: Result | null;
  error: string | null;
  /** UTC, in whole seconds. */
  created_at: string;
}

export type JobSummary = Omit<Job<never>, "result" | "partial">;

export interface JobStore<Input, Result> {
  /** `undefined` when as many are waiting as may wait. `input` must be JSON, and hold no secret. */
  submit(input: Input, total: number): Promise<Job<Result> | undefined>;
  get(id: string): Promise<Job<Result> | undefined>;
  /** Newest first. */
  list(): Promise<JobSummary[]>;
  /** Returns once the job has stopped. A finished one is unchanged. */
  cancel(id: string): Promise<Job<Result> | undefined>;
  /** Stops the running jobs. A store that outlives the process takes them up again when it is next opened. */
  close(): Promise<void>;
}

export interface JobContext<Result, Step> {
  /** When it aborts, the runner should return what it has. */
  signal: AbortSignal;
  /** The steps that were saved before a restart. */
  earlier: readonly Step[];
  save(step: Step): void;
  /** `partial` is called only when somebody looks. */
  progress(done: number, partial: () => Result): void;
}

export interface JobStoreOptions<Input, Result, Step> {
  run(input: Input, context: JobContext<Result, Step>): Promise<Result>;
  /** So many run at once, and as many more may wait. */
  maxJobs: number;
  /** Past so many finished jobs, the oldest go. 200 by default. */
  keepFinished?: number;
}

export const KEPT_FINISHED = 200;

export function isFinished({ status }: Pick<JobSummary, "status">): boolean {
  return status !== "queued" && status !== "running";
}
