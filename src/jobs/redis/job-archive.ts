import { checkFormatVersion, parseJson, stringifyJson } from "../../base/index.js";
import { isFinished, type Job, type JobSummary } from "../store/job.js";
import type { JobRecord } from "../store/local-jobs.js";
import { type Connection, PREFIX } from "./connection.js";

const FORMAT_VERSION = 1;

/** Each job's heading, by id. */
const HEADINGS = `${PREFIX}:jobs`;
/** For each unfinished job, the address of the server that runs it. */
const OWNERS = `${PREFIX}:job-owners`;
/** A job's `input`, `result`, `partial`, a wish to `cancel` it, and its steps by number. */
const bodyKey = (id: string): string => `${PREFIX}:job:${id}`;

/** A server writes a job only while it is the owner, or if Redis has forgotten the job. */
const WRITE = `
local headings, owners, body = unpack(KEYS)
local id, me, heading, finished = unpack(ARGV, 1, 4)
local owner = redis.call('HGET', owners, id)
if owner ~= me and (owner or redis.call('HEXISTS', headings, id) == 1) then return 0 end
redis.call('HSET', headings, id, heading)
if finished == '1' then
  redis.call('HDEL', owners, id)
  redis.call('DEL', body)
else
  redis.call('HSET', owners, id, me)
end
for i = 5, #ARGV, 2 do redis.call('HSET', body, ARGV[i], ARGV[i + 1]) end
return 1`;

const TAKE_OVER = `
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1`;

type Heading = Pick<JobRecord<unknown, unknown, unknown>, "summary" | "order">;

/** Jobs as Redis holds them, for the server at the address `me`. */
export class JobArchive<Input, Result, Step> {
  constructor(
    private readonly redis: Connection["redis"],
    private readonly me: string,
  ) {}

  /** Writes the steps from `firstStep` on. Returns false if the job is no longer this server's. */
  async write(record: JobRecord<Input, Result, Step>, firstStep: number, partial: Result | null): Promise<boolean> {
    const { summary, order, input, result, steps } = record;
    const fields = [
      ["result", result],
      ...(firstStep === 0 ? [["input", input]] : []),
      ...(partial === null ? [] : [["partial", partial]]),
      ...steps.slice(firstStep).map((step, offset) => [firstStep + offset, step]),
    ].flatMap(([name, value]) => [String(name), stringifyJson(value)]);
    const heading = stringifyJson({ format_version: FORMAT_VERSION, summary, order });
    const given = [
      HEADINGS,
      OWNERS,
      bodyKey(summary.id),
      summary.id,
      this.me,
      heading,
      isFinished(summary) ? "1" : "0",
    ];
    return (await this.redis.eval(WRITE, 3, given.concat(fields))) === 1;
  }

  /** Newest first. */
  async headings(): Promise<Heading[]> {
    return (await this.redis.hvals(HEADINGS)).map(readHeading).sort((a, b) => b.order - a.order);
  }

  async view(id: string): Promise<Job<Result> | undefined> {
    const summary = (await this.#heading(id))?.summary;
    if (!summary) return undefined;
    const [result, partial] = await this.redis.hmget(bodyKey(id), "result", "partial");
    return {
      ...summary,
      result: read<Result>(result),
      partial: summary.status === "running" ? read<Result>(partial) : null,
    };
  }

  owners(): Promise<Record<string, string>> {
    return this.redis.hgetall(OWNERS);
  }

  /** `undefined` if another server was quicker. */
  async takeOver(id: string, from: string): Promise<JobRecord<Input, Result, Step> | undefined> {
    if ((await this.redis.eval(TAKE_OVER, 1, OWNERS, id, from, this.me)) !== 1) return undefined;
    const [heading, body] = await Promise.all([this.#heading(id), this.redis.hgetall(bodyKey(id))]);
    const steps = Object.entries(body).flatMap(([name, step]) => (/^\d+$/.test(name) ? [read(step) as Step] : []));
    return heading && { ...heading, input: read<Input>(body.input), steps, result: null };
  }

  async askToCancel(id: string): Promise<void> {
    await this.redis.hset(bodyKey(id), "cancel", 1);
  }

  async shouldCancel(id: string): Promise<boolean> {
    return (await this.redis.hexists(bodyKey(id), "cancel")) === 1;
  }

  async keepOnly(finishedJobs: number): Promise<void> {
    const finished = (await this.headings()).filter(({ summary }) => isFinished(summary));
    for (const { summary } of finished.slice(finishedJobs))
      await this.redis.multi().hdel(HEADINGS, summary.id).del(bodyKey(summary.id)).exec();
  }

  async #heading(id: string): Promise<Heading | undefined> {
    const text = await this.redis.hget(HEADINGS, id);
    return text === null ? undefined : readHeading(text);
  }
}

function readHeading(text: string): Heading {
  const stored = read(text) as { format_version: unknown; summary: JobSummary; order: number };
  checkFormatVersion(stored.format_version, FORMAT_VERSION, "a job in Redis");
  return { summary: stored.summary, order: stored.order };
}

function read<Value>(text: string | null | undefined): Value | null {
  return parseJson(text ?? "null", "a job in Redis") as Value | null;
}
