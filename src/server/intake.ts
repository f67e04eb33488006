import { tooMany } from "./api-error.js";
import type { Exchange } from "./exchange.js";
import { describeLimit, type ServerLimits, tooLarge } from "./limits.js";

/** How many bodies of the largest size may be in memory at once. */
const BODIES_HELD = 16;
/** A body up to this size is always let in, so that large ones cannot shut out the rest. */
export const SMALL_BODY_BYTES = 64 * 1024;

/** Bounds what the requests in flight hold: bytes of bodies, and places at the model. */
export class Intake {
  readonly #limits: ServerLimits;
  #bytes = 0;
  #calls = 0;

  constructor(limits: ServerLimits) {
    this.#limits = limits;
  }

  /** After a refusal the rest of the body is read and dropped, as a client that is cut off never sees the answer. */
  readBody(exchange: Exchange): Promise<Buffer> {
    const { request, response } = exchange;
    const { bodyBytes } = this.#limits;
    const overLimit = (): Error => tooLarge(this.#limits, "bodyBytes", "The body");
    return new Promise((resolve, reject) => {
      if (Number(request.headers["content-length"]) > bodyBytes) return reject(overLimit());
      const chunks: Buffer[] = [];
      let length = 0;
      let held = 0;
      const refuse = (error: Error): void => {
        request.off("data", onData);
        chunks.length = 0;
        reject(error);
      };
      const onData = (chunk: Buffer): void => {
        length += chunk.length;
        chunks.push(chunk);
        if (length > bodyBytes) refuse(overLimit());
        else if (length > SMALL_BODY_BYTES) hold();
      };
      const hold = (): void => {
        if (held === 0) response.once("close", () => (this.#bytes -= held));
        this.#bytes += length - held;
        held = length;
        if (this.#bytes > BODIES_HELD * bodyBytes) refuse(tooMany("too_many_requests", "The server is busy."));
      };
      request.on("data", onData).on("error", reject);
      request.on("end", () => {
        exchange.body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks.splice(0));
        resolve(exchange.body);
      });
    });
  }

  async asCall(run: () => Promise<void>): Promise<void> {
    if (this.#calls >= this.#limits.calls) {
      throw tooMany("too_many_requests", describeLimit(this.#limits, "calls", "The server"));
    }
    this.#calls++;
    try {
      await run();
    } finally {
      this.#calls--;
    }
  }
}
