import type { Worker } from "bullmq";
import { errorMessage, sleep } from "../../base/index.js";
import { type Connection, PREFIX } from "./connection.js";
import { BEAT_MS, type Ticket } from "./protocol.js";

/** These only matter for a worker that dies between drawing a ticket and claiming its item. */
const TICKET_LOCK = { lockDuration: 10_000, stalledInterval: 5000 };
/** What BullMQ says of a ticket that Redis has forgotten, and of an outage, which is logged once. */
const EXPECTED =
  /Missing (key|lock)|Lock mismatch|renew lock|not in the \w+ state|ECONN|EPIPE|Connection is closed|LOADING|^$/;

interface DrawOptions {
  kind: string;
  concurrency: number;
  take(ticket: Ticket): Promise<void>;
  /** Told of each error once, until a ticket is drawn again. */
  onError(message: string): void;
}

/** A worker's end of the queue for one kind of item. */
export function drawTickets(connection: Connection, { kind, concurrency, take, onError }: DrawOptions): Worker<Ticket> {
  /** BullMQ asks again at once when Redis refuses, as one that is full or has become a replica does. */
  class PatientWorker extends connection.libraries.Worker<Ticket> {
    protected override moveToActive(token: string, name?: string) {
      return super.moveToActive(token, name).catch(async (error: unknown) => {
        await sleep(BEAT_MS);
        throw error;
      });
    }
  }
  const told = new Set<string>();
  const process = ({ data }: { data: Ticket }): Promise<void> => {
    told.clear();
    return take(data);
  };
  const options = { connection: connection.settings, prefix: PREFIX, concurrency, runRetryDelay: BEAT_MS };
  return new PatientWorker(kind, process, { ...options, ...TICKET_LOCK }).on("error", (error) => {
    const message = errorMessage(error);
    if (EXPECTED.test(message) || told.has(message)) return;
    told.add(message);
    onError(message);
  });
}
