import type { Json, JsonObject } from "../../base/index.js";
import type { Results } from "../results.js";
import type { Value } from "../values/value.js";

/** What an adapter can know of the run. */
export interface AdapterContext {
  /** The `source` or `sink` object of the workflow. */
  config: JsonObject;
  /** The result at a bare name or a path, as a placeholder finds it. */
  get(path: string): Json | undefined;
  /** The folder that the workflow's paths start from. */
  project: string;
  signal: AbortSignal;
}

/** A source type. A module in `adapter/` exports it. */
export interface SourceAdapter {
  sourceType: string;
  /** Gives text or JSON. A splitter takes text, or records with a `content`. */
  load(context: AdapterContext): unknown;
}

/** A sink type. A module in `adapter/` exports it. */
export interface SinkAdapter {
  sinkType: string;
  /** False lets it run without `--allow-writes`, and be repeated after a crash. */
  writes?: boolean;
  /** What it returns goes to the sink's `record_as`. */
  emit(value: Json, context: AdapterContext): unknown;
}

/** An adapter in either language, as the engine uses it. */
interface LoadedAdapter {
  /** Throws if the adapter will not take this `source` or `sink` object. */
  check(config: JsonObject): Promise<void>;
}

export interface LoadedSource extends LoadedAdapter {
  load(config: JsonObject, results: Results, signal: AbortSignal): Promise<Value>;
}

export interface LoadedSink extends LoadedAdapter {
  writes: boolean;
  /** `printed` is what it wrote to standard output in a process of its own. */
  emit(
    value: Value,
    config: JsonObject,
    results: Results,
    signal: AbortSignal,
  ): Promise<{ value: Value; printed?: string }>;
}

export interface AdapterModule {
  sources: [type: string, LoadedSource][];
  sinks: [type: string, LoadedSink][];
}
