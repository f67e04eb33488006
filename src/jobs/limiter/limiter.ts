import { abortable, deferred, HaftError } from "../../base/index.js";
import type { Usage } from "../../models/index.js";
import { Budget, type Caps, type Claim, type Spend } from "./budget.js";
import { Pace } from "./pace.js";

export interface Limits extends Caps {
  /** Requests a minute, retries included. They are spaced evenly, as providers also limit bursts. */
  rpm?: number;
  /** What an earlier part of the run spent, if that counts against the caps. */
  spent?: Partial<Spend>;
  /** Told when a 429 holds every request back. */
  onSlowDown?(pauseMs: number): void;
}

/** How a request ended. */
export interface Outcome {
  /** What it is charged. Null if the server did no work. */
  usage: Usage | null;
  answered: boolean;
  /** Set after a 429: how long the server asked us to wait. */
  pause_ms?: number;
}

export interface Permit {
  /** Must be called, however the request ends. Only the first call counts. */
  settle(outcome: Outcome): void;
}

/** Lets requests through. A worker's limiter asks that of the run's submitter, so one set of limits holds for all. */
export interface Limiter {
  /** Waits for the request's turn. Throws `cap_reached` if it could pass a cap, and from then on. */
  admit(claim: Claim, signal?: AbortSignal): Promise<Permit>;
}

export interface RunLimiter extends Limiter {
  /** By the requests that have ended. */
  spent(): Spend;
}

export function createLimiter(limits: Limits = {}): RunLimiter {
  for (const name of ["rpm", "maxTokens", "maxCost"] as const) {
    if ((limits[name] ?? 1) > 0) continue;
    throw new HaftError("invalid_option", `${name} is ${limits[name]}`, { hint: "Give a number above 0." });
  }
  const budget = new Budget(limits, limits.spent);
  const pace = new Pace(limits.rpm);
  let line: Promise<unknown> = Promise.resolve();
  let settled = deferred();

  const pass = async (claim: Claim, signal: AbortSignal | undefined): Promise<Permit> => {
    for (;;) {
      signal?.throwIfAborted();
      if (!budget.hasRoomFor(claim)) await abortable(settled.promise, signal);
      else if (!pace.isDue()) await pace.untilDue(signal);
      else break;
    }
    const charge = budget.hold(claim);
    const startedAt = pace.start();
    let open = true;
    return {
      settle(outcome) {
        if (!open) return;
        open = false;
        charge(outcome.usage, outcome.answered);
        if (outcome.answered) pace.speedUp();
        else if (outcome.pause_ms !== undefined && pace.slowDown(outcome.pause_ms, startedAt))
          limits.onSlowDown?.(outcome.pause_ms);
        settled.resolve();
        settled = deferred();
      },
    };
  };

  return {
    admit(claim, signal) {
      const turn = line.then(() => pass(claim, signal));
      line = turn.catch(() => {});
      return abortable(turn, signal).catch((error: unknown) => {
        // The permit may have been granted just as its caller left.
        turn.then((permit) => permit.settle({ usage: null, answered: false })).catch(() => {});
        throw error;
      });
    },
    spent: () => budget.spent(),
  };
}
