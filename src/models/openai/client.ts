import { asText, isHaftError, type JsonObject } from "../../base/index.js";
import { Adapter } from "../adapter.js";
import { Endpoint, type Forwarded, type ForwardedReply, parseBaseUrl } from "../http/endpoint.js";
import { failureReason } from "../http/failures.js";
import type { Capability, ModelEvent, ModelRequest, SupportsOptions } from "../model.js";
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
import { type ProbeStore, probeNativeTools } from "./probe.js";
import { QUIRKS } from "./quirks.js";
import { readReply } from "./read-reply.js";
import {
  askWindow,
  fetchListing,
  isHosted,
  kindOfHost,
  kindOfListing,
  listedWindow,
  type ServerKind,
  takesPrefill,
} from "./servers.js";
import { writeRequest } from "./write-request.js";

export interface OpenAiCompatibleOptions extends RemoteModelOptions {
  /** The kind of server, where a gateway hides it. Otherwise the address or the list of models tells. */
  server?: ServerKind;
  /** What you know the endpoint can do. Nothing is probed for these. */
  capabilities?: Partial<Record<Capability, boolean>>;
  probeStore?: ProbeStore;
  /**
   * `false` asks for replies in one piece, which is less work for both ends when nobody reads along. A request with
   * native tools is streamed all the same, as servers read calls differently in the two modes.
   */
  streamText?: boolean;
}

/** A model behind OpenAI's chat completions API: OpenAI, OpenRouter, vLLM, llama-server, Ollama, LM Studio and others. */
export function openaiCompatible(options: OpenAiCompatibleOptions): RemoteModel {
  return new OpenAiCompatibleModel(options);
}

/** Qwen 3 and 3.5 think at length unless told not to. Their variants with no switch are left alone. */
export function thinksUnlessTold(model: string): boolean {
  return /qwen[-_ ]?3(?![\db]|\.[0-46-9])/i.test(model) && !/thinking|coder|embed|rerank/i.test(model);
}

const CHAT_PATH = "chat/completions";
/** OpenAI's limit on the tools of one request. */
const MOST_TOOLS = 128;

class OpenAiCompatibleModel implements ForwardingModel {
  readonly api = "openai";
  readonly id: string;
  readonly baseUrl: string;
  readonly thinking: boolean | undefined;
  readonly #options: OpenAiCompatibleOptions;
  readonly #endpoint: Endpoint;
  readonly #adapter = new Adapter(QUIRKS);
  #kind: ServerKind | undefined;
  #entries: JsonObject[] | undefined;
  #window: number | undefined;
  #windowIsUnknowable = false;
  #refusesTools = false;

  constructor(options: OpenAiCompatibleOptions) {
    checkModelName(options.model);
    const url = parseBaseUrl(options.baseUrl);
    url.pathname = url.pathname.replace(/\/chat\/completions\/?$/, "");
    const ambientKey = url.origin === "https://api.openai.com" ? globalThis.process?.env?.OPENAI_API_KEY : undefined;
    this.#endpoint = new Endpoint({ ...options, baseUrl: url.href, apiKey: options.apiKey ?? ambientKey });
    this.id = options.model;
    this.baseUrl = this.#endpoint.address;
    this.#options = options;
    this.#kind = options.server ?? kindOfHost(url);
    this.#window = options.contextWindow;
    const selfHosted = !(this.#kind && isHosted(this.#kind));
    this.thinking = options.thinking ?? (selfHosted && thinksUnlessTold(this.id) ? false : undefined);
  }

  async listModels({ signal }: { signal?: AbortSignal } = {}): Promise<ListedModel[]> {
    this.#entries = await fetchListing(this.#endpoint, { ...HEALTH_CHECK, signal });
    return this.#entries.map((entry) => ({ id: asText(entry.id), context_window: listedWindow(entry) ?? null }));
  }

  forward(path: string, request: Forwarded): Promise<ForwardedReply> {
    return this.#endpoint.forward(path, request);
  }

  async supports(capability: Capability, { signal, wrap }: SupportsOptions = {}): Promise<boolean> {
    const declared = this.#options.capabilities?.[capability];
    if (declared !== undefined) return declared;
    if (capability === "images") return true;
    if (capability === "native_tools" && this.#refusesTools) return false;
    const kind = await this.#serverKind(signal);
    const listed = kind === "openrouter" ? (await this.#entry(signal))?.supported_parameters : undefined;
    const takes = (parameter: string): boolean => !Array.isArray(listed) || listed.includes(parameter);
    switch (capability) {
      case "native_tools":
        return isHosted(kind) ? takes("tools") : this.#probe(signal, wrap);
      case "json_schema":
        return kind !== "unknown" && kind !== "hosted" && takes("structured_outputs");
      case "logprobs":
        return kind !== "hosted" && kind !== "lm_studio" && takes("top_logprobs");
      case "grammar":
        return kind === "vllm" || kind === "llama_server";
      case "prefill":
        return takesPrefill(kind);
    }
  }

  async contextWindow({ signal }: { signal?: AbortSignal } = {}): Promise<number | undefined> {
    if (this.#window !== undefined || this.#kind === "openai") return this.#window;
    this.#window = listedWindow(await this.#entry(signal)) ?? (await this.#askWindow(signal));
    return this.#window;
  }

  async *stream(request: ModelRequest): AsyncGenerator<ModelEvent, void> {
    const { signal, retries, toolChoice = "auto" } = request;
    const thinking = request.thinking ?? this.thinking;
    // Most requests are the same for every self-hosted server, and need not wait to learn which one this is.
    const differs = [thinking, request.grammar, request.prefill, request.logprobs].some((field) => field !== undefined);
    const kind = differs || toolChoice !== "auto" ? await this.#serverKind(signal) : (this.#kind ?? "unknown");
    const names = new WireNames(request.tools);
    const body = withExtraBody(
      writeRequest({ ...request, thinking }, { model: this.id, kind, names, streamText: this.#options.streamText }),
      this.#options.extraBody,
    );
    const context = {
      url: `${this.baseUrl}/${CHAT_PATH}`,
      kind,
      names,
      prefill: request.prefill,
      maxTokens: request.maxTokens,
    };
    const post = (sent: JsonObject): AsyncIterable<ModelEvent> =>
      this.#endpoint.stream(CHAT_PATH, { body: sent, signal, retries, gate: request.gate }, (payloads) =>
        readReply(payloads, { ...context, stop: sent.stop ? undefined : request.stop }),
      );
    try {
      yield* this.#adapter.send(body, post);
    } catch (error) {
      // Past that limit, their number may be all that was refused.
      const tooMany = (request.tools?.length ?? 0) > MOST_TOOLS;
      if (failureReason(error) === "tools_refused" && !tooMany) {
        this.#refusesTools = true;
        await this.#remember(false);
      }
      throw error;
    }
  }

  readonly #fetchListing = shared((signal): Promise<JsonObject[]> => {
    return fetchListing(this.#endpoint, { ...QUICK_LOOK, signal }).catch((error: unknown) => {
      // A server that is not up yet is asked again later. One that has no list, or is slow to give it, is not.
      if (isHaftError(error) && (error.code === "endpoint_unreachable" || error.details.status === 503)) throw error;
      return [];
    });
  });

  async #listing(signal: AbortSignal | undefined): Promise<JsonObject[] | undefined> {
    this.#entries ??= await this.#fetchListing(signal).catch(() => void signal?.throwIfAborted());
    return this.#entries;
  }

  readonly #probe = shared(async (signal, wrap: SupportsOptions["wrap"]): Promise<boolean> => {
    const stored = await this.#options.probeStore?.get(this.#probeKey()).catch(() => undefined);
    if (stored !== undefined) return stored;
    const found = await probeNativeTools(wrap?.(this) ?? this, signal);
    if (found !== undefined) await this.#remember(found);
    return found ?? false;
  });

  async #serverKind(signal: AbortSignal | undefined): Promise<ServerKind> {
    if (this.#kind) return this.#kind;
    const entries = await this.#listing(signal);
    if (entries) this.#kind = kindOfListing(entries, new URL(this.baseUrl));
    return this.#kind ?? "unknown";
  }

  async #entry(signal: AbortSignal | undefined): Promise<JsonObject | undefined> {
    const entries = await this.#listing(signal);
    return entries?.find(({ id }) => id === this.id);
  }

  async #askWindow(signal: AbortSignal | undefined): Promise<number | undefined> {
    const kind = await this.#serverKind(signal);
    if (this.#windowIsUnknowable) return undefined;
    // An answer with no window in it is asked for again, since Ollama and LM Studio know it once the model is loaded.
    return askWindow(this.#endpoint, kind, this.id, signal).catch(() => {
      signal?.throwIfAborted();
      this.#windowIsUnknowable = true;
      return undefined;
    });
  }

  #probeKey(): string {
    return `native_tools ${this.baseUrl} ${this.id}`;
  }

  async #remember(nativeTools: boolean): Promise<void> {
    await this.#options.probeStore?.set(this.#probeKey(), nativeTools).catch(() => {});
  }
}
