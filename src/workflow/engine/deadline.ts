import { setMaxListeners } from "node:events";
import { deadline, HaftError } from "../../base/index.js";

/** Runs `work` with a signal that follows `outer`, and aborts when the time is up or when `work` calls `stop`. */
export async function withDeadline<Result>(
  subject: "step" | "run",
  timeoutMs: number | undefined,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal, stop: (reason: unknown) => void) => Promise<Result>,
): Promise<Result> {
  const late = (): HaftError =>
    new HaftError("deadline_exceeded", `the ${subject} did not end within ${(timeoutMs ?? 0) / 1000} s`, {
      hint: `Allow it more time with its "timeout", or with --${subject === "step" ? "step-" : ""}timeout.`,
      details: { deadline: subject },
    });
  const { signal, abort, clear } = deadline(timeoutMs, outer, late);
  // Everything under way listens to it.
  setMaxListeners(0, signal);
  try {
    return await work(signal, abort);
  } finally {
    clear();
  }
}
