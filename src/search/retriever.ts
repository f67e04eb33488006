import type { Tool } from "../tools/index.js";

export interface Match {
  tool: Tool;
  /** Higher is better. Scores compare only within one result. */
  score: number;
}

/** One request, or several whose matches are merged. */
export type Query = string | readonly string[];

export interface RetrieveOptions {
  /** The most matches to return. The default is 10. */
  k?: number;
  signal?: AbortSignal;
}

/** Finds tools. It keeps what it learns about each `Tool` object, so pass the same objects from call to call. A frozen list is known again fastest. */
export interface Retriever {
  /** The best matches first, ties by name. Tools that do not match are left out, so there may be none. */
  retrieve(query: Query, tools: readonly Tool[], options?: RetrieveOptions): Promise<Match[]>;
}

export const DEFAULT_K = 10;

/** The distinct queries that hold a letter or a digit, trimmed. */
export function usableQueries(query: Query): string[] {
  const all = typeof query === "string" ? [query] : query;
  return [...new Set(all.map((text) => text.trim()))].filter((text) => /[\p{L}\p{N}]/u.test(text));
}

/** A list that its giver cannot change. A frozen one is kept as it is, and so is known again at no cost. */
export function snapshotOf(tools: readonly Tool[]): readonly Tool[] {
  return Object.isFrozen(tools) ? tools : tools.slice();
}

export function sameTools(a: readonly Tool[], b: readonly Tool[]): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}
