import type { Dispatcher } from "../../jobs/node.js";
import type { PendingCall } from "../../loop/index.js";
import type { ItemOutcome, MapRunner, MapTask } from "../engine/map-seam.js";
import type { WorkRecord } from "../journal/records.js";
import type { Connections, RunEvent } from "../options.js";

/** The kind of item that is one round of a map. */
export const MAP_ITEMS = "map";

export interface MapItem {
  /** Names the map, so that a worker fetches and loads it once. */
  map: string;
  task: MapTask;
  is_fresh: boolean;
}

/** Has workers run a map's items, `concurrency` at a time unless the run or the map says otherwise. */
export function queuedMaps(
  dispatcher: Dispatcher,
  { concurrency, approve }: { concurrency: number } & Pick<Connections, "approve">,
): MapRunner {
  return async (job, { journal, limiter, onEvent, signal, isFresh = false }) => {
    const map = crypto.randomUUID();
    return {
      concurrency,
      run(task, earlierItems) {
        let printed = 0;
        const topics = {
          job: () => job,
          find: (id: string) => journal.find(id),
          append: (record: WorkRecord) => journal.append(record),
          approve: (call: PendingCall) => approve?.(call),
          turn: async () => void (await earlierItems),
          // An item that goes to a second worker prints again from its start.
          events(events: NumberedEvent[]) {
            for (const { event, prints } of events) if (event.type !== "print" || prints > printed) onEvent(event);
            printed = Math.max(printed, events.at(-1)?.prints ?? 0);
          },
        };
        // After a failure that stops the map, no worker should begin this item.
        const recall = new AbortController();
        earlierItems?.catch((error: unknown) => recall.abort(error));
        const item: MapItem = { map, task, is_fresh: isFresh };
        // Node warns of a leak when more than ten listen to one signal.
        const signals = { signal: AbortSignal.any([signal]), recall: recall.signal };
        return dispatcher.send<ItemOutcome>(MAP_ITEMS, item, { ...signals, limiter, topics });
      },
      async close() {},
    };
  };
}

export interface NumberedEvent {
  event: RunEvent;
  /** How many times the item has printed, this event included. */
  prints: number;
}
