import { deadline, HaftError } from "../base/index.js";

interface Deadline {
  signal: AbortSignal;
  endsAt: number;
  clear(): void;
}

/** A signal that follows `outer`, and aborts with an error that names `subject` when the time is up. */
export function startDeadline(timeoutMs: number, subject: string, outer: AbortSignal | undefined): Deadline {
  const late = (): HaftError =>
    new HaftError("endpoint_timeout", `${subject} did not finish answering within ${timeoutMs / 1000} s`, {
      hint: "Allow more time (--timeout, or timeoutMs), or ask for a shorter reply.",
      details: { timeout_ms: timeoutMs },
    });
  const { signal, clear } = deadline(timeoutMs, outer, late);
  return { signal, endsAt: Date.now() + timeoutMs, clear };
}
