export { nodeFetch } from "./http/node-fetch.js";
export {
  type CachedModel,
  type LocalModelStatus,
  listCachedModels,
  localModelStatus,
  pullLocalModel,
  removeCachedModel,
} from "./local/cache.js";
export { type LocalModel, localModel } from "./local/local-model.js";
export type { LocalModelOptions } from "./local/options.js";
export { DEFAULT_LOCAL_MODEL } from "./local/reference.js";
export { GPU_CHOICES } from "./local/runtime.js";
