export { cachedEmbedder, type VectorCacheOptions } from "./dense/cached-embedder.js";
export {
  DEFAULT_EMBEDDER,
  type LocalEmbedderOptions,
  localEmbedder,
  pullEmbedder,
} from "./dense/local-embedder.js";
export { type LabelledQuery, readQueries } from "./labelled-queries.js";
export { loadThreshold, saveThreshold } from "./threshold-file.js";
