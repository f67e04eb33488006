import type { HaftError, JsonObject } from "../../base/index.js";
import type { Strictness } from "../../guard/index.js";
import type { Expression } from "../expression/parse.js";
import type { Splitter } from "../io/splitters.js";
import type { Agent } from "./agents.js";
import type { Sink, Source } from "./io-specs.js";

/** A workflow, read and checked, with its defaults filled in. */
export interface WorkflowDocument {
  version: number;
  agents: Agent[];
  defaultAgent: string | undefined;
  processes: Process[];
  /** The run's deadline, in seconds. */
  timeout: number | undefined;
}

export interface Placed {
  name: string;
  /** Its name made unique in the document. The journal knows it by this, so that it can move. */
  id: string;
  /** Where it is in the file, such as `processes[2].then[0]`. */
  path: string;
  /** Its own agent, else the nearest above it. The default agent is not filled in. */
  agent: string | undefined;
}

export interface Step extends Placed {
  system: string;
  prompt: string;
  tools: ToolReference[];
  outputSchema: JsonObject | undefined;
  /** In seconds. */
  timeout: number | undefined;
  maxRounds: number;
  maxTools: number | undefined;
  guard: Strictness | undefined;
}

export interface ToolReference {
  plugin: string | undefined;
  /** `*` is every tool of the plugin. */
  name: string;
  path: string;
}

export interface Formula {
  text: string;
  root: Expression;
}

interface SequentialProcess extends Placed {
  type: "sequential";
  steps: Step[];
  /** It stands for the `steps` of a loop or map. */
  isImplied: boolean;
}

interface TemplateProcess extends Placed {
  type: "template";
  template: string;
  section: string;
  resultKey: string;
}

interface ConditionalProcess extends Placed {
  type: "conditional";
  condition: Formula;
  ifTrue: Process[];
  ifFalse: Process[];
  recordAs: string | undefined;
}

export interface LoopProcess extends Placed {
  type: "loop";
  condition: Formula | undefined;
  mode: "until" | "while";
  maxIterations: number;
  failsAtCap: boolean;
  variable: string;
  resultKey: string;
  body: Process[];
}

export interface MapProcess extends Placed {
  type: "map";
  items: Formula;
  itemVariable: string;
  indexVariable: string;
  collect: string | undefined;
  resultKey: string;
  concurrency: number | undefined;
  continuesOnError: boolean;
  body: Process[];
}

export interface ParallelProcess extends Placed {
  type: "parallel";
  branches: Process[];
  maxWorkers: number | undefined;
  onConflict: "error" | "last_wins" | "section";
}

export interface SourceProcess extends Placed {
  type: "source";
  source: Source;
  /** A faulty splitter does no harm unless its source is reached. */
  splitter: Splitter | HaftError | undefined;
  section: string;
  resultKey: string;
}

export interface SinkProcess extends Placed {
  type: "sink";
  sink: Sink;
  from: string;
  recordAs: string | undefined;
}

export type Process =
  | SequentialProcess
  | TemplateProcess
  | ConditionalProcess
  | LoopProcess
  | MapProcess
  | ParallelProcess
  | SourceProcess
  | SinkProcess;

export function childrenOf(process: Process): Process[] {
  if (process.type === "conditional") return [...process.ifTrue, ...process.ifFalse];
  return "body" in process ? process.body : "branches" in process ? process.branches : [];
}

/** The processes and all those inside them, in the order written. */
export function allProcesses(processes: readonly Process[]): Process[] {
  return processes.flatMap((process) => [process, ...allProcesses(childrenOf(process))]);
}

export function allSteps(processes: readonly Process[]): Step[] {
  return allProcesses(processes).flatMap((process) => (process.type === "sequential" ? process.steps : []));
}
