import { randomUUID } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ElicitRequestParams,
  type ProgressNotificationParams,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { abortable, isObject, type Json, type JsonObject } from "../../base/index.js";
import { Bell } from "./bell.js";
import type { Caller } from "./forward.js";

/** How long a person has to answer a question. */
const ANSWER_MS = 600_000;

export type Work = (caller: Caller) => Promise<JsonObject>;

/** Serves a client of the older protocol, which can be sent a question in the middle of its request. */
export function serveDirectly(
  context: ServerContext,
  user: unknown,
  capabilities: unknown,
  work: Work,
): Promise<JsonObject> {
  const { signal: cancelled, send } = context.mcpReq;
  return work({
    ...basics(() => context, user),
    signal: cancelled,
    async onElicit(question, signal) {
      checkCanAnswer(capabilities, question);
      const params = (
        question.mode === "url" ? { elicitationId: randomUUID(), ...question } : question
      ) as ElicitRequestParams;
      const options = { signal: AbortSignal.any([signal, cancelled]), timeout: ANSWER_MS };
      return (await send({ method: "elicitation/create", params }, options)) as JsonObject;
    },
  });
}

interface Exchange {
  /** The client's latest request. */
  context: ServerContext;
  questions: { params: JsonObject; answer(response: JsonObject): void }[];
  outcome?: Promise<JsonObject>;
  news: Bell;
  stop: AbortController;
}

/**
 * Serves clients of the newer protocol, which get a question as a result and send the request again with the answer.
 * The server's call is kept waiting meanwhile, so that it runs once.
 */
export class Rounds {
  readonly #paused = new Map<string, { exchange: Exchange; expiry: NodeJS.Timeout }>();

  async serve(context: ServerContext, user: unknown, work: Work): Promise<JsonObject> {
    const state = context.mcpReq.requestState();
    const exchange = state === undefined ? begin(context, user, work) : this.#resume(String(state), context);
    try {
      while (!exchange.outcome && exchange.questions.length === 0) {
        await abortable(exchange.news.next(), context.mcpReq.signal);
      }
    } catch (error) {
      exchange.stop.abort(error);
      throw error;
    }
    return exchange.outcome ?? this.#pause(exchange);
  }

  #pause(exchange: Exchange): JsonObject {
    const requestState = randomUUID();
    const expiry = setTimeout(() => {
      this.#paused.delete(requestState);
      exchange.stop.abort(new Error("The user did not answer."));
    }, ANSWER_MS).unref();
    this.#paused.set(requestState, { exchange, expiry });
    const { elicitationId: _, ...params } = exchange.questions[0]?.params ?? {};
    return {
      resultType: "input_required",
      requestState,
      inputRequests: { question: { method: "elicitation/create", params } },
    };
  }

  #resume(state: string, context: ServerContext): Exchange {
    const paused = this.#paused.get(state);
    if (paused?.exchange.context.mcpReq.method !== context.mcpReq.method) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid or expired requestState");
    }
    const { exchange, expiry } = paused;
    this.#paused.delete(state);
    clearTimeout(expiry);
    exchange.context = context;
    const response = context.mcpReq.inputResponses?.question;
    if (isObject(response)) exchange.questions.shift()?.answer(response);
    return exchange;
  }
}

function begin(context: ServerContext, user: unknown, work: Work): Exchange {
  const exchange: Exchange = { context, questions: [], news: new Bell(), stop: new AbortController() };
  const outcome = work({
    ...basics(() => exchange.context, user),
    signal: exchange.stop.signal,
    async onElicit(params) {
      const { envelope } = exchange.context.mcpReq;
      checkCanAnswer((envelope as JsonObject | undefined)?.[CLIENT_CAPABILITIES_META_KEY], params);
      const answered = new Promise<JsonObject>((answer) => exchange.questions.push({ params, answer }));
      exchange.news.ring();
      return abortable(answered, exchange.stop.signal);
    },
  });
  const finish = (): void => {
    exchange.outcome = outcome;
    exchange.news.ring();
  };
  outcome.then(finish, finish);
  return exchange;
}

function basics(latest: () => ServerContext, user: unknown): Pick<Caller, "user" | "meta" | "onProgress"> {
  const { progressToken: isWanted, ...meta } = latest().mcpReq._meta ?? {};
  const onProgress = (progress: JsonObject): void => {
    const { notify, _meta } = latest().mcpReq;
    const params = { ...progress, progressToken: _meta?.progressToken } as ProgressNotificationParams;
    // A client that has gone misses nothing that it needs.
    if (params.progressToken !== undefined) notify({ method: "notifications/progress", params }).catch(() => {});
  };
  return {
    user,
    meta: Object.keys(meta).length > 0 ? (meta as JsonObject) : undefined,
    onProgress: isWanted === undefined ? undefined : onProgress,
  };
}

function checkCanAnswer(capabilities: unknown, { mode = "form" }: JsonObject): void {
  const modes: Json | undefined = isObject(capabilities) ? capabilities.elicitation : undefined;
  // A client that names no mode knows forms.
  if (isObject(modes) && (modes[String(mode)] || (mode === "form" && !modes.url))) return;
  throw new Error(`The user cannot be asked, as the client does not support ${mode} elicitation.`);
}
