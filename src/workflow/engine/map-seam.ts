import type { Limiter } from "../../jobs/index.js";
import type { Journal } from "../journal/records.js";
import type { Connections, Failure, RunEvent, RunSettings } from "../options.js";

/** What all the items of one map share. Like a task and its outcome, it is plain JSON. */
export interface MapJob {
  workflow: string;
  /** A worker's copy of the workspace must have the same. */
  fingerprint: Record<string, string>;
  /** The map's place in the document. */
  path: string;
  settings: RunSettings;
  /** The results when the map began, as JSON text. */
  results: string;
  rounds: string;
  trail: string[];
}

export interface MapTask {
  index: number;
  /** As JSON text. */
  item: string;
}

export interface ItemOutcome {
  /** The item's entry in the map's list, as JSON text. */
  value: string;
  /** Those of maps inside the item. */
  failures: Failure[];
}

/** What an item needs of the run that it belongs to. */
export interface MapHost {
  journal: Journal;
  limiter: Limiter;
  onEvent(event: RunEvent): void;
  signal: AbortSignal;
  /** The run is new, so the journal holds only what these items add. */
  isFresh?: boolean;
  approve?: Connections["approve"];
  /** Waits until the items before this one have ended. */
  awaitTurn?(): Promise<void>;
}

/** Runs the items of an outermost map somewhere else. The run keeps their order, its journal and its limits. */
export type MapRunner = (
  job: MapJob,
  host: MapHost,
) => Promise<{
  /** Used when neither the map nor the run gives one. */
  concurrency?: number;
  run(task: MapTask, earlierItems: Promise<unknown> | undefined): Promise<ItemOutcome>;
  close(): Promise<void>;
}>;
