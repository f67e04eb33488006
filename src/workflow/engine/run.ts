import { errorMessage, HaftError, isHaftError, type Semaphore } from "../../base/index.js";
import type { Limiter } from "../../jobs/index.js";
import type { Process } from "../document/document.js";
import type { Journal } from "../journal/records.js";
import type { Workflow } from "../load-workflow.js";
import type { Connections, Failure, RunEvent, RunSettings } from "../options.js";
import { missingValueWarning } from "../placeholders.js";
import type { Results } from "../results.js";
import type { Dict } from "../values/value.js";
import type { MapRunner } from "./map-seam.js";

/** What all the processes of a run share. */
interface Run {
  workflow: Workflow;
  options: RunSettings & Connections;
  /** As the user gave them. A worker has none, so that a job cannot choose the hosts that it sends to. */
  inputs: Dict;
  journal: Journal;
  isFresh: boolean;
  limiter: Limiter;
  signal: AbortSignal;
  emit(event: RunEvent): void;
  /** Keeps maps inside maps within the run's `concurrency`. */
  stepSlots: Semaphore;
  /** One addition to a file at a time, so that each knows where it starts. */
  appendSlot: Semaphore;
  mapRunner: MapRunner | undefined;
  /** On a worker, waits for the earlier items of the outermost map. */
  awaitTurn?(): Promise<void>;
}

/** Where in a run a process is. */
export interface Frame {
  run: Run;
  results: Results;
  /** The round of each loop and the item of each map around it. With a process's id, it names work in the journal. */
  rounds: string;
  /** The same for people. */
  trail: string[];
  inMap: boolean;
  /** What the loops around it store. A first round may ask for these, such as a critique, before there are any. */
  storedLater?: readonly string[];
  /** Settles when the items before this one have ended. */
  earlierItems: Promise<unknown> | undefined;
  failures: Failure[];
}

/** Handed to the processes that have a body, so that they and `runProcesses` need not import each other. */
export type RunBody = (processes: readonly Process[], frame: Frame) => Promise<void>;

/** After these, the items that are left would fare no better. */
const ENDS_THE_RUN = /^(cap_reached|cannot_resume|endpoint_unauthorized|disk_full|queue_unavailable)$/;

export function inRound(frame: Frame, process: Process, round: number): Frame {
  return { ...frame, rounds: `${frame.rounds}[${round}]`, trail: [...frame.trail, `${process.name}[${round}]`] };
}

export function whereIs(frame: Frame, name: string): string {
  return [...frame.trail, name].join(" / ");
}

export function report(frame: Frame, name: string, message: string): void {
  frame.run.emit({ type: "progress", where: whereIs(frame, name), message, in_map: frame.inMap });
}

export function warn({ run }: Frame, message: string): void {
  run.emit({ type: "warning", message });
}

export function warnOfMissing(frame: Frame, path: string): void {
  if (!path.split("/", 2).some((name) => frame.storedLater?.includes(name))) warn(frame, missingValueWarning(path));
}

/** The same failure, saying where it happened. One that already says so is left alone. */
export function placed(error: unknown, where: string, path: string): unknown {
  if (isHaftError(error) && error.details.where !== undefined) return error;
  const known = isHaftError(error) ? error : undefined;
  return new HaftError(known?.code ?? "step_failed", `${where}: ${errorMessage(error)}`, {
    hint: known?.hint ?? "Run with --debug to see where.",
    details: { ...known?.details, where, path },
    cause: error,
  });
}

export function endsTheRun(error: unknown): boolean {
  return !isHaftError(error) || ENDS_THE_RUN.test(error.code) || error.details.stops_run === true;
}

/** Passes events on, and each warning only once. */
export function withoutRepeats(onEvent: (event: RunEvent) => void): (event: RunEvent) => void {
  const given = new Set<string>();
  return (event) => {
    if (event.type === "warning" && given.has(event.message)) return;
    if (event.type === "warning") given.add(event.message);
    onEvent(event);
  };
}
