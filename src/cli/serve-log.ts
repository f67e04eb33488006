import type { Writable } from "node:stream";
import { jsonLog, type Log } from "../system/node.js";
import type { Io } from "./io.js";

const FLUSH_MS = 25;
/** Node keeps in memory whatever the reader of a pipe has not taken. */
const MOST_UNREAD_BYTES = 4_000_000;

export interface ServeLog {
  log: Log;
  /** The same terminal, with notes and warnings as log records, so that every line is JSON. */
  io: Io;
  flush(): void;
}

/** The log on standard error. Lines go out in batches, as a write costs as much as a small request. */
export function openServeLog(io: Io, secrets: readonly (string | undefined)[]): ServeLog {
  let pending = "";
  let dropped = 0;
  const flush = (): void => {
    if (pending === "") return;
    if (((io.stderr as Partial<Writable>).writableLength ?? 0) > MOST_UNREAD_BYTES) {
      dropped += pending.split("\n").length - 1;
    } else {
      if (dropped > 0) log("warn", "log_dropped", { lines: dropped });
      dropped = 0;
      io.stderr.write(pending);
    }
    pending = "";
  };
  const log = jsonLog((line) => {
    if (pending === "") setTimeout(flush, FLUSH_MS).unref();
    pending += line;
  }, secrets);
  const note = (message: string): void => log("info", "note", { message });
  const logged = {
    note,
    warn: (message: string) => log("warn", "warning", { message }),
    stderr: { write: (text: string) => text.trim() !== "" && note(text.trim()) },
  };
  return { log, io: Object.assign(Object.create(io), logged), flush };
}
