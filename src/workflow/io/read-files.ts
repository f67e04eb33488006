import { readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { enforceLimit, formatCount, HaftError, plural } from "../../base/index.js";
import { fileError } from "../../system/node.js";
import { digest } from "../digest.js";
import type { FileSource } from "../document/io-specs.js";
import { isFolder } from "../layout.js";
import type { Workflow } from "../load-workflow.js";
import { fillPath, type Lookup } from "../placeholders.js";
import { type Dict, isDict, kindOf, type Value } from "../values/value.js";
import { tidyPath } from "./confinement.js";
import { decodeFile } from "./encodings.js";
import { glob } from "./glob.js";
import { type Splitter, split } from "./splitters.js";

export interface FilesRead {
  /** One file's text, or a record for each file. */
  value: Value;
  /** A hash of each file, under its name in the journal. */
  hashes: Record<string, string>;
}

interface Found {
  shown: string;
  located: string;
}

export async function readFiles(
  source: FileSource,
  results: Lookup,
  workflow: Workflow,
  warn: (message: string) => void,
): Promise<FilesRead> {
  const { confinement } = workflow;
  const find = (template: string): Found => {
    const path = fillPath(template, results, "the source's path");
    return { shown: tidyPath(path), located: confinement.locate(path) };
  };
  const found =
    source.type === "folder"
      ? findInFolder(find(source.path), source.glob, workflow, warn)
      : (source.type === "file" ? [source.path] : source.paths).map(find);
  if (source.type !== "file" && found.length > source.maxFiles) {
    const problem = `the source has ${plural(found.length, "file")}, and max_files is ${formatCount(source.maxFiles)}`;
    throw new HaftError("limit_exceeded", problem, { hint: "Raise max_files, or choose fewer." });
  }
  const records: Dict[] = [];
  const hashes: [string, string][] = [];
  for (const { shown, located } of found) {
    const real = confinement.forReading(located, shown);
    const bytes = await readBytes(real, shown);
    const content = decodeFile(bytes, source.encoding, shown);
    records.push(new Map(Object.entries({ path: shown, name: basename(shown), content })));
    hashes.push([confinement.nameOf(real), digest(bytes)]);
  }
  const value = source.type === "file" ? (records[0]?.get("content") ?? "") : records;
  return { value, hashes: Object.fromEntries(hashes) };
}

function findInFolder(folder: Found, pattern: string, workflow: Workflow, warn: (message: string) => void): Found[] {
  const { confinement, layout } = workflow;
  confinement.forReading(folder.located, folder.shown);
  if (!isFolder(folder.located))
    throw new HaftError("file_not_found", `${folder.shown} is not a folder`, { hint: "Check the path." });
  const found = glob(folder.located, pattern, layout.runsFolder)
    .map((route) => ({ shown: tidyPath(`${folder.shown}/${route}`), located: join(folder.located, route) }))
    .filter(({ shown, located }) => {
      const holdsKeys = confinement.holdsKeys(located);
      if (holdsKeys) warn(`${shown} holds keys, so it is left out`);
      return !holdsKeys;
    });
  if (found.length === 0) warn(`no file in ${folder.shown} matches ${pattern}`);
  return found;
}

/** Not `readText`: a source names its encoding, and its text must arrive exactly or not at all. */
async function readBytes(real: string, shown: string): Promise<Buffer> {
  try {
    const info = await stat(real);
    if (!info.isFile() && !info.isDirectory()) throw new Error("it is a pipe or a device");
    enforceLimit("fileBytes", info.size, shown);
    return await readFile(real);
  } catch (error) {
    throw fileError(error, "read", shown);
  }
}

/** Text becomes a list of chunks, and each record becomes a record for each chunk of its `content`. */
export function splitValue(value: Value, splitter: Splitter | HaftError | undefined): Value {
  if (splitter instanceof Error) throw splitter;
  if (!splitter) return value;
  if (typeof value === "string") return split(value, splitter);
  return (Array.isArray(value) ? value : [value]).flatMap((record): Value[] => {
    const content = isDict(record) ? record.get("content") : record;
    if (typeof content !== "string") {
      throw new HaftError("invalid_input", `a splitter cannot take ${kindOf(record)} with no text as its content`, {
        hint: 'Have the source give text, or records with a "content".',
      });
    }
    const chunks = split(content, splitter);
    return isDict(record)
      ? chunks.map((chunk, at) => new Map(record).set("content", chunk).set("chunk_index", BigInt(at)))
      : chunks;
  });
}
