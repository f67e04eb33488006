import { canonicalJson, HaftError, isHaftError, type JsonObject } from "../../base/index.js";
import {
  type Capability,
  complete,
  isRemoteModel,
  type Model,
  type ModelReply,
  type ModelRequest,
  type RemoteModel,
} from "../../models/index.js";
import type { Prices } from "../limiter/budget.js";
import { limitModel } from "../limiter/limit-model.js";
import { createLimiter, type Limiter } from "../limiter/limiter.js";
import type { Dispatcher } from "./dispatcher.js";
import type { ItemContext } from "./worker.js";

/** The kind of item that is one request to a model. */
export const MODEL_ITEMS = "model";

/** How requests are written for a model. None of it is secret: keys and headers are each worker's own. */
export interface ModelSettings {
  anthropic?: boolean;
  thinking?: boolean;
  context?: number;
  /** In seconds. */
  timeout?: number;
  extra_body?: JsonObject;
}

export interface ModelAddress extends ModelSettings {
  model: string;
  /** Without credentials or a query. Null for an embedded model. */
  base_url: string | null;
}

type Call =
  | { method: "complete"; request: Omit<ModelRequest, "signal" | "gate">; prices?: Prices }
  | { method: "supports"; capability: Capability }
  | { method: "contextWindow" }
  | { method: "listModels" };

interface ModelItem {
  /** A client remembers what it learns of a server, which may have changed by the next run. */
  client: string;
  address: ModelAddress;
  call: Call;
}

export interface QueuedModelOptions {
  settings?: ModelSettings;
  limiter?: Limiter;
  prices?: Prices;
  /** Asks the model from this process while there is no worker. */
  orHere?: boolean;
}

/** `model`, with every request made by a worker. A reply arrives whole. */
export function queuedModel(model: Model, dispatcher: Dispatcher, options: QueuedModelOptions = {}): Model {
  const { settings, limiter = createLimiter(), prices, orHere } = options;
  const address = { ...settings, model: model.id, base_url: isRemoteModel(model) ? model.baseUrl : null };
  const client = crypto.randomUUID();
  const send = <Result>(call: Call, signal: AbortSignal | undefined): Promise<Result> => {
    let wasHere = false;
    const here = (): Promise<Result> => {
      wasHere = true;
      return perform(model, call, limiter, signal) as Promise<Result>;
    };
    const item: ModelItem = { client, address, call };
    return dispatcher
      .send<Result>(MODEL_ITEMS, item, { signal, limiter, otherwise: orHere ? here : undefined })
      .catch((error: unknown) => Promise.reject(wasHere ? error : withKeyHint(error, address)));
  };

  const facts = new Map<string, unknown>();
  const learn = async <Fact>(call: Call, signal: AbortSignal | undefined): Promise<Fact> => {
    const key = canonicalJson(call);
    if (!facts.has(key)) facts.set(key, await send(call, signal));
    return facts.get(key) as Fact;
  };
  const queued: Model = {
    id: model.id,
    supports: (capability, { signal } = {}) => learn({ method: "supports", capability }, signal),
    contextWindow: ({ signal } = {}) => learn({ method: "contextWindow" }, signal),
    async *stream({ signal, gate: _, ...asked }) {
      const tools = asked.tools?.map(({ name, description, inputSchema, extras }) => ({
        name,
        description,
        inputSchema,
        extras,
      }));
      const reply = await send<ModelReply>({ method: "complete", request: { ...asked, tools }, prices }, signal);
      for (const part of reply.content)
        if (part.type === "text" || part.type === "reasoning") yield { type: part.type, text: part.text };
      yield { type: "done", reply };
    },
  };
  if (!isRemoteModel(model)) return queued;
  const { baseUrl, thinking } = model;
  const remote: RemoteModel = {
    ...queued,
    baseUrl,
    thinking,
    listModels: ({ signal } = {}) => send({ method: "listModels" }, signal),
  };
  return remote;
}

const KEPT_CLIENTS = 64;

/** A worker's handler for `MODEL_ITEMS`. `open` decides which addresses it serves, and which of them get its key. */
export function modelHandler(
  open: (address: ModelAddress) => Model | Promise<Model>,
): (item: ModelItem, context: ItemContext) => Promise<unknown> {
  const clients = new Map<string, Model | Promise<Model>>();
  return async ({ client, address, call }, { limiter, signal }) => {
    const key = canonicalJson([client, address]);
    const model = clients.get(key) ?? open(address);
    clients.delete(key);
    clients.set(key, model);
    for (const oldest of [...clients.keys()].slice(0, -KEPT_CLIENTS)) clients.delete(oldest);
    return perform(await model, call, limiter, signal);
  };
}

async function perform(model: Model, call: Call, limiter: Limiter, signal: AbortSignal | undefined): Promise<unknown> {
  switch (call.method) {
    case "complete":
      return complete(limitModel(model, limiter, call.prices), { ...call.request, signal });
    case "supports":
      return model.supports(call.capability, { signal });
    case "contextWindow":
      return model.contextWindow({ signal });
    case "listModels":
      return isRemoteModel(model) ? model.listModels({ signal }) : [];
  }
}

function withKeyHint(error: unknown, { base_url: url, anthropic }: ModelAddress): unknown {
  if (!isHaftError(error) || error.code !== "endpoint_unauthorized") return error;
  return new HaftError(error.code, error.message, {
    hint: `The key is each worker's own: start them with ${anthropic ? "--anthropic " : ""}--base-url ${url} --api-key-env NAME.`,
    details: error.details,
  });
}
