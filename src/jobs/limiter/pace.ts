import { sleep } from "../../base/index.js";

const LONGEST_PAUSE_MS = 60_000;
const FIRST_GAP_MS = 100;
const WIDEST_GAP_MS = 2000;
const NARROWING = 0.85;
const NEGLIGIBLE_MS = 5;

/** When the next request may start. A 429 pauses all and doubles the gap between them, and each answer narrows it. */
export class Pace {
  readonly #leastGapMs: number;
  #gapMs = 0;
  #startedAt = Number.NEGATIVE_INFINITY;
  #slowedAt = Number.NEGATIVE_INFINITY;
  #pausedUntil = 0;

  constructor(rpm = Number.POSITIVE_INFINITY) {
    this.#leastGapMs = 60_000 / rpm;
  }

  isDue(): boolean {
    return this.#remainingMs() <= 0;
  }

  untilDue(signal: AbortSignal | undefined): Promise<void> {
    return sleep(Math.min(LONGEST_PAUSE_MS, Math.ceil(this.#remainingMs())), signal);
  }

  start(): number {
    this.#startedAt = performance.now();
    return this.#startedAt;
  }

  speedUp(): void {
    this.#gapMs = this.#gapMs > NEGLIGIBLE_MS ? this.#gapMs * NARROWING : 0;
  }

  /** Says whether this is news: requests that were in flight together meet one limit, and widen the gap once. */
  slowDown(pauseMs: number, startedAt: number): boolean {
    const now = performance.now();
    this.#pausedUntil = Math.max(this.#pausedUntil, now + Math.min(pauseMs, LONGEST_PAUSE_MS));
    if (startedAt < this.#slowedAt) return false;
    this.#slowedAt = now;
    this.#gapMs = Math.min(WIDEST_GAP_MS, Math.max(FIRST_GAP_MS, 2 * this.#gapMs));
    return true;
  }

  #remainingMs(): number {
    const dueAt = this.#startedAt + Math.max(this.#leastGapMs, this.#gapMs);
    return Math.max(dueAt, this.#pausedUntil) - performance.now();
  }
}
