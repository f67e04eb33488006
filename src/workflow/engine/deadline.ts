import { setMaxListeners } from "node:events";
import { HaftError } from "../../base/index.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs `work` with a signal that follows `outer`, and aborts when the time is up or when `work` calls `stop`. */
export async function withDeadline<Result>(
  subject: "step" | "run",
  timeoutMs: number | undefined,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal, stop: (reason: unknown) => void) => Promise<Result>,
): Promise<Result> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  // Everything under way listens to it.
  setMaxListeners(0, controller.signal);
  const follow = (): void => controller.abort(outer?.reason);
  const expire = (): void =>
    controller.abort(
      new HaftError("deadline_exceeded", `the ${subject} did not end within ${(timeoutMs ?? 0) / 1000} s`, {
        hint: `Allow it more time with its "timeout", or with --${subject === "step" ? "step-" : ""}timeout.`,
        details: { deadline: subject },
      }),
    );
  const timer = timeoutMs === undefined ? undefined : setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS));
  outer?.addEventListener("abort", follow);
  try {
    return await work(controller.signal, (reason) => controller.abort(reason));
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", follow);
  }
}
