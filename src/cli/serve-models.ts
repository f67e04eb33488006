import { BoundedCache, HaftError, unknownIdError } from "../base/index.js";
import { isRemoteModel, type Model } from "../models/index.js";
import type { ServerModels } from "../server/node.js";
import type { Io } from "./io.js";
import { openLocalModel } from "./local-model.js";
import { type ModelFlags, openEndpoint, openModel } from "./model-flags.js";
import { usageError } from "./parse-arguments.js";
import type { ServeSettings } from "./serve-flags.js";

const KEPT_CLIENTS = 64;

export interface ServedModels extends ServerModels {
  /** The variable that holds the endpoint's key. */
  keyVariable: string;
  /** For the proxy: the default model, and any other that the operator names with `--alias`. */
  standard: Model | undefined;
  openAlias(name: string): Model;
}

/** The models behind `serve`. Nothing is fetched, loaded or sent until a request needs it. */
export async function openServedModels(settings: ServeSettings, io: Io): Promise<ServedModels> {
  const { endpoint: baseUrl, anthropic, allowClientEndpoints, timeout } = settings;
  const isRemote = baseUrl !== undefined || anthropic;
  if (!isRemote && settings.endpointModel !== undefined && !allowClientEndpoints) {
    io.warn("--endpoint-model has no effect without --endpoint");
  }
  if (!/^([A-Za-z_]\w*)?$/.test(settings.endpointKeyEnv ?? "")) {
    // It is not quoted, as it may be the key itself.
    throw usageError(
      "--endpoint-key-env takes the name of a variable",
      "Put the key in a variable, and give its name.",
    );
  }
  const keyVariable = settings.endpointKeyEnv ?? (anthropic ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY");
  const name = settings.model ?? (isRemote ? settings.endpointModel : undefined);
  const flags: ModelFlags = { ...settings, baseUrl, model: name, apiKeyEnv: isRemote ? keyVariable : undefined };
  // An endpoint with no model is opened too, so that a bad address is reported now.
  const first = await openModel(isRemote ? { ...flags, model: name ?? "unnamed" } : flags, io, {
    sequences: settings.sequences,
  });
  const standard: Model | undefined = isRemote && name === undefined ? undefined : first;
  // A client learns what its model can do by asking it, which must not be paid for on every call.
  const clients = new BoundedCache<Model>(KEPT_CLIENTS);

  return {
    endpoint: isRemoteModel(first) ? first.baseUrl : undefined,
    defaultId: standard?.id,
    isChosen: isRemote || name !== undefined,
    allowClientEndpoints,
    keyVariable,
    open({ model, baseUrl: clientUrl }) {
      // A job kept in Redis may come from a server with other settings, so what the routes check is checked again.
      if (clientUrl !== undefined) {
        if (allowClientEndpoints) return openEndpoint({ baseUrl: clientUrl, model, apiKeyEnv: "", timeout }, io);
        throw new HaftError("invalid_option", "this server does not ask a client's own endpoint", {
          hint: "Start it with --allow-client-endpoints.",
        });
      }
      if (standard?.id === model) return standard;
      if (!isRemote) throw unknownIdError("model", model, [first.id]);
      const client = clients.get(model) ?? openEndpoint({ ...flags, model }, io);
      clients.set(model, client, 1);
      return client;
    },
    standard,
    openAlias: (model) => (isRemote ? openEndpoint({ ...flags, model }, io) : openLocalModel({ ...flags, model }, io)),
  };
}
