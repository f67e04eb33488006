import { abortable, HaftError } from "../../base/index.js";
import type { Capability, Model, ModelRequest } from "../model.js";
import type { Engine } from "./engine.js";
import { type LocalModelOptions, settleOptions } from "./options.js";
import { DEFAULT_LOCAL_MODEL } from "./reference.js";

const CAPABILITIES: readonly Capability[] = ["grammar", "logprobs", "prefill"];

export interface LocalModel extends Model {
  /** Ends any requests and frees the model's memory. A process can exit without it. */
  close(): Promise<void>;
}

/** A model that runs in this process, through llama.cpp. Nothing is fetched or loaded until it is first used. */
export function localModel(given: LocalModelOptions = {}): LocalModel {
  const options = settleOptions(given);
  const id = (options.model ?? DEFAULT_LOCAL_MODEL).replace(/^hf:/, "");
  const closing = new AbortController();
  const untilClosed = (signal?: AbortSignal): AbortSignal =>
    AbortSignal.any([closing.signal, ...[options.signal, signal].filter((each) => each !== undefined)]);
  let loading: Promise<Engine> | undefined;

  /** One caller's abort ends its own wait, not the load that others may share. A failed load is tried again. */
  function engine(signal: AbortSignal): Promise<Engine> {
    signal.throwIfAborted();
    loading ??= import("./engine.js")
      .then(({ loadEngine }) => loadEngine({ ...options, signal: untilClosed() }))
      .catch((error: unknown) => {
        loading = undefined;
        throw error;
      });
    return abortable(loading, signal);
  }

  return {
    id,
    supports: async (capability) => CAPABILITIES.includes(capability),
    contextWindow: async ({ signal } = {}) => (await engine(untilClosed(signal))).window,
    async *stream(request) {
      checkRequest(request);
      const signal = untilClosed(request.signal);
      const { generate } = await import("./generate.js");
      yield* generate(await engine(signal), { ...request, signal });
    },
    async close() {
      closing.abort(new HaftError("usage", `${id} was closed`, { hint: "Make another with localModel()." }));
      const loaded = await loading?.catch(() => undefined);
      await loaded?.rounds.settled();
      await loaded?.model.dispose();
    },
  };
}

function checkRequest({ messages, tools, jsonSchema }: ModelRequest): void {
  const refuse = (what: string, hint: string): never => {
    throw new HaftError("invalid_option", `the embedded model cannot take ${what}`, { hint });
  };
  const types = new Set(messages.flatMap(({ content }) => content.map((part) => part.type)));
  if (messages.length === 0) refuse("a request without messages", "Give it at least one.");
  if (types.has("image")) refuse("images", "Use a model on a server that can see them.");
  if (jsonSchema) refuse("a JSON Schema for its reply", "Give it a grammar.");
  if (tools?.length || types.has("tool_call") || types.has("tool_result")) {
    refuse("native tool definitions or calls", "Choose a protocol other than native.");
  }
}
