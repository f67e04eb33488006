import { getKey, HaftError, isHaftError, isObject, type Json, type JsonObject, setKey } from "../base/index.js";
import type { EndpointOptions, Forwarded, ForwardedReply } from "./http/endpoint.js";
import type { Model } from "./model.js";

export interface RemoteModelOptions extends EndpointOptions {
  /** The name that the endpoint knows the model by. */
  model: string;
  /** Merged into every request's body. `null` removes a field. */
  extraBody?: JsonObject;
  /** The window in tokens, in place of what the server says. */
  contextWindow?: number;
  /** Switches reasoning on or off, for requests that do not say. */
  thinking?: boolean;
}

/** A model behind an HTTP API. */
export interface RemoteModel extends Model {
  /** The base URL, without credentials. */
  readonly baseUrl: string;
  /** The thinking switch for requests that do not set it. `undefined` when none is sent. */
  readonly thinking: boolean | undefined;
  /** What the endpoint serves. It tries once, for at most 10 s, so it also serves as a health check. */
  listModels(options?: { signal?: AbortSignal }): Promise<ListedModel[]>;
}

/** A client that can also carry a request that somebody else wrote. */
export interface ForwardingModel extends RemoteModel {
  /** The API that it speaks: chat completions, or Messages. */
  readonly api: "openai" | "anthropic";
  /** Posts a body as it is to a path under the base URL, with this model's credentials. */
  forward(path: string, request: Forwarded): Promise<ForwardedReply>;
}

export interface ListedModel {
  id: string;
  context_window: number | null;
}

export const HEALTH_CHECK = { timeoutMs: 10_000, retries: 0 };
/** Facts about a server are worth only a short wait, as a run goes on without them. */
export const QUICK_LOOK = { timeoutMs: 2000, retries: 0 };

export function isRemoteModel(model: Model): model is RemoteModel {
  return "listModels" in model;
}

export function canForward(model: Model): model is ForwardingModel {
  return "forward" in model;
}

export function checkModelName(model: unknown): void {
  if (typeof model === "string" && model !== "") return;
  throw new HaftError("invalid_option", "no model is named", { hint: "Set model to a name that the endpoint serves." });
}

export function unsupportedError(model: string, feature: string): HaftError {
  return new HaftError("invalid_option", `the endpoint of ${model} does not take ${feature}`, {
    hint: "Leave it out, or ask the model's supports() first.",
  });
}

export function withExtraBody(body: JsonObject, extra: JsonObject = {}): JsonObject {
  for (const [key, value] of Object.entries(extra)) {
    const ours = getKey(body, key);
    if (value === null) delete body[key];
    else if (key === "tools" && Array.isArray(ours) && Array.isArray(value)) body.tools = [...ours, ...value];
    else setKey(body, key, isObject(ours) && isObject(value) ? { ...ours, ...value } : value);
  }
  return body;
}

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

/**
 * Runs `find` once for all callers, and again after a failure. Each caller can stop waiting by its own signal,
 * and the work stops when none is left.
 */
export function shared<T, Rest extends unknown[] = []>(
  find: (signal: AbortSignal, ...rest: Rest) => Promise<T>,
): (signal: AbortSignal | undefined, ...rest: Rest) => Promise<T> {
  let run: { result: Promise<T>; controller: AbortController; waiting: number } | undefined;
  return async (signal, ...rest) => {
    signal?.throwIfAborted();
    if (!run) {
      const controller = new AbortController();
      run = { result: find(controller.signal, ...rest), controller, waiting: 0 };
    }
    const current = run;
    current.waiting++;
    let leave = (): void => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        leave = () => reject(signal?.reason);
        signal?.addEventListener("abort", leave, { once: true });
        current.result.then(resolve, reject);
      });
    } catch (error) {
      if (--current.waiting === 0) {
        current.controller.abort();
        run = undefined;
      }
      throw error;
    } finally {
      signal?.removeEventListener("abort", leave);
    }
  };
}

// Replies come from many servers, so a field of the wrong type is read as absent.
export const asObject = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const asObjects = (value: Json | undefined): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];
export const asText = (value: Json | undefined): string => (typeof value === "string" ? value : "");
export const asCount = (value: Json | undefined): number | undefined =>
  typeof value === "number" && value >= 0 ? value : undefined;
