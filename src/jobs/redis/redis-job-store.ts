import { isHaftError, sleep } from "../../base/index.js";
import {
  isFinished,
  type Job,
  type JobStore,
  type JobStoreOptions,
  type JobSummary,
  KEPT_FINISHED,
} from "../store/job.js";
import { type JobRecord, LocalJobs } from "../store/local-jobs.js";
import { briefly, type Connection, connect, type RedisOptions, unavailableError } from "./connection.js";
import { JobArchive } from "./job-archive.js";
import { countListeners, inboxChannel, openMailbox } from "./mailbox.js";

const PATROL_MS = 500;
/** Long enough for a live server to reconnect after Redis has restarted. */
const MOST_ABSENT_PATROLS = 6;
const CANCEL_POLLS = 50;

/**
 * Jobs that outlive this process. Each is run by one server, from its memory, and copied to Redis as it goes. Any
 * server on the same database can show or cancel it, and takes it over when its owner is gone.
 */
export async function openRedisJobStore<Input, Result, Step>(
  options: JobStoreOptions<Input, Result, Step>,
  redis: RedisOptions,
): Promise<JobStore<Input, Result>> {
  const connection = await connect(redis);
  // Nothing is sent to it. Listening is what shows that this server is alive.
  const { address } = await openMailbox(connection, () => {});
  const store = new RedisJobStore(options, connection, address);
  await store.start().catch((error: unknown) => store.close().then(() => Promise.reject(error)));
  return store;
}

class RedisJobStore<Input, Result, Step> implements JobStore<Input, Result> {
  readonly #local: LocalJobs<Input, Result, Step>;
  readonly #archive: JobArchive<Input, Result, Step>;
  readonly #changed = new Set<JobRecord<Input, Result, Step>>();
  #stepsWritten = new WeakMap<object, number>();
  /** By owner, for how many patrols it has been absent. */
  #absent = new Map<string, number>();
  #writing: Promise<unknown> = Promise.resolve();
  #patrolling: Promise<void> | undefined;
  readonly #closing = new AbortController();

  constructor(
    private readonly options: JobStoreOptions<Input, Result, Step>,
    private readonly connection: Connection,
    private readonly address: string,
  ) {
    this.#archive = new JobArchive(connection.redis, address);
    this.#local = new LocalJobs(options, (record) => {
      if (this.#changed.has(record)) return;
      this.#changed.add(record);
      this.#flush().catch(() => {});
    });
    // Redis may have come back with older data, or none.
    connection.redis.on("ready", () => {
      this.#stepsWritten = new WeakMap();
      for (const record of this.#local.records()) this.#changed.add(record);
    });
  }

  async start(): Promise<void> {
    await this.#reach(() => this.#adoptOrphans(1));
    this.#patrolling = this.#patrol();
  }

  async submit(input: Input, total: number): Promise<Job<Result> | undefined> {
    const job = this.#local.submit(input, total);
    if (!job) return undefined;
    try {
      await this.#reach(() => this.#flush());
      return job;
    } catch (error) {
      await this.#local.forget(job.id);
      throw error;
    }
  }

  async get(id: string): Promise<Job<Result> | undefined> {
    return this.#local.view(id) ?? this.#reach(() => this.#archive.view(id));
  }

  async list(): Promise<JobSummary[]> {
    const stored = await this.#reach(() => this.#flush().then(() => this.#archive.headings()));
    const own = new Map(this.#local.records().map(({ summary }) => [summary.id, summary]));
    return stored.map(({ summary }) => ({ ...(own.get(summary.id) ?? summary) }));
  }

  async cancel(id: string): Promise<Job<Result> | undefined> {
    let job = await this.#local.cancel(id);
    if (job) await this.#flush().catch(() => {});
    job ??= await this.get(id);
    if (job && !isFinished(job)) await this.#reach(() => this.#archive.askToCancel(id));
    for (let polls = 0; job && !isFinished(job) && polls < CANCEL_POLLS; polls++) {
      await sleep(PATROL_MS / 2);
      job = await this.get(id);
    }
    return job;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#local.close("queued");
    await briefly(Promise.all([this.#patrolling, this.#flush()]));
    await this.connection.close();
  }

  /** Writes what has changed. What fails is tried again on the next patrol. */
  #flush(withPartial = false): Promise<void> {
    const flushed = this.#writing.then(async () => {
      for (const record of [...this.#changed]) {
        this.#changed.delete(record);
        await this.#write(record, withPartial).catch((error: unknown) => {
          this.#changed.add(record);
          throw error;
        });
      }
    });
    this.#writing = flushed.catch(() => {});
    return flushed;
  }

  async #write(record: JobRecord<Input, Result, Step>, withPartial: boolean): Promise<void> {
    const { id } = record.summary;
    if (!this.#local.has(record)) return;
    const [finished, steps, written] = [isFinished(record.summary), record.steps.length, this.#stepsWritten];
    const partial = withPartial ? (this.#local.view(id)?.partial ?? null) : null;
    const isOurs = await this.#archive.write(record, written.get(record) ?? 0, partial);
    written.set(record, steps);
    if (!isOurs && !finished) await this.#local.forget(id);
    if (isOurs && finished) await this.#archive.keepOnly(this.options.keepFinished ?? KEPT_FINISHED);
  }

  async #patrol(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        await sleep(PATROL_MS, signal);
        const unfinished = this.#local.records().filter(({ summary }) => !isFinished(summary));
        for (const record of unfinished) {
          if (await this.#archive.shouldCancel(record.summary.id)) await this.#local.cancel(record.summary.id);
          else if (record.summary.status === "running") this.#changed.add(record);
        }
        await this.#flush(true);
        await this.#adoptOrphans(MOST_ABSENT_PATROLS);
      } catch {
        this.#absent.clear();
      }
    }
  }

  async #adoptOrphans(patrols: number): Promise<void> {
    const owners = Object.entries(await this.#archive.owners());
    const absent = new Map<string, number>();
    for (const owner of new Set(owners.map(([, each]) => each))) {
      if (owner !== this.address && (await countListeners(this.connection, inboxChannel(owner))) === 0)
        absent.set(owner, (this.#absent.get(owner) ?? 0) + 1);
    }
    this.#absent = absent;
    // A job of our own that is not here was taken over just as the connection broke.
    const orphans = owners.filter(([id, owner]) =>
      owner === this.address ? !this.#local.view(id) : (absent.get(owner) ?? 0) >= patrols,
    );
    const records = await Promise.all(orphans.map(([id, owner]) => this.#archive.takeOver(id, owner)));
    for (const record of records.filter((each) => each !== undefined).sort((a, b) => a.order - b.order))
      this.#local.adopt(record);
  }

  async #reach<Value>(work: () => Promise<Value>): Promise<Value> {
    return work().catch((error: unknown) => {
      throw isHaftError(error) ? error : unavailableError(this.connection.address, error);
    });
  }
}
