import { atMost } from "../../base/index.js";
import { Bell } from "./bell.js";
import type { Upstream } from "./upstream.js";

/** When no server has come up for this long, the rest count as slow. Many that start at once slow each other down. */
const QUIET_MS = 1500;
const QUIET_MS_PER_SERVER = 50;
/** From the gateway's start: how long slow servers are waited for, and how long any are. Clients give up at 60 s. */
const SLOW_MS = 15_000;
const LONGEST_MS = 45_000;

/** Decides how long a request that comes early waits for servers that are still starting. */
export class Startup {
  readonly #upstreams: readonly Upstream[];
  readonly #since = performance.now();
  readonly #progress = new Bell();
  #quietAt = this.#since + SLOW_MS;

  constructor(upstreams: readonly Upstream[]) {
    this.#upstreams = upstreams;
  }

  noteAttempt({ connection }: Upstream): void {
    const now = performance.now();
    if (connection && now < this.#quietAt) {
      const starting = this.#upstreams.filter(({ isStarting }) => isStarting).length;
      this.#quietAt = Math.min(this.#since + LONGEST_MS, now + QUIET_MS + QUIET_MS_PER_SERVER * starting);
    }
    this.#progress.ring();
  }

  /** Waits while servers keep coming up, and then for the slow ones only if what is wanted is not there. */
  async until(isThere: () => boolean | Promise<boolean> = () => true): Promise<void> {
    const slowAt = this.#since + SLOW_MS;
    while (performance.now() < Math.max(slowAt, this.#quietAt) && this.#upstreams.some((one) => one.isStarting)) {
      const next = this.#progress.next();
      const isQuiet = performance.now() >= this.#quietAt;
      if (isQuiet && (await isThere())) return;
      await atMost((isQuiet ? slowAt : this.#quietAt) - performance.now(), next);
    }
  }
}
