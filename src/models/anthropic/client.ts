import { asCount, asObject, asObjects, asText, type JsonObject } from "../../base/index.js";
import { Adapter } from "../adapter.js";
import { Endpoint, type EndpointRequest, type Forwarded, type ForwardedReply, parseBaseUrl } from "../http/endpoint.js";
import type { Capability, ModelEvent, ModelReply, ModelRequest } from "../model.js";
import {
  checkModelName,
  type ForwardingModel,
  HEALTH_CHECK,
  type ListedModel,
  QUICK_LOOK,
  type RemoteModel,
  type RemoteModelOptions,
  withExtraBody,
} from "../remote.js";
import { shared } from "../shared-request.js";
import { WireNames } from "../wire-tools.js";
import { type MessageEvent, readReply } from "./read-reply.js";
import { QUIRKS, writeRequest } from "./write-request.js";

export interface AnthropicOptions extends Omit<RemoteModelOptions, "baseUrl"> {
  /** With or without `/v1`. Default: Anthropic's own service, whose key is read from `ANTHROPIC_API_KEY`. */
  baseUrl?: string;
}

/** A model behind Anthropic's Messages API. */
export function anthropic(options: AnthropicOptions): RemoteModel {
  return new AnthropicModel(options);
}

const ANTHROPIC_ORIGIN = "https://api.anthropic.com";
/** The version that every server of this API takes. Later ones refuse `temperature` for all models. */
const API_VERSION = "2023-06-01";
const MOST_PAUSES = 8;
const MOST_PAGES = 10;

class AnthropicModel implements ForwardingModel {
  readonly api = "anthropic";
  readonly id: string;
  readonly baseUrl: string;
  readonly thinking: boolean | undefined;
  readonly #options: AnthropicOptions;
  readonly #endpoint: Endpoint;
  readonly #adapter = new Adapter(QUIRKS);

  constructor(options: AnthropicOptions) {
    checkModelName(options.model);
    const url = parseBaseUrl(options.baseUrl ?? ANTHROPIC_ORIGIN);
    url.pathname = url.pathname.replace(/(\/v1(\/messages)?)?\/*$/, "/v1");
    const ambientKey = url.origin === ANTHROPIC_ORIGIN ? globalThis.process?.env?.ANTHROPIC_API_KEY : undefined;
    const headers = { "anthropic-version": API_VERSION, ...options.headers };
    this.#endpoint = new Endpoint(
      { ...options, baseUrl: url.href, apiKey: options.apiKey ?? ambientKey, headers },
      "x-api-key",
    );
    this.id = options.model;
    this.baseUrl = this.#endpoint.address;
    this.thinking = options.thinking;
    this.#options = options;
  }

  listModels({ signal }: { signal?: AbortSignal } = {}): Promise<ListedModel[]> {
    return this.#list({ ...HEALTH_CHECK, signal });
  }

  forward(path: string, request: Forwarded): Promise<ForwardedReply> {
    return this.#endpoint.forward(path, request);
  }

  async supports(capability: Capability): Promise<boolean> {
    return capability === "native_tools" || capability === "images" || capability === "json_schema";
  }

  async contextWindow({ signal }: { signal?: AbortSignal } = {}): Promise<number | undefined> {
    return this.#options.contextWindow ?? this.#listedWindow(signal);
  }

  async *stream(request: ModelRequest): AsyncGenerator<ModelEvent, void> {
    const names = new WireNames(request.tools);
    const thinking = request.thinking ?? this.thinking;
    const post = (body: JsonObject): AsyncIterable<MessageEvent> =>
      this.#endpoint.stream(
        "messages",
        { body, signal: request.signal, retries: request.retries, gate: request.gate },
        (payloads) => readReply(payloads, `${this.baseUrl}/messages`, names),
      );
    let soFar: ModelReply | undefined;
    for (let pauses = 0; ; pauses++) {
      const messages = [...request.messages, { role: "assistant" as const, content: soFar?.content ?? [] }];
      const body = withExtraBody(
        writeRequest({ ...request, messages, thinking }, this.id, names),
        this.#options.extraBody,
      );
      for await (const event of this.#adapter.send(body, post)) {
        if (event.type !== "done" && event.type !== "paused") {
          yield event;
          continue;
        }
        soFar = soFar ? joinReplies(soFar, event.reply) : event.reply;
        if (event.type === "done" || pauses === MOST_PAUSES) return yield { type: "done", reply: soFar };
      }
    }
  }

  readonly #listedWindow = shared(async (signal): Promise<number | undefined> => {
    const models = await this.#list({ ...QUICK_LOOK, signal }).catch(() => []);
    // An alias is a listed id without its date.
    const named =
      models.find(({ id }) => id === this.id) ?? models.find(({ id }) => id.replace(/-\d{8}$/, "") === this.id);
    return named?.context_window ?? undefined;
  });

  async #list(request: EndpointRequest): Promise<ListedModel[]> {
    const entries: JsonObject[] = [];
    for (let page = 0, after = ""; page < MOST_PAGES; page++) {
      const { data, has_more, last_id } = asObject(
        (await this.#endpoint.json(`models?limit=1000${after}`, request)).body,
      );
      entries.push(...asObjects(data));
      if (!has_more) break;
      after = `&after_id=${encodeURIComponent(asText(last_id))}`;
    }
    return entries.map((entry) => ({ id: asText(entry.id), context_window: asCount(entry.max_input_tokens) || null }));
  }
}

function joinReplies(first: ModelReply, second: ModelReply): ModelReply {
  const [a, b] = [first.usage, second.usage];
  const usage = a &&
    b && {
      prompt_tokens: a.prompt_tokens + b.prompt_tokens,
      completion_tokens: a.completion_tokens + b.completion_tokens,
      cached_tokens: a.cached_tokens + b.cached_tokens,
    };
  return { content: [...first.content, ...second.content], finish_reason: second.finish_reason, usage };
}
