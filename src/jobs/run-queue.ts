import { abortable } from "../base/index.js";

/** Does one item: here, or by sending it to a worker. */
export type Work<Item, Result> = (item: Item, context: { index: number; signal: AbortSignal }) => Promise<Result>;

export interface QueueOptions {
  /** The most items under way at once. */
  concurrency: number;
  /** Aborts the items under way and throws its reason at once, without waiting for one that is slow to notice. */
  signal?: AbortSignal;
}

/**
 * Starts the items in order, and gives their results in that order. After a failure no more are started, and it is
 * thrown once those under way have ended, so that nothing paid for is lost. To go on past a failure, return it.
 */
export async function runQueue<Item, Result>(
  items: readonly Item[],
  work: Work<Item, Result>,
  { concurrency, signal }: QueueOptions,
): Promise<Result[]> {
  signal?.throwIfAborted();
  const results = new Array<Result>(items.length);
  const waiting = items.entries();
  const failures: unknown[] = [];
  const lane = async (): Promise<void> => {
    // Node warns of a leak when more than ten listen to one signal.
    const own = AbortSignal.any(signal ? [signal] : []);
    for (const [index, item] of waiting) {
      if (own.aborted || failures.length > 0) return;
      try {
        results[index] = await work(item, { index, signal: own });
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await abortable(Promise.all(Array.from({ length: Math.min(concurrency, items.length) }, lane)), signal);
  if (failures.length > 0) throw failures[0];
  return results;
}
