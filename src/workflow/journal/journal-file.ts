import { appendFileSync, closeSync, fdatasync, fsyncSync, openSync, truncateSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { checkFormatVersion, HaftError, isObject, tryParseJson } from "../../base/index.js";
import { fileError } from "../../system/node.js";
import { JOURNAL_FORMAT_VERSION } from "../../traces/index.js";
import { type Journal, type JournalRecord, type StartRecord, type WorkRecord, writtenFileId } from "./records.js";
import type { Secrets } from "./secrets.js";

const LINE_FEED = 10;

export interface StoredJournal {
  path: string;
  start: StartRecord & JournalRecord;
  records: JournalRecord[];
  /** The bytes that hold whole records. A kill may have left part of a line after them. */
  length: number;
}

/** `undefined` for a run that was killed before its first line was whole. */
export async function readJournal(path: string): Promise<StoredJournal | undefined> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw fileError(error, "read", path);
  });
  const records: JournalRecord[] = [];
  let length = 0;
  for (let line = 1, from = 0; from < bytes.length; line++) {
    const lineFeed = bytes.indexOf(LINE_FEED, from);
    const end = lineFeed < 0 ? bytes.length : lineFeed;
    const text = bytes.toString("utf8", from, end).trim();
    const record = tryParseJson(text);
    if (isObject(record) && typeof record.type === "string") {
      if (records.length === 0) checkFormatVersion(record.format_version, JOURNAL_FORMAT_VERSION, path);
      records.push(record as unknown as JournalRecord);
      length = end;
    } else if (text !== "" && end + 1 < bytes.length) {
      // It may be the only record of a write, so going on without it could repeat one.
      throw new HaftError("cannot_resume", `${path} is damaged at line ${line}`, {
        hint: "Delete that line to redo its work, or start a new run.",
      });
    }
    from = end + 1;
  }
  const [start] = records;
  return start?.type === "start" ? { path, start, records, length } : undefined;
}

/** The work that a run has on record. On its own it keeps nothing beyond the process. */
export class MemoryJournal implements Journal {
  readonly #byId = new Map<string, WorkRecord>();
  /** The ids of the writes to each file, in the order in which they began. */
  readonly #writers = new Map<string, Set<string>>();

  find(id: string): WorkRecord | undefined {
    return this.#byId.get(id);
  }

  async append(record: JournalRecord): Promise<void> {
    this.remember(record);
  }

  /** The writes and tool calls that were begun and have no outcome. */
  inFlight(): Extract<WorkRecord, { type: "begin" }>[] {
    return [...this.#byId].flatMap(([id, record]) => (record.type === "begin" && record.id === id ? [record] : []));
  }

  async close(): Promise<void> {}

  protected remember(record: JournalRecord): void {
    // A reply that lost a part is asked for again. A write or a tool call is never repeated for that.
    if (!("id" in record) || (record.masked && (record.type === "model" || record.type === "step"))) return;
    this.#byId.set(record.id, record);
    if (record.type !== "begin") return;
    for (const name of record.files ?? []) {
      this.#byId.set(writtenFileId(name), record);
      const writers = this.#writers.get(name) ?? new Set();
      if (!record.addition && writers.has(record.id)) this.#forgetAfter(record.id, writers);
      this.#writers.set(name, writers.add(record.id));
    }
  }

  /** A file that is replaced again loses what later sinks wrote to it, so they must write again too. */
  #forgetAfter(id: string, writers: Set<string>): void {
    const inOrder = [...writers];
    for (const later of inOrder.slice(inOrder.indexOf(id) + 1)) {
      writers.delete(later);
      this.#byId.delete(later);
    }
  }
}

/** A journal on disk, a record to a line. Records that arrive during one sync share the next. */
export class JournalFile extends MemoryJournal {
  readonly #path: string;
  readonly #secrets: Secrets;
  readonly #descriptor: number;
  #syncing: Promise<void> = Promise.resolve();
  #nextSync: Promise<void> | undefined;
  #failure: HaftError | undefined;

  constructor(path: string, secrets: Secrets, earlier?: StoredJournal) {
    super();
    this.#path = path;
    this.#secrets = secrets;
    for (const record of earlier?.records ?? []) this.remember(secrets.restore(record));
    try {
      if (earlier) truncateSync(path, earlier.length);
      this.#descriptor = openSync(path, earlier ? "a" : "ax", 0o600);
      if (earlier) appendFileSync(this.#descriptor, "\n");
      else syncFolder(dirname(path));
    } catch (error) {
      throw fileError(error, "write", path);
    }
  }

  override async append(record: JournalRecord): Promise<void> {
    // After a line that may be half written, another would make the file unreadable.
    if (this.#failure) throw this.#failure;
    try {
      appendFileSync(this.#descriptor, this.#secrets.toLine({ ...record, at: new Date().toISOString() }));
      this.remember(record);
      this.#nextSync ??= this.#syncing.then(() => {
        this.#nextSync = undefined;
        return promisify(fdatasync)(this.#descriptor);
      });
      this.#syncing = this.#nextSync;
      await this.#syncing;
    } catch (error) {
      this.#failure ??= fileError(error, "write", this.#path);
      this.#failure.details.stops_run = true;
      throw this.#failure;
    }
  }

  override async close(): Promise<void> {
    this.#failure ??= new HaftError("cannot_resume", "the run has ended", { hint: "Resume it to go on." });
    await this.#syncing.catch(() => {});
    closeSync(this.#descriptor);
  }
}

/** Makes a new file's name survive a power cut. Windows and some file systems cannot, and need not. */
function syncFolder(folder: string): void {
  try {
    const descriptor = openSync(folder, "r");
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch {}
}
