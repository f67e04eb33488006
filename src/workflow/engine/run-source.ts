import { plural } from "../../base/index.js";
import { digest } from "../digest.js";
import { allProcesses, type SourceProcess } from "../document/document.js";
import type { AdapterSpec, FileSource } from "../document/io-specs.js";
import { readFiles, splitValue } from "../io/read-files.js";
import { changedError } from "../journal/open-journal.js";
import { writtenFileId } from "../journal/records.js";
import { changedParts } from "../load-workflow.js";
import { fillStrictly } from "../placeholders.js";
import { readValue, writeValue } from "../values/json-text.js";
import { lengthOf } from "../values/python-text.js";
import { kindOf, type Value } from "../values/value.js";
import { type Frame, report, warn, whereIs } from "./run.js";

export async function runSource(process: SourceProcess, frame: Frame): Promise<void> {
  const { source, section, resultKey } = process;
  const place = { id: `source ${process.id}${frame.rounds} ${digest(source)}`, where: whereIs(frame, process.name) };
  const loaded =
    source.type === "text"
      ? fillStrictly(source.text, frame.results, "the source's text")
      : await (source.type === "adapter" ? fromAdapter(source, place, frame) : fromFiles(source, place, frame));
  const value = splitValue(loaded, process.splitter);
  frame.results.set(section, resultKey, value);
  const size = Array.isArray(value)
    ? plural(value.length, "item")
    : typeof value === "string" && plural(lengthOf(value), "character");
  report(frame, process.name, `${size || kindOf(value)} in ${section}/${resultKey}`);
}

type Place = { id: string; where: string };

/** An adapter may read a clock or a queue, so a resumed run is given what it gave the first time. */
async function fromAdapter(source: AdapterSpec, place: Place, { run, results }: Frame): Promise<Value> {
  const earlier = await run.journal.find(place.id);
  if (earlier?.type === "source" && earlier.value !== undefined && !run.options.allowChanges)
    return readValue(earlier.value);
  const value = await run.workflow.plugins.source(source).load(source.config, results, run.signal);
  await run.journal.append({ type: "source", ...place, hashes: {}, value: writeValue(value) });
  return value;
}

async function fromFiles(source: FileSource, place: Place, frame: Frame): Promise<Value> {
  const { workflow, journal, options } = frame.run;
  const { value, hashes } = await readFiles(source, frame.results, workflow, (message) => warn(frame, message));
  const earlier = await journal.find(place.id);
  if (earlier?.type === "source") {
    const changed = changedParts(earlier.hashes, hashes);
    if (changed.length === 0) return value;
    const ownWrites = await Promise.all(changed.map((name) => journal.find(writtenFileId(name))));
    const byOthers = changed.filter((_, at) => !ownWrites[at]);
    if (byOthers.length === 0 && earlier.value !== undefined) return readValue(earlier.value);
    if (!options.allowChanges) throw changedError(byOthers.length > 0 ? byOthers : changed);
  }
  // The run's own sinks may change these files, and a resumed run must then see them as they were.
  const writesFiles = allProcesses(workflow.file.processes).some((each) => each.type === "sink" && "path" in each.sink);
  await journal.append({ type: "source", ...place, hashes, ...(writesFiles && { value: writeValue(value) }) });
  return value;
}
