export { DETAILS } from "./decide/cards.js";
export type { ChoiceAnswer, ChoiceLimits, ChoiceModel, ChoiceQuestion } from "./decide/choice.js";
export { type ChoiceDeciderOptions, choiceDecider } from "./decide/choice-decider.js";
export type { Decider, DecisionInput } from "./decide/decider.js";
export {
  type DecisionApiOptions,
  type JevOptions,
  jevDecider,
  OPENAI_DECISIONS,
  openaiDecider,
} from "./decide/decision-apis.js";
export { JEV_SERVERS, type JevServer, type JevServerId } from "./decide/jev-servers.js";
export { logprobDecider, structuredDecider } from "./decide/letter-deciders.js";
export { localDecider } from "./decide/local-decider.js";
export type { Embedder, EmbedOptions } from "./dense/embedder.js";
export { type OpenAiEmbedderOptions, openaiEmbedder } from "./dense/openai-embedder.js";
export { type DenseOptions, denseRetriever, type HybridOptions, hybridRetriever } from "./dense/retrievers.js";
export {
  type Calibration,
  calibrate,
  countOutcomes,
  type LabelledResult,
  type Outcomes,
  type SearchMetrics,
  searchMetrics,
} from "./evaluate.js";
export { LexicalIndex, lexicalRetriever } from "./lexical/lexical-index.js";
export { termsOf, wordsOf } from "./lexical/terms.js";
export {
  chosenTools,
  createToolSearch,
  type Decision,
  type SearchRequest,
  type SearchResult,
  type Threshold,
  type ToolSearch,
  type ToolSearchOptions,
} from "./pipeline.js";
export { type RankFusionOptions, rankFusion } from "./rank-fusion.js";
export type { Match, Query, RetrieveOptions, Retriever } from "./retriever.js";
export { type FoundTools, searchTool } from "./search-tool.js";
