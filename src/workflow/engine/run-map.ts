import { describeError, HaftError, isHaftError, nearest, plural } from "../../base/index.js";
import { runQueue } from "../../jobs/index.js";
import type { MapProcess } from "../document/document.js";
import type { Failure, RunSettings } from "../options.js";
import { readValue, writeValue } from "../values/json-text.js";
import type { Value } from "../values/value.js";
import { itemsOfMap } from "./formulas.js";
import type { MapRunner } from "./map-seam.js";
import { endsTheRun, type Frame, inRound, placed, type RunBody, report, whereIs } from "./run.js";

export interface Entry {
  value: Value;
  failures: Failure[];
}

export async function runMap(map: MapProcess, frame: Frame, runBody: RunBody): Promise<void> {
  const { run } = frame;
  const items = itemsOfMap(map, frame.results);
  report(frame, map.name, plural(items.length, "item"));
  const remote = !frame.inMap && items.length > 0 ? await openRemote(map, frame) : undefined;
  let earlierItems = frame.earlierItems;
  let done = 0;

  const attempt = async (item: Value, index: number): Promise<Entry> => {
    try {
      if (!remote) return await runItem(map, { ...frame, earlierItems }, { item, index }, runBody);
      const { value, failures } = await remote.run({ index, item: writeValue(item) }, earlierItems);
      return { value: readValue(value), failures };
    } catch (cause) {
      run.signal.throwIfAborted();
      const error = placed(cause, whereIs(frame, `${map.name}[${index}]`), map.path);
      if (!map.continuesOnError || endsTheRun(error) || !isHaftError(error)) throw error;
      const where = String(error.details.where);
      report({ ...frame, inMap: true }, `${map.name}[${index}]`, "failed");
      return {
        value: null,
        failures: [{ where, index, code: error.code, error: describeError(error).slice(where.length + 2) }],
      };
    } finally {
      if (!frame.inMap) run.emit({ type: "item", where: whereIs(frame, map.name), done: ++done, total: items.length });
    }
  };
  const entries = await runQueue(
    items,
    (item, { index }) => {
      report({ ...frame, inMap: true }, map.name, `item ${index + 1} of ${items.length}`);
      const entry = attempt(item, index);
      // It rejects after a failure that stops the map, so that no later item's line can be added ahead of that item's.
      earlierItems = Promise.all([earlierItems, entry]).then(() => {});
      earlierItems.catch(() => {});
      return entry;
    },
    { concurrency: run.options.concurrency ?? map.concurrency ?? remote?.concurrency ?? 1, signal: run.signal },
  ).finally(() => remote?.close());
  for (const { failures } of entries) frame.failures.push(...failures);
  frame.results.set(
    "outputs",
    map.resultKey,
    entries.map(({ value }) => value),
  );
}

/** One item, on its own copy of the results. */
export async function runItem(
  map: MapProcess,
  frame: Frame,
  { item, index }: { item: Value; index: number },
  runBody: RunBody,
): Promise<Entry> {
  const results = frame.results.copy();
  results.set("vars", map.itemVariable, item);
  results.set("vars", map.indexVariable, BigInt(index));
  const failures: Failure[] = [];
  await runBody(map.body, { ...inRound(frame, map, index), results, failures, inMap: true });
  const value = map.collect === undefined ? results.changesFrom(frame.results) : results.outputs.get(map.collect);
  if (value !== undefined) return { value, failures };
  throw nothingToCollect(map.collect ?? "", [...results.outputs.keys()].map(String));
}

export function nothingToCollect(key: string, outputs: readonly string[]): HaftError {
  const meant = nearest(key, outputs);
  return new HaftError("invalid_workflow", `there is no output "${key}" to collect`, {
    hint: meant ? `Did you mean "${meant}"?` : `The outputs are: ${outputs.join(", ") || "none"}.`,
  });
}

function openRemote({ path }: MapProcess, { run, results, rounds, trail }: Frame): ReturnType<MapRunner> | undefined {
  if (!run.mapRunner) return undefined;
  const { workflow, journal, limiter, signal, isFresh, emit: onEvent } = run;
  const { allowWrites, allowPaths, allowHosts, concurrency, stepTimeoutMs, prices } = run.options;
  const { guard, noProfile, allowChanges, inFlight } = run.options;
  const settings: RunSettings = {
    ...{ allowWrites, allowPaths, allowHosts, concurrency, stepTimeoutMs, prices },
    ...{ guard, noProfile, allowChanges, inFlight },
  };
  const { file, fingerprint } = workflow;
  const state = { results: results.toText(), rounds, trail };
  return run.mapRunner(
    { workflow: file.name, fingerprint, path, settings, ...state },
    { journal, limiter, onEvent, signal, isFresh },
  );
}
