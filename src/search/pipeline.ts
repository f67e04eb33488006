import { checkCap, HaftError } from "../base/index.js";
import { checkUniqueNames, type Tool } from "../tools/index.js";
import type { Decider, DecisionUsage, Exchange } from "./decide/decider.js";
import { lexicalRetriever } from "./lexical/lexical-index.js";
import { DEFAULT_K, type Match, type Query, type Retriever, usableQueries } from "./retriever.js";

/** Abstain when the best probability is under `value`. */
export interface Threshold {
  value: number;
  /** The `decision.key` that it was calibrated for. Under any other, it is refused. */
  key?: string;
}

export interface ToolSearchOptions {
  /** The default is keyword search. With `null`, the decider reads the whole catalogue. */
  retriever?: Retriever | null;
  decider?: Decider;
  /** How many candidates to retrieve. The default is 10, or a larger `topN`. */
  k?: number;
  /** How many matches to keep in the end. The default is all. */
  topN?: number;
  /** Offers the decider "none of them". */
  allowNone?: boolean;
  threshold?: Threshold;
}

export interface SearchRequest {
  /** The user's own request, where a model wrote the query. Only a decider reads it. */
  context?: string;
  signal?: AbortSignal;
}

export interface Decision {
  /** Names the decider and all else that a threshold depends on. */
  key: string;
  /** Every candidate, the likeliest first. */
  ranked: string[];
  probabilities: Record<string, number>;
  none_probability: number | null;
  abstained: boolean;
  state_cut: boolean;
  usage: DecisionUsage;
  exchanges: Exchange[];
}

export interface SearchResult {
  names: string[];
  /** With a decider, the scores are its probabilities. They stay when it abstains, so check `abstained`. */
  matches: { name: string; description: string; score: number }[];
  /** No tool fits: nothing matched, or the decider said so. */
  abstained: boolean;
  reason: "empty_query" | "empty_catalogue" | "no_match" | "none_chosen" | "below_threshold" | null;
  decision: Decision | null;
  trace: { stage: "retrieve" | "decide"; seconds: number; candidates: number }[];
}

export interface ToolSearch {
  /** What a threshold for this search is kept under, if it has a decider. */
  readonly key: string | undefined;
  search(query: Query, tools: readonly Tool[], request?: SearchRequest): Promise<SearchResult>;
}

/** Retrieves candidates and, with a decider, picks among them or says that none fits. */
export function createToolSearch(options: ToolSearchOptions = {}): ToolSearch {
  const { retriever = lexicalRetriever(), decider, allowNone = false, threshold } = options;
  const topN = checkCap("topN", options.topN ?? Number.POSITIVE_INFINITY);
  const k = checkCap("k", options.k ?? Math.max(DEFAULT_K, options.topN ?? 0));
  const key = decider && `${decider.key}|${retriever ? `k ${k}` : "whole catalogue"}|${allowNone ? "with" : "no"} none`;
  checkOptions(options, key);
  return {
    key,
    async search(query, tools, { context, signal } = {}) {
      const queries = usableQueries(query);
      if (queries.length === 0) return toResult([], "empty_query", null, []);
      if (tools.length === 0) return toResult([], "empty_catalogue", null, []);
      const trace: SearchResult["trace"] = [];
      let start = performance.now();
      const record = (stage: "retrieve" | "decide", candidates: number): void => {
        trace.push({ stage, seconds: (performance.now() - start) / 1000, candidates });
        start = performance.now();
      };

      const retrieved = await retriever?.retrieve(queries, tools, { k, signal });
      if (retrieved) record("retrieve", retrieved.length);
      else checkUniqueNames(tools, "the catalogue");
      if (retrieved?.length === 0) return toResult([], "no_match", null, trace);
      if (!decider || !key) return toResult((retrieved ?? []).slice(0, topN), null, null, trace);

      const candidates = retrieved?.map(({ tool }) => tool) ?? tools;
      const verdict = await decider.decide({ queries, context, candidates, allowNone, signal });
      record("decide", candidates.length);
      const matches = rank(candidates, verdict.probabilities, key);
      const noneProbability = verdict.none_probability ?? null;
      const reason = abstention(matches[0]?.score ?? 0, noneProbability, threshold?.value ?? 0);
      const decision: Decision = {
        key,
        ranked: matches.map(({ tool }) => tool.name),
        probabilities: Object.fromEntries(matches.map(({ tool, score }) => [tool.name, score])),
        none_probability: noneProbability,
        abstained: reason !== null,
        state_cut: verdict.state_cut ?? false,
        usage: verdict.usage ?? { requests: 0, input_tokens: 0, output_tokens: 0 },
        exchanges: verdict.exchanges ?? [],
      };
      return toResult(matches.slice(0, topN), reason, decision, trace);
    },
  };
}

/** The tools that a search chose: none, if it abstained. */
export function chosenTools({ names, abstained }: SearchResult, tools: readonly Tool[]): Tool[] {
  const named = new Set(abstained ? [] : names);
  return tools.filter(({ name }) => named.has(name)).sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
}

/** Why a decider's answer stands for no tool, if it does. A tie with "none" abstains. */
export function abstention(best: number, none: number | null, threshold: number): SearchResult["reason"] {
  if (none !== null && none >= best) return "none_chosen";
  return best < threshold ? "below_threshold" : null;
}

/** Ties keep the order of retrieval. */
function rank(candidates: readonly Tool[], probabilities: readonly number[], key: string): Match[] {
  if (probabilities.length !== candidates.length || !probabilities.every((each) => each >= 0 && each <= 1)) {
    throw new HaftError("endpoint_failed", `the decider ${key} did not give each candidate a probability`, {
      hint: "A Decider returns one number from 0 to 1 for each.",
    });
  }
  return candidates
    .map((tool, index) => ({ tool, score: probabilities[index] as number }))
    .sort((a, b) => b.score - a.score);
}

function toResult(
  matches: readonly Match[],
  reason: SearchResult["reason"],
  decision: Decision | null,
  trace: SearchResult["trace"],
): SearchResult {
  return {
    names: matches.map(({ tool }) => tool.name),
    matches: matches.map(({ tool: { name, description }, score }) => ({ name, description, score })),
    abstained: reason !== null,
    reason,
    decision,
    trace,
  };
}

function checkOptions({ retriever, allowNone, threshold }: ToolSearchOptions, key: string | undefined): void {
  const refuse = (message: string, hint: string): never => {
    throw new HaftError("invalid_option", message, { hint });
  };
  if (!key && retriever === null) refuse("there is neither a retriever nor a decider", "Give one of them, or both.");
  if (!key && (allowNone || threshold)) refuse("only a decider can abstain", "Give a decider.");
  if (!threshold) return;
  if (!(threshold.value >= 0 && threshold.value <= 1)) refuse(`the threshold is ${threshold.value}`, "Give 0 to 1.");
  if (threshold.key !== undefined && threshold.key !== key) {
    refuse(`the threshold was calibrated for "${threshold.key}", and this search is "${key}"`, "Calibrate it again.");
  }
}
