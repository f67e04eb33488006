import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Semaphore } from "../base/index.js";
import { systemErrorCode } from "../system/node.js";
import { ApiError, tooMany } from "./api-error.js";

export interface ThreadPoolOptions {
  /** The module that each thread runs. It answers every message with one message. */
  file: string;
  workerData: unknown;
  size: number;
  mostWaiting: number;
  deadlineMs: number;
  /** What to throw for a task that passes the deadline. */
  late(): Error;
}

const HEAP_MB = 1024;
/** A thread that has loaded the TypeScript compiler or a large body holds some 100 MB, which this gives back. */
const IDLE_MS = 120_000;
/** A task whose client has left may run this much longer, as a new thread costs about as much to start. */
const ABANDONED_MS = 1000;

/** Threads that start when needed. One that runs too long or out of memory is replaced, and only its task fails. */
export class ThreadPool<Task, Result> {
  readonly #options: ThreadPoolOptions;
  readonly #threads = new Set<Worker>();
  readonly #idle: { thread: Worker; timer: NodeJS.Timeout }[] = [];
  readonly #turns: Semaphore;

  constructor(options: ThreadPoolOptions) {
    this.#options = options;
    this.#turns = new Semaphore(options.size);
  }

  get load(): { busy: number; waiting: number } {
    return { busy: this.#turns.busy, waiting: this.#turns.waiting };
  }

  /** A task whose `signal` aborts while it waits is never started, and one that has started is soon stopped. */
  async run(task: Task, signal?: AbortSignal): Promise<Result> {
    const { isFull, waiting } = this.#turns;
    if (isFull && waiting >= this.#options.mostWaiting) throw tooMany("too_many_requests", "The server is busy.");
    return this.#turns.use(() => this.#runOn(this.#take(), task, signal), signal);
  }

  async close(): Promise<void> {
    for (const { timer } of this.#idle.splice(0)) clearTimeout(timer);
    await Promise.all([...this.#threads].map((thread) => thread.terminate()));
  }

  async #runOn(thread: Worker, task: Task, signal: AbortSignal | undefined): Promise<Result> {
    const deadline = new AbortController();
    const stopAfter = (ms: number): NodeJS.Timeout => setTimeout(() => deadline.abort(), ms).unref();
    const timers = [stopAfter(this.#options.deadlineMs)];
    const abandon = (): void => void timers.push(stopAfter(ABANDONED_MS));
    signal?.addEventListener("abort", abandon);
    try {
      thread.postMessage(task);
      const [result] = await once(thread, "message", { signal: deadline.signal });
      this.#idle.push({ thread, timer: setTimeout(() => this.#retire(thread), IDLE_MS).unref() });
      return result;
    } catch (error) {
      this.#retire(thread);
      signal?.throwIfAborted();
      if (deadline.signal.aborted) throw this.#options.late();
      if (systemErrorCode(error) !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      throw new ApiError(413, "payload_too_large", `The request needs over ${HEAP_MB} MB of memory.`);
    } finally {
      signal?.removeEventListener("abort", abandon);
      for (const timer of timers) clearTimeout(timer);
    }
  }

  /** The thread used last, as its caches are the warmest. */
  #take(): Worker {
    const idle = this.#idle.pop();
    clearTimeout(idle?.timer);
    if (idle) return idle.thread;
    const { file, workerData } = this.#options;
    const thread = new Worker(file, { workerData, execArgv: [], resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } });
    this.#threads.add(thread);
    return thread.on("error", () => this.#retire(thread));
  }

  #retire(thread: Worker): void {
    const at = this.#idle.findIndex((idle) => idle.thread === thread);
    if (at !== -1) clearTimeout(this.#idle.splice(at, 1)[0]?.timer);
    this.#threads.delete(thread);
    void thread.terminate();
  }
}
