import { abortable, atMost, deferred, errorMessage } from "../../base/index.js";
import type { Log } from "../../system/node.js";
import type { Limiter } from "../limiter/limiter.js";
import { briefly, connect, type RedisOptions } from "./connection.js";
import { drawTickets } from "./draw-tickets.js";
import { Line } from "./line.js";
import { type Mailbox, openMailbox } from "./mailbox.js";
import { answerOf, BEAT_MS, CLAIM, FINISH, type Message, type Ticket, workersChannel } from "./protocol.js";
import { borrowLimiter } from "./remote-limiter.js";

export interface ItemContext {
  /** Aborts when the item is cancelled, or has gone to another worker. */
  signal: AbortSignal;
  /** The submitter's own, so that its limits hold across all workers. */
  limiter: Limiter;
  /** Asks the submitter about one of the item's topics. It acts once, however often the message has to be sent. */
  ask<Value>(topic: string, input?: unknown): Promise<Value>;
  /** Masks these values in all that is sent about the item from now on. */
  conceal(secrets: readonly string[]): void;
  /** Lets the worker take another item in this one's place. An item must, before it waits for another. */
  stepAside(): void;
}

export type Handler = (item: never, context: ItemContext) => Promise<unknown>;

export interface WorkerOptions extends RedisOptions {
  /** By the kind of item. The worker takes no other kinds. */
  handlers: Record<string, Handler>;
  /** The most items of one kind under way at once. */
  concurrency: number;
  log?: Log;
}

export interface Worker {
  /** Takes no more items, and waits for those under way. After `graceMs` it hands them back, and says how many. */
  drain(graceMs?: number): Promise<number>;
}

/** Below the 30 s after which Kubernetes kills a process. */
const GRACE_MS = 25_000;

export async function startWorker(options: WorkerOptions): Promise<Worker> {
  const { handlers, concurrency, log = () => {} } = options;
  const connection = await connect({
    ...options,
    onConnection: (up) => log(up ? "info" : "warn", up ? "redis_back" : "redis_lost"),
  });
  const lines = new Map<string, Line>();
  const channels = Object.keys(handlers).map((kind) => workersChannel(connection, kind));
  const mailbox: Mailbox<Message> = await openMailbox<Message>(
    connection,
    (message) => {
      const { type, from, lease } = message;
      if (lines.has(lease)) lines.get(lease)?.receive(message);
      else if (type === "beat") void mailbox.send(from, { type: "end", from: mailbox.address, lease });
    },
    channels,
  );
  const underWay = new Set<Promise<void>>();
  let draining = false;

  const take = async (kind: string, handler: Handler, ticket: Ticket): Promise<void> => {
    if (draining) return;
    const line = new Line(mailbox, ticket.submitter);
    lines.set(line.lease, line);
    const aside = deferred();
    const logged: Log = (level, event, fields) => log(level, event, { kind, ...fields });
    const work = doItem(line, ticket, { handler, log: logged, stepAside: aside.resolve }).finally(() => {
      underWay.delete(work);
      lines.delete(line.lease);
    });
    underWay.add(work);
    await Promise.race([work, aside.promise]);
  };
  const queues = Object.entries(handlers).map(([kind, handler]) =>
    drawTickets(connection, {
      kind,
      concurrency,
      take: (ticket) => take(kind, handler, ticket),
      onError: (error) => log("error", "queue_error", { kind, error }),
    }),
  );
  const timer = setInterval(() => {
    for (const line of lines.values()) void line.beat();
  }, BEAT_MS);
  await Promise.all(queues.map((queue) => queue.waitUntilReady()));
  log("info", "worker_started", { redis: connection.address, kinds: Object.keys(handlers), concurrency });

  return {
    async drain(graceMs = GRACE_MS) {
      draining = true;
      log("info", "draining", { items: lines.size });
      connection.subscriber.unsubscribe(...channels).catch(() => {});
      const closing = Promise.allSettled(queues.map((queue) => queue.close()));
      await atMost(graceMs, Promise.allSettled(underWay));
      const unfinished = [...lines.values()];
      await briefly(Promise.all([...unfinished.map((line) => line.handBack()), closing]));
      clearInterval(timer);
      await connection.close();
      log("info", "worker_stopped", { handed_back: unfinished.length });
      return unfinished.length;
    },
  };
}

async function doItem(
  line: Line,
  ticket: Ticket,
  { handler, log, stepAside }: { handler: Handler; log: Log; stepAside(): void },
): Promise<void> {
  const { signal } = line;
  const item = await line.ask(CLAIM, ticket.item).catch(() => {});
  if (signal.aborted) return;
  const started = performance.now();
  const ask = <Value>(topic: string, input?: unknown): Promise<Value> => line.ask(topic, input) as Promise<Value>;
  const limiter = borrowLimiter(ask);
  const conceal = (secrets: readonly string[]): void => {
    line.secrets = secrets;
  };
  const context = { signal, limiter, ask, conceal, stepAside };
  const answer = await answerOf(() => abortable(handler(item as never, context), signal));
  const facts = { run: ticket.submitter, item: ticket.item, duration_ms: Math.round(performance.now() - started) };
  if (signal.aborted) return log("warn", "item_dropped", facts);
  await limiter.settled();
  // The submitter answers by ending the lease. Any other failure is a result that is not JSON.
  await line.ask(FINISH, answer).catch(async (error: unknown) => {
    if (!signal.aborted) await line.ask(FINISH, { error: { message: errorMessage(error) } }).catch(() => {});
  });
  // The message may quote a prompt, so it goes only to the submitter.
  if (answer.error) log("warn", "item_failed", { ...facts, code: answer.error.haft?.code ?? "internal_error" });
  else log("info", "item_done", facts);
}
