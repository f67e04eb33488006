import { abortable } from "../base/index.js";

/**
 * Runs `find` once for all callers, and again after a failure. Each caller can stop waiting by its own signal,
 * and the work stops when none is left.
 */
export function shared<T>(find: (signal: AbortSignal) => Promise<T>): (signal?: AbortSignal) => Promise<T> {
  let run: { result: Promise<T>; controller: AbortController; waiting: number } | undefined;
  return async (signal) => {
    signal?.throwIfAborted();
    if (!run) {
      const controller = new AbortController();
      run = { result: find(controller.signal), controller, waiting: 0 };
    }
    const current = run;
    current.waiting++;
    try {
      return await abortable(current.result, signal);
    } catch (error) {
      if (--current.waiting === 0) {
        current.controller.abort();
        run = undefined;
      }
      throw error;
    }
  };
}
