import { type ErrorCode, HaftError, plural } from "../base/index.js";
import type { Design } from "./statistics/allocation.js";
import { TOLERATED_FAILURES } from "./statistics/verdict.js";

/** A streak must be this much longer than one task on every arm, since one bad task or arm is not the endpoint's fault. */
const STREAK_MARGIN = 2;

/** Decides when failures mean that more requests would be wasted. */
export class FailureWatch {
  #answered = 0;
  /** The failures since the last answer. */
  #streak: HaftError[] = [];
  #cause: HaftError | undefined;

  #warned = false;

  constructor(
    private readonly design: Design,
    private readonly onWarning?: (message: string) => void,
  ) {}

  /** Takes each finished request: its failure, or nothing if it was answered. */
  note(failure: HaftError | undefined): "go on" | "stop" {
    if (!failure) {
      this.#answered++;
      this.#streak = [];
      return "go on";
    }
    this.#streak.push(failure);
    if (failure.code === "endpoint_unauthorized") this.#cause = failure;
    else if (this.#streak.length < this.design.arms + STREAK_MARGIN) return "go on";
    else if (this.#lastWere("endpoint_refused", "context_exceeded")) this.#cause = inARow(this.#streak.length, failure);
    else if (this.#answered === 0 && this.#lastWere("endpoint_unreachable")) this.#cause = failure;
    // An outage may pass, so it is sat out until the run could no longer be conclusive.
    else if (this.#streak.length <= TOLERATED_FAILURES * this.design.budget) return this.#sitOut(failure);
    return "stop";
  }

  /** Throws if the run was stopped by a fault that needs mending, or if nothing was answered at all. */
  throwIfHopeless(): void {
    if (this.#cause) throw this.#cause;
    const [first] = this.#streak;
    if (first && this.#answered === 0) throw inARow(this.#streak.length, first);
  }

  /** With retries that can take minutes, in which the progress bar alone would look like a healthy run. */
  #sitOut(failure: HaftError): "go on" {
    if (!this.#warned) this.onWarning?.(`${inARow(this.#streak.length, failure).message}; going on, in case it passes`);
    this.#warned = true;
    return "go on";
  }

  #lastWere(...codes: ErrorCode[]): boolean {
    return this.#streak.slice(-(this.design.arms + STREAK_MARGIN)).every(({ code }) => codes.includes(code));
  }
}

function inARow(count: number, { code, message, hint, details }: HaftError): HaftError {
  return new HaftError(code, `${plural(count, "request")} in a row failed: ${message}`, {
    // The turn's own hint names options that a measurement does not have.
    hint: code === "context_exceeded" ? "Measure fewer or simpler tools, or give the model a larger window." : hint,
    details,
  });
}
