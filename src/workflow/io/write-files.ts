import { existsSync } from "node:fs";
import { mkdir, open, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { HaftError } from "../../base/index.js";
import { fileError, writeFileAtomic } from "../../system/node.js";
import { digest } from "../digest.js";
import type { FileSink } from "../document/io-specs.js";
import { isFolder } from "../layout.js";
import { fillPath, type Lookup } from "../placeholders.js";
import { writeValue } from "../values/json-text.js";
import { toText } from "../values/python-text.js";
import { isDict, itemsOf, kindOf, type Value } from "../values/value.js";
import { type Confinement, tidyPath } from "./confinement.js";
import { encodeFile } from "./encodings.js";

export interface Target {
  shown: string;
  real: string;
}

export interface PlannedFile extends Target {
  bytes: Buffer;
}

/** How a sink writes a value: text as it is, a list or an object as JSON. */
export function sinkText(value: Value): string {
  return isDict(value) || itemsOf(value) ? writeValue(value, 2) : toText(value);
}

export function targetOf(sink: FileSink, results: Lookup, confinement: Confinement): Target {
  const path = fillPath(sink.path, results, "the sink's path");
  return { shown: tidyPath(path), real: confinement.forWriting(path) };
}

/** Every file that the sink will write, checked before the first is touched. */
export function planFiles(sink: FileSink, value: Value, results: Lookup, confinement: Confinement): PlannedFile[] {
  const plan = (content: Value, names: Lookup): PlannedFile => {
    const target = targetOf(sink, names, confinement);
    return { ...target, bytes: encodeFile(sinkText(content), sink.encoding, target.shown) };
  };
  if (sink.type === "file") return [plan(value, results)];
  const items = itemsOf(value);
  if (!items)
    throw badValue(`a files sink takes a list, and was given ${kindOf(value)}`, "Use a file sink for one value.");
  const taken = new Map<string, number>();
  return items.map((item, index) => {
    const own = (key: string): Value | undefined => (isDict(item) ? item.get(key) : undefined);
    const content = sink.contentKey === undefined ? item : own(sink.contentKey);
    if (content === undefined) throw badValue(`item ${index} has no "${sink.contentKey}"`, "Correct the content_key.");
    const file = plan(content, {
      find: (name) => (name === "index" ? BigInt(index) : (own(name) ?? results.find(name))),
    });
    if (taken.has(file.real))
      throw badValue(
        `items ${taken.get(file.real)} and ${index} would both be ${file.shown}`,
        "Put {index} in the path.",
      );
    taken.set(file.real, index);
    return file;
  });
}

export async function replaceFile(file: PlannedFile, sink: FileSink): Promise<void> {
  checkTarget(file, sink);
  await writeFileAtomic(file.real, sink.encoding?.mark ? Buffer.concat([sink.encoding.mark, file.bytes]) : file.bytes);
}

/** An addition to a file, in enough detail to tell afterwards whether it was made. */
export interface Addition {
  offset: number;
  length: number;
  hash: string;
}

export async function planAddition(file: PlannedFile, sink: FileSink): Promise<{ addition: Addition; bytes: Buffer }> {
  checkTarget(file, sink);
  const offset = await sizeOf(file.real);
  const bytes = offset === 0 && sink.encoding?.mark ? Buffer.concat([sink.encoding.mark, file.bytes]) : file.bytes;
  return { addition: { offset, length: bytes.length, hash: digest(bytes) }, bytes };
}

export async function appendSynced({ real, shown }: Target, bytes: Buffer): Promise<void> {
  try {
    await mkdir(dirname(real), { recursive: true });
    const handle = await open(real, "a");
    await handle
      .appendFile(bytes)
      .then(() => handle.datasync())
      .finally(() => handle.close());
  } catch (error) {
    throw fileError(error, "write", shown);
  }
}

/** Whether the addition is in the file. `undefined` if the file has changed in some other way. */
export async function wasAdded(real: string, { offset, length, hash }: Addition): Promise<boolean | undefined> {
  const size = await sizeOf(real);
  if (size === offset) return false;
  if (size < offset + length) return undefined;
  const handle = await open(real, "r");
  const { buffer } = await handle.read(Buffer.alloc(length), 0, length, offset).finally(() => handle.close());
  return digest(buffer) === hash || undefined;
}

async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

/** Throws if a folder is where the file must go, or no folder can hold it. */
export function checkTarget({ real, shown }: Target, sink: FileSink): void {
  let nearest = real;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  if (isFolder(nearest) === (nearest === real)) {
    const problem = nearest === real ? "it is a folder" : `${basename(nearest)} is a file, and not a folder`;
    throw new HaftError("file_unwritable", `cannot write ${shown}: ${problem}`, {
      hint: "Give the sink another path.",
    });
  }
  if (sink.createsParents || isFolder(dirname(real))) return;
  throw new HaftError("file_unwritable", `cannot write ${shown}: its folder does not exist`, {
    hint: "Make the folder, or leave out create_parents.",
  });
}

function badValue(problem: string, hint: string): HaftError {
  return new HaftError("invalid_input", problem, { hint });
}
