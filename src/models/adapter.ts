import { isHaftError, type JsonObject } from "../base/index.js";

/** A way in which some servers differ, found out from a refusal. */
export interface Quirk {
  /** Whether this explains why `body` was refused. `complaint` is the blamed parameter and the server's message. */
  explains(complaint: string, body: JsonObject): boolean;
  /** Rewrites a body so that such a server takes it. */
  mend(body: JsonObject): void;
  /** It is a fault of one conversation, so later requests start without it. */
  passing?: boolean;
}

const SAYS_UNSUPPORTED =
  /unsupported|not (\w+ )?(support|allow|permit|implement|accept)|n't support|unrecogni[sz]ed|unknown|unexpected|extra|deprecated|only|cannot|must be (false|omitted)|disabled/i;

/** Whether a complaint says that `field` is not taken, as opposed to a value of it being out of range. */
export function refuses(complaint: string, field: string): boolean {
  return new RegExp(`\\b${field}\\b`, "i").test(complaint) && SAYS_UNSUPPORTED.test(complaint);
}

/** The quirk of a server that does not take `field`. */
export function without(field: string): Quirk {
  return {
    explains: (complaint, body) => field in body && refuses(complaint, field),
    mend: (body) => delete body[field],
  };
}

/** Sends requests, adapting once to each quirk that a refusal shows, and remembers the quirks that helped. */
export class Adapter {
  readonly #quirks: readonly Quirk[];
  readonly #learnt = new Set<Quirk>();

  constructor(quirks: readonly Quirk[]) {
    this.#quirks = quirks;
  }

  async *send<T>(original: JsonObject, post: (body: JsonObject) => AsyncIterable<T>): AsyncGenerator<T, void> {
    const applied = new Set(this.#learnt);
    for (let started = false; ; ) {
      const body = { ...original };
      for (const quirk of applied) quirk.mend(body);
      try {
        for await (const item of post(body)) {
          if (!started) for (const quirk of applied) if (!quirk.passing) this.#learnt.add(quirk);
          started = true;
          yield item;
        }
        return;
      } catch (error) {
        const complaint = started ? undefined : complaintOf(error);
        const found = complaint && this.#quirks.find((quirk) => !applied.has(quirk) && quirk.explains(complaint, body));
        if (!found) throw error;
        applied.add(found);
      }
    }
  }
}

function complaintOf(error: unknown): string | undefined {
  if (!isHaftError(error) || error.code === "context_exceeded") return undefined;
  const { status, param = "", server_message: message } = error.details;
  return status === 400 || status === 422 || status === 501 ? `${param} ${message}` : undefined;
}
