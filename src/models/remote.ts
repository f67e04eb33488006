import { getKey, HaftError, isObject, type JsonObject, setKey } from "../base/index.js";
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
