import { type HaftError, isHaftError } from "../base/index.js";
import { hasSinks } from "./document/destinations.js";
import type {
  LoopProcess,
  MapProcess,
  ParallelProcess,
  Process,
  SinkProcess,
  SourceProcess,
} from "./document/document.js";
import type { FileSink } from "./document/io-specs.js";
import { holds, itemsOfMap } from "./engine/formulas.js";
import { placed } from "./engine/run.js";
import { nothingToCollect } from "./engine/run-map.js";
import { checkGate, valueToWrite } from "./engine/run-sink.js";
import { headersOf, urlOf } from "./io/http-sink.js";
import { readFiles, splitValue } from "./io/read-files.js";
import { checkTarget, planFiles, targetOf } from "./io/write-files.js";
import { KnownResults, known, SOME_ITEMS, UNKNOWN } from "./known-results.js";
import { startingResults, type Workflow } from "./load-workflow.js";
import type { RunSettings } from "./options.js";
import { fillStrictly, fillTemplate, placeholdersIn } from "./placeholders.js";
import { unknownResultError } from "./results.js";
import { agentOf } from "./steps/run-step.js";
import type { Dict, Value } from "./values/value.js";

export interface Rehearsal {
  /** What will stop the run, whatever the models say. */
  failure: HaftError | undefined;
  /** A sink, or a tool, comes before that failure. */
  writesFirst: boolean;
  /** What will stop the run, or an item, if it is reached. */
  risks: HaftError[];
  /** Placeholders that name nothing. */
  missing: string[];
}

const MOST_ROUNDS = 100;

type Settings = RunSettings & { mapRunner?: unknown; output?: string };

/** Walks a workflow as far as its inputs and files decide, with no model, tool or write. */
export async function rehearse(workflow: Workflow, inputs: Dict, settings: Settings): Promise<Rehearsal> {
  const walk = new Walk(workflow, inputs, settings);
  const results = startingResults(workflow, inputs, new KnownResults());
  const { output } = settings;
  const failure =
    (await walk.attempt(workflow.file.processes, results)) ??
    (output !== undefined && results.lacks(output) ? unknownResultError(output, results) : undefined);
  return { failure, writesFirst: walk.hasWritten, risks: [...walk.risks.values()], missing: [...walk.missing] };
}

class Walk {
  readonly risks = new Map<unknown, HaftError>();
  readonly missing = new Set<string>();
  hasWritten = false;

  constructor(
    readonly workflow: Workflow,
    readonly inputs: Dict,
    readonly settings: Settings,
  ) {}

  /** Gives the failure that these processes are sure to meet. */
  async attempt(processes: readonly Process[], results: KnownResults): Promise<HaftError | undefined> {
    for (const process of processes) {
      try {
        await this.#process(process, results);
      } catch (error) {
        if (!isHaftError(error)) throw error;
        return placed(error, process.name, process.path) as HaftError;
      }
    }
    return undefined;
  }

  async #process(process: Process, results: KnownResults): Promise<void> {
    switch (process.type) {
      case "sequential":
        for (const step of process.steps) {
          agentOf(step, this.workflow);
          for (const message of [step.system, step.prompt]) this.#noteMissing(message, results);
          this.hasWritten ||= step.tools.length > 0;
          results.set("outputs", step.name, UNKNOWN);
        }
        return;
      case "template":
        this.#noteMissing(process.template, results);
        return results.set(
          process.section,
          process.resultKey,
          known(() => fillTemplate(process.template, results, () => {})) ?? UNKNOWN,
        );
      case "conditional": {
        const isTrue = known(() => holds(process.condition, results));
        if (process.recordAs !== undefined) results.set("outputs", process.recordAs, isTrue ?? UNKNOWN);
        if (isTrue !== undefined) return this.#body(isTrue ? process.ifTrue : process.ifFalse, results, true);
        const [ifTrue, ifFalse] = [
          await this.attempt(process.ifTrue, results.copy()),
          await this.attempt(process.ifFalse, results.copy()),
        ];
        if (ifTrue && ifFalse) throw ifTrue;
        this.#noteRisk(ifTrue ?? ifFalse);
        return results.forget(process);
      }
      case "loop":
        return this.#loop(process, results);
      case "map":
        return this.#map(process, results);
      case "parallel":
        return this.#parallel(process, results);
      case "source":
        return results.set(process.section, process.resultKey, await this.#source(process, results));
      case "sink":
        this.#sink(process, results);
        return results.forget(process);
    }
  }

  async #body(processes: readonly Process[], results: KnownResults, isCertain: boolean): Promise<void> {
    const failure = await this.attempt(processes, results);
    if (failure && isCertain) throw failure;
    this.#noteRisk(failure);
  }

  async #loop(loop: LoopProcess, results: KnownResults): Promise<void> {
    const { condition, mode } = loop;
    const isEntered = condition && mode === "while" ? known(() => holds(condition, results)) : true;
    if (isEntered === false) return results.set("outputs", loop.resultKey, 0n);
    const round = results.copy();
    round.set("vars", loop.variable, 0n);
    const missingBefore = new Set(this.missing);
    const failure = await this.attempt(loop.body, round);
    if (failure && isEntered) throw failure;
    this.#noteRisk(failure);
    if (isEntered) await this.#laterRounds(loop, round);
    results.forget(loop);
    // A round often asks for what the one before it wrote, such as a critique.
    for (const path of this.missing) if (!missingBefore.has(path) && !results.lacks(path)) this.missing.delete(path);
  }

  /** Walks the rounds that are sure to follow the first. Without sinks, they would show nothing that it did not. */
  async #laterRounds(loop: LoopProcess, results: KnownResults): Promise<void> {
    const { condition, mode, body } = loop;
    const rounds = hasSinks(body) ? Math.min(loop.maxIterations, MOST_ROUNDS) : 1;
    const goesOn = (): boolean => !condition || known(() => holds(condition, results)) === (mode === "while");
    for (let round = 1; goesOn() && round < rounds; round++) {
      results.set("vars", loop.variable, BigInt(round));
      await this.#body(body, results, true);
    }
  }

  async #map(map: MapProcess, results: KnownResults): Promise<void> {
    const items = known(() => itemsOfMap(map, results));
    const isEntered = items ? items.length > 0 : results.hasItems(map.items);
    // Items differ only in the paths that they lead to, so without sinks the first speaks for all.
    for (const [index, item] of (items?.slice(0, hasSinks(map.body) ? undefined : 1) ?? [UNKNOWN]).entries()) {
      const own = results.copy();
      own.set("vars", map.itemVariable, item);
      own.set("vars", map.indexVariable, items ? BigInt(index) : UNKNOWN);
      const failure = await this.attempt(map.body, own);
      if (failure && isEntered && (!map.continuesOnError || failure.details.stops_run)) throw failure;
      this.#noteRisk(failure);
      if (failure || map.collect === undefined || own.outputs.has(map.collect)) continue;
      const error = nothingToCollect(map.collect, [...own.outputs.keys()].map(String));
      if (isEntered && !map.continuesOnError) throw error;
      this.#noteRisk(placed(error, map.name, map.path) as HaftError);
    }
    results.set("outputs", map.resultKey, isEntered ? SOME_ITEMS : items ? [] : UNKNOWN);
  }

  async #parallel(parallel: ParallelProcess, results: KnownResults): Promise<void> {
    // The other branches run on while one fails.
    this.hasWritten ||= parallel.branches.length > 1 && hasSinks(parallel.branches);
    for (const branch of parallel.branches) await this.#body([branch], results.copy(), true);
    results.forget(parallel);
  }

  async #source({ source, splitter }: SourceProcess, results: KnownResults): Promise<Value> {
    if (splitter instanceof Error) throw splitter;
    if (source.type === "text")
      return known(() => splitValue(fillStrictly(source.text, results, "the source's text"), splitter)) ?? UNKNOWN;
    if (source.type === "adapter") return UNKNOWN;
    try {
      const { value } = await readFiles(source, results, this.workflow, () => {});
      return this.hasWritten ? UNKNOWN : splitValue(value, splitter);
    } catch (error) {
      // What ran before may have made the file.
      if (error === UNKNOWN || (this.hasWritten && isHaftError(error) && error.code !== "path_refused")) return UNKNOWN;
      throw error;
    }
  }

  #sink(process: SinkProcess, results: KnownResults): void {
    const { sink } = process;
    const { environment, file } = this.workflow;
    checkGate(process, this.workflow, this.settings);
    const value = known(() => valueToWrite(process, results));
    if (sink.type === "stream") known(() => fillStrictly(sink.prefix, results, "the sink's prefix"));
    else if (sink.type === "http") {
      // A worker has its own variables.
      if (!this.settings.mapRunner) headersOf(sink, environment);
      known(() => urlOf(sink, results, { processes: file.processes, inputs: this.inputs }, this.settings.allowHosts));
    } else if (sink.type !== "adapter") this.#files(sink, value, results);
    this.hasWritten ||= sink.type !== "stream";
  }

  #files(sink: FileSink, value: Value | undefined, results: KnownResults): void {
    const { confinement } = this.workflow;
    const targets = known(() => {
      if (value !== undefined) return planFiles(sink, value, results, confinement);
      return sink.type === "file" ? [targetOf(sink, results, confinement)] : undefined;
    });
    if (targets) {
      if (!this.hasWritten) for (const target of targets) checkTarget(target, sink);
      return;
    }
    // A path that leaves the project with a plain word in each gap will leave it with a model's. But one name may be allowed.
    const gap = (): Value => {
      if (this.settings.allowPaths?.length) throw UNKNOWN;
      return "NAME";
    };
    const find = (path: string): Value | undefined => {
      // An item's own keys may fill any bare name in the path of a files sink.
      if (sink.type === "files" && !path.includes("/")) return gap();
      return results.lacks(path) ? undefined : (known(() => results.find(path)) ?? gap());
    };
    known(() => targetOf(sink, { find }, confinement));
  }

  #noteMissing(template: string, results: KnownResults): void {
    for (const path of placeholdersIn(template))
      if (/^[\p{L}_]/u.test(path) && results.lacks(path)) this.missing.add(path);
  }

  #noteRisk(failure: HaftError | undefined): void {
    if (failure && !this.risks.has(failure.details.path)) this.risks.set(failure.details.path, failure);
  }
}
