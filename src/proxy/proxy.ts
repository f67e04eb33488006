import { BoundedCache, checkCount, isHaftError, type Json, printable, stringifyJson, truncate } from "../base/index.js";
import { canForward, type ForwardingModel } from "../models/index.js";
import type { Api } from "./apis/api.js";
import { chatApi } from "./apis/chat.js";
import { failureEvent, isAnthropicClient, wordFailure } from "./apis/errors.js";
import { Fields } from "./apis/fields.js";
import { messagesApi } from "./apis/messages.js";
import { describeModel, describeModels } from "./apis/models.js";
import { responsesApi } from "./apis/responses.js";
import { openEventStream } from "./http/event-stream.js";
import { type Failure, failureHeaders, failureOf, refusal } from "./http/failure.js";
import { forward } from "./http/forward.js";
import { readBody } from "./http/read-body.js";
import { Slots } from "./http/slots.js";
import { toResponse, visitOf } from "./http/web.js";
import { type Incoming, type Outgoing, startVisit, type Visit } from "./http/wire.js";
import { type RouteOptions, Routes } from "./routes.js";
import { Answerer, type Upstream } from "./turn/answerer.js";
import type { AnswerEvent } from "./turn/ask.js";
import type { AnswerOptions } from "./turn/options.js";
import { roughTokens } from "./turn/sizes.js";
import { Toolsets } from "./turn/toolset.js";

export interface ProxyOptions extends RouteOptions, AnswerOptions {
  /** The most requests at the model at once. The rest wait. The default is 512. */
  maxConcurrency?: number;
  /** How long a stream may be silent before a heartbeat. The default is 2,000. */
  heartbeatMs?: number;
  /** Told of whatever was left out of a request, once for each message, and of Haft's own failures. */
  onWarning?(message: string): void;
}

export interface ModelProxy {
  /** Answers any request under `/v1`. A failure is a response in the client's API, and is never thrown. */
  fetch(request: Request): Promise<Response>;
  /** The same for a server with objects of its own, which must end the visit when the reply ends or the client leaves. */
  answer(request: Incoming, visit: Visit): Promise<Outgoing>;
}

const COUNT_TOKENS = "messages/count_tokens";
const EVENT_STREAM = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" };
const LONGEST_HEADER = 1000;
const WARNINGS_REMEMBERED = 1000;

/** OpenAI's and Anthropic's APIs, with tool calling, in front of any model. */
export function createProxy(options: ProxyOptions): ModelProxy {
  const handler = new Handler(options);
  return {
    answer: (request, visit) => handler.handle(request, visit),
    async fetch(request) {
      const visit = visitOf(request);
      return toResponse(await handler.handle(request, visit), visit);
    },
  };
}

/** A server's own refusal of a request under `/v1`, in the shape that the client reads. */
export function proxyRefusal(request: Request, failure: Pick<Failure, "status" | "message">): Response {
  return toResponse(refused(request, failure), startVisit());
}

function refused(request: Incoming, failure: Failure, headers?: Outgoing["headers"]): Outgoing {
  const { status, body } = wordFailure(failure, isAnthropicClient(request));
  return jsonResponse(body, { ...failureHeaders(failure), ...headers }, status);
}

class Handler {
  readonly #options: ProxyOptions;
  readonly #routes: Routes;
  readonly #answerer: Answerer;
  readonly #slots: Slots;
  readonly #apis: ReadonlyMap<string, Api>;
  readonly #warned = new BoundedCache<true>(WARNINGS_REMEMBERED);

  constructor(options: ProxyOptions) {
    const { maxConcurrency = 512, heartbeatMs } = options;
    checkCount("maxConcurrency", maxConcurrency);
    if (heartbeatMs !== undefined) checkCount("heartbeatMs", heartbeatMs);
    this.#options = options;
    this.#routes = new Routes(options);
    this.#answerer = new Answerer(options);
    this.#slots = new Slots(maxConcurrency);
    const toolsets = new Toolsets();
    const messages = messagesApi(toolsets);
    this.#apis = new Map([
      ["chat/completions", chatApi(toolsets)],
      ["responses", responsesApi(toolsets)],
      ["messages", messages],
      [COUNT_TOKENS, messages],
    ]);
  }

  async handle(request: Incoming, visit: Visit): Promise<Outgoing> {
    try {
      return await this.#route(request, visit);
    } catch (error) {
      return refused(request, this.#failureOf(error, visit));
    }
  }

  async #route(request: Incoming, visit: Visit): Promise<Outgoing> {
    const pathname = request.url.replace(/^\w+:\/\/[^/]*|\?.*/g, "");
    // Anthropic's clients add /v1 themselves, and are often given a base URL that has it.
    const path = /\/v1(?:\/v1)?\/(.*?)\/?$/.exec(pathname)?.[1] ?? "";
    const api = this.#apis.get(path);
    const [, listing, name] = /^(models)(?:\/(.+))?$/.exec(path) ?? [];
    if (!api && !listing) {
      const paths = [...this.#apis.keys(), "models"].map((known) => `/v1/${known}`).join(", ");
      throw refusal({ status: 404, message: `there is nothing at ${truncate(pathname, 200)}` }, `Use ${paths}.`);
    }
    const method = api ? "POST" : "GET";
    if (request.method !== method)
      return refused(request, { status: 405, message: `use ${method} here` }, { allow: method });
    if (api) return this.#post(api, path, request, visit);
    const models = this.#options.recording?.models ?? (await this.#routes.list(visit.signal));
    const anthropic = isAnthropicClient(request);
    return jsonResponse(name ? describeModel(name, models, anthropic) : describeModels(models, anthropic), {});
  }

  async #post(api: Api, path: string, request: Incoming, visit: Visit): Promise<Outgoing> {
    const { recording, heartbeatMs = 2000 } = this.#options;
    const { text, body } = await readBody(request);
    const fields = new Fields(body);
    const name = fields.text("model") ?? "";
    const recorded = recording?.replayForwarded?.(path, body);
    if (recorded) return { status: 200, headers: { "content-type": recorded.content_type }, body: recorded.text };
    const model = recording?.replay ? undefined : this.#routes.model(name);
    if (model && canForward(model) && (await forwards(api, path, fields, model, visit))) {
      await this.#slots.take(visit.signal);
      const errorEvent = (error: unknown): string =>
        failureEvent(this.#failureOf(error, visit), model.api === "anthropic");
      return forward(model, { path, request, text, body, visit, recording, errorEvent });
    }

    const { ask, writer, callIdPrefix } = api.read(fields, name || (model?.id ?? ""), request.headers);
    const upstream = async (): Promise<Upstream> => {
      await this.#slots.take(visit.signal);
      return this.#routes.upstream(model ?? this.#routes.model(name));
    };
    if (path === COUNT_TOKENS) {
      const count = model && (await this.#answerer.countTokens(ask, await this.#routes.upstream(model), visit.signal));
      return jsonResponse({ input_tokens: count ?? roughTokens(ask) }, {});
    }
    const events = this.#logged(this.#answerer.answer(ask, { upstream, signal: visit.signal, callIdPrefix }));
    const headers = (warnings: readonly string[]): Record<string, string> => ({
      ...(model && { "x-haft-model": headerValue(model.id) }),
      ...(warnings.length > 0 && { "x-haft-warning": headerValue(warnings.join("; ")) }),
    });
    if (fields.boolean("stream")) {
      const options = { heartbeatMs, failureOf: (error: unknown) => this.#failureOf(error, visit) };
      const frames = await openEventStream(events, writer, options);
      const known = headers([...ask.warnings, ...ask.toolset.warnings]);
      return { status: 200, headers: { ...EVENT_STREAM, ...known }, body: frames };
    }
    for await (const event of events) {
      if (event.type !== "done") continue;
      const { reply } = event;
      return jsonResponse(writer.whole(reply), { ...headers(reply.warnings), "x-haft-status": reply.status });
    }
    throw new Error("the answer ended without a reply");
  }

  async *#logged(events: AsyncGenerator<AnswerEvent, void>): AsyncGenerator<AnswerEvent, void> {
    for await (const event of events) {
      for (const warning of event.type === "done" ? event.reply.warnings : []) {
        if (!this.#warned.get(warning)) this.#options.onWarning?.(printable(warning));
        this.#warned.set(warning, true, 1);
      }
      yield event;
    }
  }

  #failureOf(error: unknown, visit: Visit): Failure {
    if (visit.signal.aborted) return { status: 499, message: "the client left" };
    if (!isHaftError(error)) this.#options.onWarning?.(`the proxy failed: ${(error as Error)?.stack ?? error}`);
    return failureOf(error);
  }
}

/** Whether the upstream can take the request as it is. One without tool calling cannot even read earlier calls. */
async function forwards(api: Api, path: string, body: Fields, model: ForwardingModel, visit: Visit): Promise<boolean> {
  if (model.api !== api.upstream) return false;
  if (path === COUNT_TOKENS) return true;
  if (body.list("tools").length > 0) return false;
  return !api.holdsCalls?.(body) || model.supports("native_tools", { signal: visit.signal });
}

function jsonResponse(body: Json, headers: Record<string, string>, status = 200): Outgoing {
  return { status, headers: { "content-type": "application/json", ...headers }, body: stringifyJson(body) };
}

function headerValue(text: string): string {
  return text.slice(0, LONGEST_HEADER).replace(/[^ -~]/g, "?");
}
