import { packageFile } from "../system/node.js";
import { ApiError } from "./api-error.js";
import { BodyReader } from "./body-reader.js";
import type { Exchange } from "./exchange.js";
import { SMALL_BODY_BYTES } from "./intake.js";
import { describeLimit, type ServerLimits } from "./limits.js";
import type { Route } from "./route.js";
import { ThreadPool } from "./thread-pool.js";
import { type Outcome, work } from "./work.js";

const MOST_WAITING = 256;

/** Decides where the work on a body is done: here if it is sure to be quick, and else on a thread. */
export class Workshop {
  readonly #reader: BodyReader;
  readonly #pool: ThreadPool<{ routeId: string; body: Uint8Array }, Outcome> | undefined;

  constructor(limits: ServerLimits, threads: number) {
    this.#reader = new BodyReader(limits);
    if (threads === 0) return;
    this.#pool = new ThreadPool({
      file: packageFile("dist/cli/request-thread.js"),
      workerData: limits,
      size: threads,
      mostWaiting: MOST_WAITING,
      deadlineMs: limits.computeSeconds * 1000,
      late: () => new ApiError(413, "payload_too_large", describeLimit(limits, "computeSeconds", "The request")),
    });
  }

  get load(): { busy: number; waiting: number } {
    return this.#pool?.load ?? { busy: 0, waiting: 0 };
  }

  async run(route: Route, body: Buffer, exchange: Exchange): Promise<Outcome> {
    if (!this.#pool) return (await work(this.#reader, route, body)) as Outcome;
    const isQuick = body.length <= SMALL_BODY_BYTES && ("serve" in route || route.quick);
    const outcome = isQuick ? await work(this.#reader, route, body, true) : undefined;
    return outcome ?? this.#pool.run({ routeId: route.id, body }, exchange.signal());
  }

  async close(): Promise<void> {
    await this.#pool?.close();
  }
}
