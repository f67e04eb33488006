import { checkCap, HaftError, plural } from "../base/index.js";
import type { Tool } from "../tools/index.js";
import { firstMatches } from "./best.js";
import { DEFAULT_K, type Retriever, usableQueries } from "./retriever.js";

export interface RankFusionOptions {
  /** One for each retriever. The default is 1 each. */
  weights?: readonly number[];
  /** Added to each rank. The default is 60. */
  offset?: number;
  /** How many matches each retriever is asked for, at least. The default is 100. */
  depth?: number;
}

/** Reciprocal rank fusion: a tool scores `weight / (offset + rank)` for each retriever and query that finds it. */
export function rankFusion(retrievers: readonly Retriever[], options: RankFusionOptions = {}): Retriever {
  const { weights = retrievers.map(() => 1), offset = 60, depth = 100 } = options;
  if (weights.length !== retrievers.length || !weights.every((weight) => weight > 0)) {
    throw new HaftError(
      "invalid_option",
      `the weights are [${weights}] for ${plural(retrievers.length, "retriever")}`,
      {
        hint: "Give each retriever one weight above 0.",
      },
    );
  }
  return {
    async retrieve(query, tools, { k = DEFAULT_K, signal } = {}) {
      const asked = { k: Math.max(checkCap("k", k), depth), signal };
      const scores = new Map<Tool, number>();
      for (const request of usableQueries(query)) {
        const lists = await Promise.all(retrievers.map((retriever) => retriever.retrieve(request, tools, asked)));
        for (const [list, matches] of lists.entries()) {
          for (const [index, { tool }] of matches.entries()) {
            scores.set(tool, (scores.get(tool) ?? 0) + (weights[list] as number) / (offset + index + 1));
          }
        }
      }
      const matches = Array.from(scores, ([tool, score]) => ({ tool, score }));
      return firstMatches(matches, k);
    },
  };
}
