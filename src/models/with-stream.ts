import type { Model } from "./model.js";
import { canForward, isRemoteModel } from "./remote.js";

/** The same model, with its requests going through `stream`. A remote one stays remote. */
export function withStream(model: Model, stream: Model["stream"]): Model {
  const remote = isRemoteModel(model) && {
    baseUrl: model.baseUrl,
    thinking: model.thinking,
    listModels: model.listModels.bind(model),
  };
  return {
    ...remote,
    ...(canForward(model) && { api: model.api, forward: model.forward.bind(model) }),
    id: model.id,
    supports: (capability, options) => model.supports(capability, options),
    contextWindow: (options) => model.contextWindow(options),
    stream,
  };
}
