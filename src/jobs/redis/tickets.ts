import type { Queue } from "bullmq";
import { type Connection, PREFIX } from "./connection.js";
import type { Ticket } from "./protocol.js";

/** An item that waits for a worker. */
export interface Offer {
  kind: string;
  id: number;
  /** Grows each time that it is offered anew, as the last ticket may still be in a dead worker's hands. */
  round: number;
}

const KEPT_EVENTS = 100;

/** A submitter's tickets in BullMQ, which has a queue for each kind of item. */
export class Tickets {
  readonly #queues = new Map<string, Queue<Ticket>>();

  constructor(
    private readonly connection: Connection,
    private readonly submitter: string,
  ) {}

  /** A ticket that is already there is left as it is, so this also puts back what Redis has lost. */
  async ensure(offers: readonly Offer[]): Promise<void> {
    for (const kind of new Set(offers.map((offer) => offer.kind))) {
      const jobs = offers
        .filter((offer) => offer.kind === kind)
        .map((offer) => ({
          name: kind,
          data: { submitter: this.submitter, item: offer.id },
          opts: { jobId: this.#idOf(offer), removeOnComplete: true, removeOnFail: true },
        }));
      await this.#queue(kind).addBulk(jobs);
    }
  }

  /** One that stays behind does no harm: the worker that draws it is turned away. */
  async withdraw(offer: Offer): Promise<void> {
    await this.#queues
      .get(offer.kind)
      ?.remove(this.#idOf(offer))
      .catch(() => {});
  }

  #idOf({ id, round }: Offer): string {
    return `${this.submitter}-${id}-${round}`;
  }

  #queue(kind: string): Queue<Ticket> {
    const known = this.#queues.get(kind);
    if (known) return known;
    const { libraries, redis } = this.connection;
    const queue = new libraries.Queue<Ticket>(kind, {
      connection: redis,
      prefix: PREFIX,
      streams: { events: { maxLen: KEPT_EVENTS } },
    });
    this.#queues.set(kind, queue);
    // Each failure also reaches the command that met it. A queue that failed to start never recovers, so it is replaced.
    queue.on("error", () => {});
    queue.waitUntilReady().catch(() => this.#queues.delete(kind));
    return queue;
  }
}
