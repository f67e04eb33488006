import { resolve } from "node:path";
import {
  HaftError,
  isObject,
  type Json,
  type JsonObject,
  printable,
  stringifyJson,
  tryParseJson,
} from "../../base/index.js";
import { findPython, LineProcess, packageFile } from "../../system/node.js";
import type { SourceFile } from "../tool-source.js";

/** How long an aborted call has to unwind before its process is given up. */
const UNWIND_MS = 500;

export interface PythonSetup {
  cwd?: string | undefined;
  /** More fields for the request that imports the file. */
  load?: JsonObject;
}

/** Runs the functions of one file. Its process is kept, with the file's state, until a call crashes or wedges it. */
export class PythonRunner {
  readonly #file: SourceFile;
  readonly #python: string;
  readonly #setup: PythonSetup;
  readonly #workers = new Set<Worker>();
  #current: Promise<Worker>;
  #isClosed = false;

  /** Imports the file now, so that a failure comes before any model is asked. */
  static async start(file: SourceFile, setup: PythonSetup = {}): Promise<PythonRunner> {
    const runner = new PythonRunner(file, await findPython(file.options.env), setup);
    await runner.#current;
    return runner;
  }

  private constructor(file: SourceFile, python: string, setup: PythonSetup) {
    this.#file = file;
    this.#setup = setup;
    this.#python = python;
    this.#current = this.#startWorker(file.options.signal);
  }

  async call(request: JsonObject, signal: AbortSignal | undefined): Promise<Json> {
    const replace = (): Promise<Worker> => this.#startWorker(signal);
    this.#current = this.#current.then(async (worker) => ((await worker.isUsable()) ? worker : replace()), replace);
    const reply = await (await this.#current).request(request, signal);
    if (reply.error === undefined) return reply.result ?? null;
    throw Object.assign(new Error(String(reply.error)), { stack: String(reply.traceback) });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#workers].map((worker) => worker.stop()));
  }

  async #startWorker(signal: AbortSignal | undefined): Promise<Worker> {
    const { path, source, text, options } = this.#file;
    if (this.#isClosed)
      throw new HaftError("tool_failed", `the tools of ${source} are closed`, { hint: "Load them again." });
    const worker = await Worker.start(this.#python, options.env ?? process.env, this.#setup.cwd);
    this.#workers.add(worker);
    const load = { ...this.#setup.load, load: resolve(path === "-" ? "stdin.py" : path), text };
    const { error, line } = await worker
      .request(load, signal)
      .catch((cause) => ({ error: cause.message, line: undefined }));
    if (error === undefined) return worker;
    await worker.stop();
    signal?.throwIfAborted();
    throw new HaftError("invalid_tools", `${source}${line ? `, line ${line},` : ""} failed when imported: ${error}`, {
      hint: String(error).startsWith("ModuleNotFoundError")
        ? `Install it for ${this.#python}, or set HAFT_PYTHON to a Python that has it.`
        : "Correct it and try again.",
    });
  }
}

interface Waiting {
  settle(reply: JsonObject): void;
  isAborted: boolean;
}

/** One process of assets/python/tool_runner.py. */
class Worker {
  #process!: LineProcess;
  readonly #waiting = new Map<number, Waiting>();
  #lastId = 0;
  #isRetired = false;
  #unwinding: Promise<unknown> = Promise.resolve();

  static async start(python: string, env: NodeJS.ProcessEnv, cwd: string | undefined): Promise<Worker> {
    const worker = new Worker();
    worker.#process = await LineProcess.start({
      // A relative path must not be looked for in the child's folder.
      command: /[\\/]/.test(python) ? resolve(python) : python,
      cwd,
      args: ["-u", "-B", packageFile("assets/python/tool_runner.py")],
      env: { PYTHONIOENCODING: "utf-8", ...env },
      onLine: (line) => worker.#receive(tryParseJson(line)),
      onStderr: (text) => process.stderr.write(printable(text)),
      onEnd: (how) => {
        worker.#isRetired = true;
        for (const id of [...worker.#waiting.keys()]) worker.#receive({ id, error: `Python ${how}` });
      },
    });
    return worker;
  }

  async isUsable(): Promise<boolean> {
    await this.#unwinding;
    return !this.#isRetired;
  }

  async request(message: JsonObject, signal: AbortSignal | undefined): Promise<JsonObject> {
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const line = stringifyJson({ ...message, id });
    return new Promise((resolve, reject) => {
      const abort = (): void => {
        this.#cancel(id, waiting);
        reject(signal?.reason);
      };
      const waiting: Waiting = {
        isAborted: false,
        settle(reply) {
          signal?.removeEventListener("abort", abort);
          resolve(reply);
        },
      };
      signal?.addEventListener("abort", abort, { once: true });
      this.#waiting.set(id, waiting);
      this.#process.busy = true;
      this.#process.send(line);
    });
  }

  stop(): Promise<void> {
    this.#isRetired = true;
    return this.#process.stop();
  }

  #receive(reply: Json | undefined): void {
    if (!isObject(reply)) return;
    this.#waiting.get(Number(reply.id))?.settle(reply);
    this.#waiting.delete(Number(reply.id));
    this.#restIfIdle();
  }

  /** A call that will not unwind retires the process, which ends once the calls beside it have finished. */
  #cancel(id: number, waiting: Waiting): void {
    waiting.isAborted = true;
    this.#process.send(stringifyJson({ cancel: id }));
    const verdict = new Promise<void>((resolve) => {
      const timer = setTimeout(() => {
        this.#isRetired = true;
        this.#restIfIdle();
        resolve();
      }, UNWIND_MS);
      waiting.settle = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    this.#unwinding = Promise.all([this.#unwinding, verdict]);
  }

  #restIfIdle(): void {
    if ([...this.#waiting.values()].some(({ isAborted }) => !isAborted)) return;
    if (this.#isRetired) void this.#process.stop();
    else this.#process.busy = false;
  }
}
