import { errorMessage, HaftError, isHaftError } from "../../base/index.js";
import type { ItemContext } from "../../jobs/node.js";
import type { ItemOutcome, MapHost, MapJob } from "../engine/map-seam.js";
import type { Layout } from "../layout.js";
import { type MapWorker, openMapWorker } from "../map-worker.js";
import type { Connections, RunEvent, RunSettings } from "../options.js";
import type { MapItem, NumberedEvent } from "./send-map.js";

/** What items may do on this machine. A run can narrow it, and never widen it. */
export type Grants = Pick<RunSettings, "allowWrites" | "allowPaths" | "allowHosts">;

export interface MapServer {
  /** A worker's handler for `MAP_ITEMS`. */
  handle(item: MapItem, context: ItemContext): Promise<ItemOutcome>;
  close(): Promise<void>;
}

interface LoadedMap {
  worker: Promise<MapWorker>;
  /** Of the item on whose line the map is fetched. */
  fetchedUnder: AbortSignal;
  users: number;
  idle?: NodeJS.Timeout;
}

/** A map that has sent nothing for so long is over, and its tools' processes are ended. */
const IDLE_MS = 30_000;

export function serveMaps(workspace: { layout: Layout }, grants: Grants, connections: Connections): MapServer {
  const maps = new Map<string, LoadedMap>();

  const load = async ({ ask }: ItemContext): Promise<MapWorker> => {
    const job = await ask<MapJob>("job");
    const { allowPaths, allowHosts } = grants;
    const settings = {
      ...job.settings,
      allowPaths,
      allowHosts,
      allowWrites: grants.allowWrites && job.settings.allowWrites,
    };
    return openMapWorker(workspace, { ...job, settings }, connections).catch((error: unknown) => {
      throw onWorker(error);
    });
  };
  const unload = async (id: string, map: LoadedMap): Promise<void> => {
    clearTimeout(map.idle);
    if (maps.get(id) === map) maps.delete(id);
    await map.worker.then((worker) => worker.close()).catch(() => {});
  };

  const handle = async (item: MapItem, context: ItemContext): Promise<ItemOutcome> => {
    const map = maps.get(item.map) ?? { worker: load(context), fetchedUnder: context.signal, users: 0 };
    maps.set(item.map, map);
    map.users++;
    clearTimeout(map.idle);
    try {
      const worker = await map.worker.catch(async (error: unknown) => {
        await unload(item.map, map);
        if (error !== map.fetchedUnder.reason || context.signal.aborted) throw error;
      });
      // The item that was fetching the map was taken away, which is no fault of this one.
      if (!worker) return await handle(item, context);
      context.conceal(worker.keys);
      const { host, reported } = hostOf(item, context);
      return await worker.run(item.task, host).finally(reported);
    } catch (error) {
      throw isHaftError(error) && error.code === "path_refused"
        ? onWorker(error, error.details.stops_run === true)
        : error;
    } finally {
      if (--map.users === 0) map.idle = setTimeout(() => unload(item.map, map), IDLE_MS).unref();
    }
  };
  return { handle, close: async () => void (await Promise.all([...maps].map(([id, map]) => unload(id, map)))) };
}

/** The run as an item sees it. `reported` waits until its events have arrived there. */
function hostOf(item: MapItem, context: ItemContext): { host: MapHost; reported(): Promise<unknown> } {
  const { ask, limiter, signal } = context;
  const unsent: NumberedEvent[] = [];
  let prints = 0;
  let sending: Promise<unknown> = Promise.resolve();
  const onEvent = (event: RunEvent): void => {
    if (event.type === "print") prints++;
    // One batch at a time keeps their order, though a message may have to be sent again.
    if (unsent.push({ event, prints }) === 1)
      sending = sending.then(() => ask("events", unsent.splice(0))).catch(() => {});
  };
  const host: MapHost = {
    ...{ limiter, signal, onEvent, isFresh: item.is_fresh },
    journal: { find: (id) => ask("find", id), append: (record) => ask("append", record) },
    approve: (call) => ask("approve", call),
    awaitTurn() {
      context.stepAside();
      return ask("turn");
    },
  };
  return { host, reported: () => sending };
}

/** The same error, saying that it is the worker that needs mending. */
function onWorker(error: unknown, stopsRun = true): HaftError {
  const known = isHaftError(error) ? error : undefined;
  return new HaftError(known?.code ?? "step_failed", errorMessage(error), {
    hint: `On the worker: ${known?.hint ?? "Read its log."}`,
    details: { ...known?.details, stops_run: stopsRun },
  });
}
