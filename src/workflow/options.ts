import type { JsonObject } from "../base/index.js";
import type { Strictness } from "../guard/index.js";
import type { Limits, Prices } from "../jobs/index.js";
import type { CallOptions } from "../loop/index.js";
import type { Fetch, Model } from "../models/index.js";
import type { LocalModelOptions } from "../models/node.js";
import type { Tool } from "../tools/index.js";

/** What a run may do, and how. It is plain data, so that it can be sent to a worker. */
export interface RunSettings {
  /** Lets sinks write files in the project and send requests. */
  allowWrites?: boolean;
  /** Files and folders outside the project that may be read, and with `allowWrites` written. */
  allowPaths?: readonly string[];
  /** Hosts that an `http` sink may reach though neither its `url` nor the inputs name them. */
  allowHosts?: readonly string[];
  /** How many items of a map run at once, in place of its own `concurrency`. */
  concurrency?: number;
  /** The deadline for a step that has no `timeout` of its own. */
  stepTimeoutMs?: number;
  /** For agents whose provider gives none. */
  prices?: Prices;
  /** Cleans the tools of steps that have no `guard` of their own. */
  guard?: Strictness;
  /** Ignores what `ab-test --save` stored for the models. */
  noProfile?: boolean;
  /** Resumes though the workflow or a source file has changed. What the change does not touch is reused. */
  allowChanges?: boolean;
  /** What to do with a write that may or may not have happened when the run stopped. The default is to stop. */
  inFlight?: "repeat" | "skip";
}

/** How a run reaches the world. */
export interface Connections {
  /** Models to use in place of these agents' providers. */
  models?: Readonly<Record<string, Model>>;
  /** The `fetch` for an address. The default knows of no proxy. */
  fetchFor?(url: string): Fetch;
  /** For providers of the type `local`. With `download`, what is missing is fetched. */
  local?: LocalModelOptions;
  /** Decides on the calls of tools that need approval. */
  approve?: CallOptions["approve"];
  /** They see each call that is really made, and none that is replayed. `traceModel` and `traceTools` fit. */
  wrapModel?(model: Model): Model;
  wrapTools?(tools: readonly Tool[]): Tool[];
}

export interface RunOptions extends RunSettings, Connections, Pick<Limits, "rpm" | "maxTokens" | "maxCost"> {
  /** A run's id, or true for the latest unfinished run with these inputs. */
  resume?: string | boolean;
  /** The deadline for the run, in place of the workflow's `timeout`. */
  timeoutMs?: number;
  /** Without it, `stream` sinks print to this process's streams and nothing else is reported. */
  onEvent?(event: RunEvent): void;
  signal?: AbortSignal;
}

export type Inputs = Readonly<JsonObject>;

export type RunEvent =
  | { type: "start"; run_id: string; resumed: boolean }
  | { type: "progress"; where: string; message: string; in_map: boolean }
  /** An item of an outermost map has ended. */
  | { type: "item"; where: string; done: number; total: number }
  | { type: "print"; stream: "stdout" | "stderr"; text: string }
  | { type: "warning"; message: string };

/** An item that failed in a map that went on. */
export interface Failure {
  /** The map, the item's index and the step, as in `summaries[3] / summary`. */
  where: string;
  index: number;
  code: string;
  error: string;
}
