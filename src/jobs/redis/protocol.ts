/**
 * The process that submits an item is the only one that knows its state. BullMQ hands out tickets, which only name an
 * item. A worker claims the item from its submitter and holds it under a lease; all that it then says carries that
 * lease, and is ignored once the lease has ended. So a ticket may be lost or doubled, and Redis may forget everything.
 */
import { type ErrorCode, errorMessage, HaftError, isHaftError } from "../../base/index.js";
import { type Connection, PREFIX } from "./connection.js";
import type { Reached } from "./mailbox.js";

export interface Ticket {
  submitter: string;
  item: number;
}

export type Answer = { value?: unknown; error?: WireError };

export type Message = { from: string; lease: string } & (
  | Question
  | ({ type: "answer"; id: number } & Answer)
  | { type: "beat" }
  /** From a submitter: stop. From a worker: give the item to another. */
  | { type: "end" }
);

/** From a worker, until it is answered. The submitter acts on each once. */
export interface Question {
  type: "question";
  id: number;
  topic: string;
  input: unknown;
}

export const CLAIM = "claim";
/** Its input is an `Answer`. */
export const FINISH = "finish";

export const BEAT_MS = 1000;
/** Long enough for a live process to reconnect after Redis has restarted. */
const MOST_ABSENT_BEATS = 6;
/** A process that is connected but silent may be busy in a tool, or its machine may be gone. */
const MOST_SILENT_BEATS = 60;

/** Whether the other end of a lease is alive. It counts beats and not time, so an outage or a pause here blames nobody. */
export class Pulse {
  #absent = 0;
  #silent = 0;

  heard(): void {
    this.#absent = 0;
    this.#silent = 0;
  }

  /** Takes what came of sending a beat. */
  hasStopped(reached: Reached): boolean {
    if (reached === undefined) this.heard();
    else if (reached) this.#silent++;
    else this.#absent++;
    return this.#absent >= MOST_ABSENT_BEATS || this.#silent >= MOST_SILENT_BEATS;
  }
}

/** Workers subscribe to it only to be counted. Unlike keys, channels are shared by all of a server's databases. */
export function workersChannel({ redis }: Connection, kind: string): string {
  return `${PREFIX}:workers:${redis.options.db ?? 0}:${kind}`;
}

interface WireError {
  message: string;
  haft?: { code: ErrorCode; hint: string; details: Record<string, unknown> };
}

export async function answerOf(work: () => unknown): Promise<Answer> {
  try {
    return { value: await work() };
  } catch (error) {
    const haft = isHaftError(error) ? { code: error.code, hint: error.hint, details: error.details } : undefined;
    return { error: { message: errorMessage(error), haft } };
  }
}

export function errorOf({ message, haft }: WireError): Error {
  return haft ? new HaftError(haft.code, message, haft) : new Error(message);
}
