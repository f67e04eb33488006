import { type Deferred, deferred, HaftError } from "../../base/index.js";
import { createLimiter, type Limiter } from "../limiter/limiter.js";
import { briefly, type Connection, connect, type RedisOptions, unavailableError } from "./connection.js";
import { Lease, type Topics } from "./lease.js";
import { countListeners, type Mailbox, openMailbox } from "./mailbox.js";
import { type Answer, BEAT_MS, CLAIM, errorOf, FINISH, type Message, workersChannel } from "./protocol.js";
import { type Offer, Tickets } from "./tickets.js";

export interface DispatcherOptions extends RedisOptions {
  /** Told of what holds the items up: no worker, a lost worker, a lost Redis. */
  onNotice?(message: string): void;
  /** For how many seconds Redis may be away before the items fail with `queue_unavailable`. 120 by default. */
  patience?: number;
}

export interface SendOptions<Result> {
  /** Also stops the worker. */
  signal?: AbortSignal;
  /** Like `signal`, but it spares an item that a worker has begun. */
  recall?: AbortSignal;
  /** The worker's model requests go through it. */
  limiter?: Limiter;
  topics?: Topics;
  /** Does the item here, whenever there is no worker to take it. */
  otherwise?(): Promise<Result>;
}

/** Sends items to `haft worker` processes. */
export interface Dispatcher {
  /** Settles once, whatever happens to workers and to Redis. The item, its result and its topics' answers are JSON. */
  send<Result>(kind: string, item: unknown, options?: SendOptions<Result>): Promise<Result>;
  close(): Promise<void>;
}

interface Pending extends Offer, SendOptions<unknown> {
  item: unknown;
  outcome: Deferred<unknown>;
  lease?: Lease;
  lostWorkers: number;
}

/** An item that ends every process that touches it must not go through the whole fleet. */
const MOST_LOST_WORKERS = 5;
/** Looking for lost tickets costs as much as posting them all, so unless Redis was away it is done only now and then. */
const TICKET_CHECK_BEATS = 5;

export async function openDispatcher(options: DispatcherOptions): Promise<Dispatcher> {
  const connection = await connect({
    ...options,
    onConnection: (up) => options.onNotice?.(up ? "Redis is back" : "Redis is lost; waiting for it"),
  });
  let dispatcher: RedisDispatcher | undefined;
  const mailbox = await openMailbox<Message>(connection, (message) => dispatcher?.receive(message));
  dispatcher = new RedisDispatcher(connection, mailbox, options);
  return dispatcher;
}

class RedisDispatcher implements Dispatcher {
  readonly #pending = new Map<number, Pending>();
  readonly #leased = new Map<string, Pending>();
  readonly #tickets: Tickets;
  readonly #noLimits = createLimiter();
  readonly #timer = setInterval(() => this.#beat(), BEAT_MS);
  readonly #withdrawing = new Set<Promise<void>>();
  /** The kinds that were last seen to have no worker. */
  readonly #unserved = new Set<string>();
  #fresh: Pending[] = [];
  #lastLost: string | undefined;
  #sent = 0;
  #beats = 0;
  #checking = false;
  #outage: { beats: number; cause: unknown } | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly mailbox: Mailbox<Message>,
    private readonly options: DispatcherOptions,
  ) {
    this.#tickets = new Tickets(connection, mailbox.address);
    connection.redis.on("ready", () => {
      this.#beats = 0;
    });
  }

  async send<Result>(kind: string, item: unknown, options: SendOptions<Result> = {}): Promise<Result> {
    const { signal, recall } = options;
    signal?.throwIfAborted();
    recall?.throwIfAborted();
    const outcome = deferred<unknown>();
    const pending: Pending = { ...options, kind, id: this.#sent++, round: 0, item, outcome, lostWorkers: 0 };
    const cancel = (): void => this.#fail(pending, signal?.reason);
    const withdraw = (): void => void (pending.lease ?? this.#fail(pending, recall?.reason));
    signal?.addEventListener("abort", cancel);
    recall?.addEventListener("abort", withdraw);
    this.#pending.set(pending.id, pending);
    this.#offer(pending);
    try {
      return (await outcome.promise) as Result;
    } finally {
      signal?.removeEventListener("abort", cancel);
      recall?.removeEventListener("abort", withdraw);
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    for (const pending of this.#pending.values()) this.#fail(pending, new DOMException("it was closed", "AbortError"));
    await briefly(Promise.all(this.#withdrawing));
    await this.connection.close();
  }

  receive(message: Message): void {
    if (message.type === "question" && message.topic === CLAIM) this.#grant(Number(message.input), message);
    const pending = this.#leased.get(message.lease);
    const lease = pending?.lease;
    if (!pending || !lease) {
      if (message.type !== "end") this.#dismiss(message.from, message.lease);
      return;
    }
    lease.pulse.heard();
    if (message.type === "end") this.#offerAgain(pending);
    if (message.type !== "question") return;
    if (message.topic === FINISH) {
      const { value, error } = message.input as Answer;
      this.#forget(pending);
      if (error) pending.outcome.reject(errorOf(error));
      else pending.outcome.resolve(value);
      return;
    }
    const envelope = { type: "answer", from: this.mailbox.address, lease: lease.id, id: message.id } as const;
    lease
      .answer(message)
      .then((answer) => answer && this.mailbox.send(lease.worker, { ...envelope, ...answer }))
      .catch((error: unknown) => this.#fail(pending, error));
  }

  #grant(id: number, { lease, from }: Message): void {
    const pending = this.#pending.get(id);
    if (!pending || pending.lease) return;
    const topics = { ...pending.topics, [CLAIM]: () => pending.item };
    pending.lease = new Lease(lease, from, topics, pending.limiter ?? this.#noLimits);
    this.#leased.set(lease, pending);
  }

  /** Items that are sent together share one trip to Redis. */
  #offer(pending: Pending): void {
    if (this.#fresh.push(pending) === 1) setImmediate(() => this.#post(this.#fresh.splice(0)));
  }

  #offerAgain(pending: Pending): void {
    this.#endLease(pending);
    pending.round++;
    if (pending.recall?.aborted) this.#fail(pending, pending.recall.reason);
    else this.#offer(pending);
  }

  /** Sees to those of `items` that still wait: each is done here if it should be, or else gets a ticket. */
  async #post(items: readonly Pending[], withTickets = true): Promise<void> {
    const waiting = (): Pending[] => items.filter(({ id, lease }) => this.#pending.has(id) && !lease);
    try {
      for (const kind of new Set(waiting().map((pending) => pending.kind))) await this.#countWorkers(kind, waiting);
      if (withTickets) await this.#tickets.ensure(waiting());
      if (items.length === 0) await this.connection.redis.ping();
      this.#outage = undefined;
    } catch (cause) {
      const refusal = this.connection.redis.status === "ready" && !this.#outage;
      if (refusal) this.options.onNotice?.(`${unavailableError(this.connection.address, cause).message}; trying again`);
      this.#outage ??= { beats: 0, cause };
      for (const pending of waiting()) this.#doHere(pending);
    }
  }

  async #countWorkers(kind: string, waiting: () => Pending[]): Promise<void> {
    if ((await countListeners(this.connection, workersChannel(this.connection, kind))) > 0) {
      this.#unserved.delete(kind);
      return;
    }
    const stranded = waiting().filter((pending) => pending.kind === kind && !this.#doHere(pending));
    if (stranded.length === 0 || this.#unserved.has(kind)) return;
    this.#unserved.add(kind);
    this.options.onNotice?.(`Waiting for a worker. Start one with: haft worker --redis ${this.connection.address}`);
  }

  #doHere(pending: Pending): boolean {
    if (!pending.otherwise) return false;
    this.#forget(pending);
    pending.otherwise().then(pending.outcome.resolve, pending.outcome.reject);
    return true;
  }

  #beat(): void {
    for (const pending of this.#leased.values()) void this.#checkWorker(pending);
    if (this.#outage && ++this.#outage.beats > (this.options.patience ?? 120)) {
      const error = unavailableError(this.connection.address, this.#outage.cause);
      for (const pending of this.#pending.values()) if (!this.#doHere(pending)) this.#fail(pending, error);
    }
    if (this.#checking) return;
    this.#checking = true;
    const withTickets = this.#outage !== undefined || this.#beats++ % TICKET_CHECK_BEATS === 0;
    const waiting = [...this.#pending.values()].filter(({ lease }) => !lease);
    void this.#post(waiting, withTickets).finally(() => {
      this.#checking = false;
    });
  }

  async #checkWorker(pending: Pending): Promise<void> {
    const lease = pending.lease as Lease;
    const reached = await this.mailbox.send(lease.worker, {
      type: "beat",
      from: this.mailbox.address,
      lease: lease.id,
    });
    if (pending.lease !== lease || !lease.pulse.hasStopped(reached)) return;
    if (++pending.lostWorkers < MOST_LOST_WORKERS) {
      if (this.#lastLost !== lease.worker) this.options.onNotice?.("A worker is lost; its items go to the others");
      this.#lastLost = lease.worker;
      this.#offerAgain(pending);
      return;
    }
    const message = `${MOST_LOST_WORKERS} workers in turn were lost while they held one item`;
    this.#fail(pending, new HaftError("step_failed", message, { hint: "Read the workers' logs." }));
  }

  #fail(pending: Pending, reason: unknown): void {
    this.#forget(pending);
    pending.outcome.reject(reason);
  }

  #forget(pending: Pending): void {
    if (this.#pending.delete(pending.id) && !pending.lease) {
      const withdrawn = this.#tickets.withdraw(pending).then(() => void this.#withdrawing.delete(withdrawn));
      this.#withdrawing.add(withdrawn);
    }
    this.#endLease(pending);
  }

  #endLease(pending: Pending): void {
    const { lease } = pending;
    if (!lease) return;
    pending.lease = undefined;
    this.#leased.delete(lease.id);
    lease.end();
    this.#dismiss(lease.worker, lease.id);
  }

  #dismiss(worker: string, lease: string): void {
    void this.mailbox.send(worker, { type: "end", from: this.mailbox.address, lease });
  }
}
