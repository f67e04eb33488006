import type { Upstream } from "./upstream.js";
import { atMost, Bell } from "./waiting.js";

/** When no server has come up for this long, the rest count as slow. */
const QUIET_MS = 1500;
/** From the gateway's start. After it nobody waits for a server that has never been up. */
const LONGEST_MS = 15_000;

/** Decides how long a request that comes early waits for servers that are still starting. */
export class Startup {
  readonly #upstreams: readonly Upstream[];
  readonly #deadline = performance.now() + LONGEST_MS;
  readonly #progress = new Bell();
  #quietAt = this.#deadline;

  constructor(upstreams: readonly Upstream[]) {
    this.#upstreams = upstreams;
  }

  noteAttempt({ connection }: Upstream): void {
    const hasGoneQuiet = performance.now() > this.#quietAt;
    if (connection && !hasGoneQuiet) this.#quietAt = Math.min(this.#deadline, performance.now() + QUIET_MS);
    this.#progress.ring();
  }

  /** Waits while servers keep coming up, and then for the slow ones only if what is wanted is not there. */
  async until(isThere: () => boolean | Promise<boolean> = () => true): Promise<void> {
    while (performance.now() < this.#deadline && this.#upstreams.some(({ isStarting }) => isStarting)) {
      const next = this.#progress.next();
      const isQuiet = performance.now() >= this.#quietAt;
      if (isQuiet && (await isThere())) return;
      await atMost((isQuiet ? this.#deadline : this.#quietAt) - performance.now(), next);
    }
  }
}
