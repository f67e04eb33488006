import { HaftError, isHaftError } from "../../base/index.js";
import type { Confinement } from "../io/confinement.js";
import { wasAdded } from "../io/write-files.js";
import type { MemoryJournal } from "../journal/journal-file.js";
import type { WorkRecord } from "../journal/records.js";
import { readValue, writeValue } from "../values/json-text.js";
import type { Value } from "../values/value.js";
import { type Frame, warn } from "./run.js";

type Begin = Extract<WorkRecord, { type: "begin" }>;

export interface Write {
  id: string;
  where: string;
  /** A hash of what is written, and where to. */
  content: string;
  /** Making it twice is the same as making it once. */
  isRepeatable: boolean;
  /** Calls `begin` just before the write itself, and gives what the sink records. */
  perform(begin: (details?: Pick<Begin, "files" | "addition">) => Promise<void>): Promise<Value>;
}

/** Makes a write unless the journal shows that it was made. One that may have been made is never repeated in silence. */
export async function writeOnce({ id, where, content, isRepeatable, perform }: Write, frame: Frame): Promise<Value> {
  const { journal, options, signal } = frame.run;
  const finish = async (value: Value): Promise<Value> => {
    await journal.append({ type: "write", id, where, content, value: writeValue(value) });
    return value;
  };
  const earlier = await journal.find(id);
  if (earlier?.type === "write" && earlier.content === content) return readValue(earlier.value);
  if (earlier?.type === "write" && !isRepeatable)
    warn(frame, `${where} now has something else to write, so it writes again`);
  if (earlier?.type === "begin") {
    if (!isRepeatable && options.inFlight === undefined) throw inDoubtError("this write");
    if (!isRepeatable && options.inFlight === "skip") return finish(null);
    warn(frame, `${where} was writing when the run stopped, and writes again`);
  }
  const value = await perform((details) => {
    signal.throwIfAborted();
    return journal.append({ type: "begin", id, where, content, ...details });
  }).catch(async (error: unknown) => {
    if (isHaftError(error) && error.details.undone) await journal.append({ type: "undone", id, where });
    throw error;
  });
  return finish(value);
}

/** Looks in the files for the additions that were in flight, before anything more is added to them. */
export async function settleAdditions(journal: MemoryJournal, confinement: Confinement): Promise<void> {
  for (const { id, where, content = "", files: [name] = [], addition } of journal.inFlight()) {
    const isMade = name && addition ? await wasAdded(confinement.pathOf(name), addition) : undefined;
    if (isMade) await journal.append({ type: "write", id, where, content, value: "null" });
    else if (isMade === false) await journal.append({ type: "undone", id, where });
  }
}

export function inDoubtError(subject: string): HaftError {
  return new HaftError("cannot_resume", `the run stopped during ${subject}, which may or may not have taken effect`, {
    hint: "Find out which, then add --in-flight skip or --in-flight repeat.",
  });
}
