import { HaftError, Semaphore } from "../base/index.js";
import { allProcesses } from "./document/document.js";
import { withDeadline } from "./engine/deadline.js";
import type { ItemOutcome, MapHost, MapJob, MapTask } from "./engine/map-seam.js";
import type { Frame } from "./engine/run.js";
import { runItem } from "./engine/run-map.js";
import { runProcesses } from "./engine/run-processes.js";
import type { Layout } from "./layout.js";
import { changedParts, loadWorkflow } from "./load-workflow.js";
import type { Connections } from "./options.js";
import { Results } from "./results.js";
import { readValue, writeValue } from "./values/json-text.js";

export interface MapWorker {
  /** The values of this process's keys, which must not be sent on. */
  keys: string[];
  /** Runs one item. Any number may be under way. */
  run(task: MapTask, host: MapHost): Promise<ItemOutcome>;
  close(): Promise<void>;
}

/** Gets ready to run the items of another process's map, with this copy of the workspace and its keys. */
export async function openMapWorker(
  { layout }: { layout: Layout },
  job: MapJob,
  connections: Connections = {},
): Promise<MapWorker> {
  const options = { ...job.settings, ...connections };
  // The run that sent the job has already shown the document's warnings.
  const workflow = await loadWorkflow(layout, job.workflow, options, () => {});
  const changed = changedParts(job.fingerprint, workflow.fingerprint);
  const map = allProcesses(workflow.file.processes).find(({ path, type }) => path === job.path && type === "map");
  if (changed.length > 0 || map?.type !== "map") {
    await workflow.close();
    throw new HaftError(
      "cannot_resume",
      `the worker's workspace differs from the run's in ${changed.join(", ") || job.path}`,
      {
        hint: "Give the worker the same version of the project.",
      },
    );
  }
  const results = Results.fromText(job.results);
  const shared = { workflow, inputs: new Map(), mapRunner: undefined };
  const slots = { stepSlots: new Semaphore(options.concurrency), appendSlot: new Semaphore(1) };
  return {
    keys: workflow.environment.keys(),
    run: ({ index, item }, { onEvent: emit, signal: outer, isFresh = false, approve, ...host }) =>
      withDeadline("run", undefined, outer, async (signal) => {
        const run = { ...shared, ...slots, ...host, options: { ...options, approve }, emit, signal, isFresh };
        const frame: Frame = {
          run,
          results,
          rounds: job.rounds,
          trail: job.trail,
          inMap: true,
          earlierItems: undefined,
          failures: [],
        };
        const { value, failures } = await runItem(map, frame, { item: readValue(item), index }, runProcesses);
        return { value: writeValue(value), failures };
      }),
    close: workflow.close,
  };
}
