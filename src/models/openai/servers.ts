import { asCount, asObject, asObjects, asText, isObject, type Json, type JsonObject } from "../../base/index.js";
import type { Endpoint, EndpointRequest } from "../http/endpoint.js";
import { unreadableReplyError } from "../http/failures.js";
import { QUICK_LOOK } from "../remote.js";

/** `hosted` is any other vendor's service, and `unknown` any other server. */
export type ServerKind =
  "openai" | "openrouter" | "hosted" | "vllm" | "llama_server" | "ollama" | "lm_studio" | "unknown";

const HOSTS: [RegExp, ServerKind][] = [
  [/(^|\.)(api\.openai\.com|openai\.azure\.com)$/, "openai"],
  [/(^|\.)openrouter\.ai$/, "openrouter"],
  [/^api\.(anthropic|groq|deepseek)\.com$|^api\.(mistral|x|together|fireworks|cerebras|moonshot)\.ai$/, "hosted"],
  [/^api\.together\.xyz$|^generativelanguage\.googleapis\.com$/, "hosted"],
];

/** What each server writes as `owned_by` in its list of models. */
const OWNERS = new Map<Json | undefined, ServerKind>([
  ["vllm", "vllm"],
  ["llamacpp", "llama_server"],
  ["library", "ollama"],
  ["organization_owner", "lm_studio"],
]);
const OLLAMA_PORT = "11434";

export function isHosted(kind: ServerKind): boolean {
  return kind === "openai" || kind === "openrouter" || kind === "hosted";
}

export function takesPrefill(kind: ServerKind): boolean {
  return kind === "vllm" || kind === "llama_server";
}

export function kindOfHost(url: URL): ServerKind | undefined {
  return HOSTS.find(([pattern]) => pattern.test(url.hostname))?.[1];
}

export function kindOfListing(entries: readonly JsonObject[], url: URL): ServerKind {
  const owner = entries.map((entry) => OWNERS.get(entry.owned_by)).find(Boolean);
  return owner ?? (url.port === OLLAMA_PORT ? "ollama" : "unknown");
}

export async function fetchListing(endpoint: Endpoint, request: EndpointRequest): Promise<JsonObject[]> {
  const { body } = await endpoint.json("models", request);
  if (!isObject(body) && !Array.isArray(body)) throw unreadableReplyError(endpoint.url("models"), "a list of models");
  return asObjects(Array.isArray(body) ? body : body.data);
}

/** The window that the server runs with. The length that a model was trained for is often far larger, and is not it. */
export function listedWindow(entry: JsonObject = {}): number | undefined {
  const { max_model_len, context_length, context_window, max_context_length, meta } = entry;
  return [max_model_len, context_length, context_window, max_context_length, asObject(meta).n_ctx]
    .map(asCount)
    .find(Boolean);
}

/** Asks the servers that keep the window outside the OpenAI API. */
export async function askWindow(
  endpoint: Endpoint,
  kind: ServerKind,
  model: string,
  signal?: AbortSignal,
): Promise<number | undefined> {
  const root = endpoint.address.endsWith("/v1") ? "../" : "";
  const ask = async (path: string, body?: JsonObject): Promise<JsonObject> =>
    asObject((await endpoint.json(root + path, { ...QUICK_LOOK, body, signal })).body);

  if (kind === "llama_server") {
    const props = await ask(`props?model=${encodeURIComponent(model)}`);
    return asCount(asObject(props.default_generation_settings).n_ctx) || undefined;
  }
  if (kind === "lm_studio") {
    const entry = asObjects((await ask("api/v0/models")).data).find(({ id }) => id === model);
    return asCount(entry?.loaded_context_length) || undefined;
  }
  if (kind !== "ollama") return undefined;
  // A request through /v1 loads the model with its own num_ctx, whatever it is running with now.
  const declared = /^num_ctx\s+(\d+)/m.exec(asText((await ask("api/show", { model })).parameters));
  if (declared) return Number(declared[1]);
  const running = asObjects((await ask("api/ps")).models).find(
    ({ name }) => name === model || name === `${model}:latest`,
  );
  return asCount(running?.context_length) || undefined;
}
