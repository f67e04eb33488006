import { round, unknownIdError } from "../../base/index.js";
import { LexicalIndex } from "../../search/index.js";
import type { Tool } from "../../tools/index.js";
import { optionalCount } from "../situation.js";

const DEFAULT_K = 8;

export interface Retrieval {
  query: string;
  method: "bm25";
  /** Every tool, best first. Ties keep the catalogue's order. */
  ranked: [name: string, score: number][];
  /** The kept tools and the best matches, in rank order. A tool that does not match is never filled in. */
  selected: string[];
  /** How many were selected. */
  k: number;
}

export interface RankToolsOptions {
  /** The most tools to select. The default is 8. */
  k?: number;
  /** Names that are always selected. They count towards `k`. */
  keep?: readonly string[];
}

/** Ranks a whole catalogue against one request. For many requests, keep a `LexicalIndex`. */
export function rankTools(tools: readonly Tool[], query: string, options: RankToolsOptions = {}): Retrieval {
  const kept = keptNames(tools, options.keep);
  const places = Math.max(0, (optionalCount("k", options.k) ?? DEFAULT_K) - kept.size);
  const matches = new LexicalIndex(tools).search(query, Math.max(1, tools.length));
  const scores = new Map(matches.map(({ tool, score }) => [tool.name, score]));
  const ranked = tools
    .map(({ name }): [string, number] => [name, round(scores.get(name) ?? 0, 6)])
    .sort((a, b) => b[1] - a[1]);
  const names = ranked.map(([name]) => name);
  const best = new Set(names.filter((name) => scores.has(name) && !kept.has(name)).slice(0, places));
  const selected = names.filter((name) => kept.has(name) || best.has(name));
  return { query, method: "bm25", ranked, selected, k: selected.length };
}

export function matchesNothing({ ranked }: Retrieval): boolean {
  return ranked.every(([, score]) => score === 0);
}

export function keptNames(tools: readonly Tool[], keep: readonly string[] = []): Set<string> {
  const names = tools.map(({ name }) => name);
  const unknown = keep.find((name) => !names.includes(name));
  if (unknown === undefined) return new Set(keep);
  throw unknownIdError("tool", unknown, names, { listing: "Only a tool of the catalogue can be kept." });
}
