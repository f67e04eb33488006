import { appendFileSync, closeSync, fdatasyncSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import {
  checkFormatVersion,
  describeError,
  HaftError,
  isObject,
  type Json,
  type JsonObject,
  jsonEqual,
  stringifyJson,
  tryParseJson,
} from "../base/index.js";
import type { Usage } from "../models/index.js";
import { fileError, findUp, readText } from "../system/node.js";
import type { AbTestSettings } from "./plan.js";
import type { Sample } from "./sample.js";

const FORMAT_VERSION = 1;
/** Syncing costs more than the rest of a request, so replies that come fast share one. Only a power cut can tell. */
const SYNC_INTERVAL_MS = 1000;

/** What one request was charged. */
interface Charge extends Usage {
  /** What its prompt was thought to take before it was sent. */
  estimate: number;
}

/** A run's samples on disk: a line of settings, then a line for each sample and each charge. */
export interface Journal {
  path: string;
  /** What the earlier run had measured. Empty for a new one. */
  finished: Sample[];
  /** What its requests were charged, those that left no sample included. */
  charges: Charge[];
  charge(charge: Charge): void;
  /** Once this returns, the sample survives the death of the process. A failed request is not kept. */
  add(sample: Sample): void;
  /** Whether there is a file to go on from. */
  canResume(): boolean;
  close(): void;
}

export interface JournalOptions {
  /** Go on with the latest run that had the same settings. */
  resume?: boolean;
  /** Where the walk up to the nearest `.haft` folder starts. */
  cwd?: string;
  /** Told if the journal cannot be written. The run goes on without it. */
  onWarning?(message: string): void;
}

/** Every run has a file of its own, so that none can overwrite another. */
export async function openJournal(settings: AbTestSettings, options: JournalOptions = {}): Promise<Journal> {
  const { cwd = ".", onWarning } = options;
  const folder = join(findUp([".haft"], cwd) ?? resolve(cwd, ".haft"), "ab-tests");
  const earlier = options.resume ? await findRun(folder, settings) : undefined;
  const path = earlier?.path ?? join(folder, `${new Date().toISOString().replace(/[:.]/g, "-")}-${process.pid}.jsonl`);
  // A kill may have left half a line, so a resumed run starts on a new one.
  const opening = earlier ? "\n" : `${stringifyJson({ format_version: FORMAT_VERSION, settings })}\n`;
  const records = earlier?.records ?? [];
  return {
    path,
    finished: records.filter(isSample),
    charges: records.filter(isCharge).map(({ charged }) => charged),
    ...appender(path, opening, earlier !== undefined, onWarning),
  };
}

function appender(
  path: string,
  opening: string,
  resumed: boolean,
  onWarning: JournalOptions["onWarning"],
): Pick<Journal, "add" | "charge" | "canResume" | "close"> {
  let unwritten = opening;
  let file: number | undefined;
  let broken = false;
  let syncedAt = Number.NEGATIVE_INFINITY;
  const giveUp = (error: unknown): void => {
    if (!broken)
      onWarning?.(`this run cannot be resumed from here on: ${describeError(fileError(error, "write", path))}`);
    broken = true;
  };
  const sync = (descriptor: number): void => {
    fdatasyncSync(descriptor);
    syncedAt = performance.now();
  };
  const append = (line: string): void => {
    if (broken) return;
    try {
      file ??= create(path, unwritten);
      appendFileSync(file, line);
      if (performance.now() - syncedAt >= SYNC_INTERVAL_MS) sync(file);
    } catch (error) {
      giveUp(error);
    }
  };
  return {
    add(sample) {
      if (sample.error === "") append(`${stringifyJson(sample)}\n`);
    },
    charge(charged) {
      const line = `${stringifyJson({ charged })}\n`;
      // A run with no sample leaves no file, which would hide an earlier run from `--resume`.
      if (file === undefined && !resumed) unwritten += line;
      else append(line);
    },
    canResume: () => resumed || file !== undefined,
    close() {
      if (file === undefined) return;
      try {
        sync(file);
        closeSync(file);
      } catch (error) {
        giveUp(error);
      }
      file = undefined;
      unwritten = "";
    },
  };
}

function create(path: string, opening: string): number {
  // Requests and replies may be private.
  if (mkdirSync(dirname(path), { recursive: true })) writeFileSync(join(dirname(path), ".gitignore"), "*\n");
  const file = openSync(path, "a");
  appendFileSync(file, opening);
  return file;
}

async function findRun(folder: string, wanted: AbTestSettings): Promise<{ path: string; records: Json[] }> {
  const names = await readdir(folder).catch(() => []);
  let closest: string[] | undefined;
  for (const name of names
    .filter((each) => each.endsWith(".jsonl"))
    .sort()
    .reverse()) {
    const path = join(folder, name);
    const [first = "", ...lines] = (await readText(path)).split("\n");
    const header = tryParseJson(first);
    if (!isObject(header) || !isObject(header.settings)) continue;
    checkFormatVersion(header.format_version, FORMAT_VERSION, path);
    const changes = differences(header.settings, wanted);
    if (changes.length === 0) return { path, records: lines.map((line) => tryParseJson(line) ?? null) };
    if (!closest || changes.length < closest.length) closest = changes;
  }
  if (!closest) {
    throw new HaftError("invalid_input", `there is no run to resume in ${folder}`, {
      hint: "Start one without --resume.",
    });
  }
  throw new HaftError("invalid_input", `the run to resume had other settings: ${closest.join("; ")}`, {
    hint: "Repeat its settings, or start a new run without --resume.",
  });
}

function differences(stored: JsonObject, wanted: AbTestSettings): string[] {
  return Object.entries(wanted).flatMap(([key, value]) => {
    if (jsonEqual(stored[key], value)) return [];
    if (key === "inputs") return ["the tools or tasks differ"];
    return [`${key} was ${stringifyJson(stored[key])} and is now ${stringifyJson(value)}`];
  });
}

function isCharge(value: Json): value is JsonObject & { charged: Charge } {
  const charged = isObject(value) ? value.charged : undefined;
  const keys: (keyof Charge)[] = ["prompt_tokens", "completion_tokens", "cached_tokens", "estimate"];
  return isObject(charged) && keys.every((key) => typeof charged[key] === "number");
}

/** A line that is not a whole sample is dropped, and its request is sent again. */
function isSample(value: Json): value is JsonObject & Sample {
  if (!isObject(value) || !Array.isArray(value.expected)) return false;
  const all = (type: string, keys: (keyof Sample)[]): boolean => keys.every((key) => typeof value[key] === type);
  return (
    all("string", ["arm", "instance_id", "request", "reply", "error", "mistake"]) &&
    all("boolean", ["correct", "correct_lenient", "parse_strict", "hallucinated", "schema_valid", "truncated"]) &&
    all("number", ["prompt_tokens", "completion_tokens"])
  );
}
