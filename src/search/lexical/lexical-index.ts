import { checkCap, enforceLimit } from "../../base/index.js";
import { checkUniqueNames, type Tool } from "../../tools/index.js";
import { bestMatches, mergeQueries } from "../best.js";
import { highest, liftLeaders, requestParts } from "../parts.js";
import {
  DEFAULT_K,
  type Match,
  type Query,
  type Retriever,
  sameTools,
  snapshotOf,
  usableQueries,
} from "../retriever.js";
import { Bm25 } from "./bm25.js";

/** Keyword search that needs no model. After any edits it ranks as a new index of the same tools would. */
export class LexicalIndex {
  #bm25 = new Bm25();
  readonly #documentOf = new Map<string, number>();
  /** The list last given to `sync`, until the next edit. */
  #synced: readonly Tool[] | undefined;

  constructor(tools: readonly Tool[] = []) {
    this.sync(tools);
  }

  get size(): number {
    return this.#documentOf.size;
  }

  /** Adds a tool, or replaces the one of the same name. */
  add(tool: Tool): void {
    this.remove(tool.name);
    enforceLimit("indexedTools", this.size + 1, "the catalogue");
    this.#documentOf.set(tool.name, this.#bm25.add(tool));
    this.#synced = undefined;
  }

  /** Whether there was such a tool. */
  remove(name: string): boolean {
    const document = this.#documentOf.get(name);
    if (document === undefined) return false;
    this.#bm25.remove(document);
    this.#documentOf.delete(name);
    this.#synced = undefined;
    if (this.#bm25.documents.length > 2 * this.size) this.#closeHoles();
    return true;
  }

  /** Makes the index hold exactly these tools. Only those that it does not hold yet are read. */
  sync(tools: readonly Tool[]): void {
    if (this.#synced && sameTools(this.#synced, tools)) return;
    enforceLimit("indexedTools", tools.length, "the catalogue");
    checkUniqueNames(tools, "the catalogue");
    const wanted = new Set(tools);
    const kept = this.#bm25.documents.filter((tool) => tool && wanted.has(tool));
    if (kept.length < this.#bm25.documents.length / 2) this.#clear();
    for (const tool of this.#bm25.documents) if (tool && !wanted.has(tool)) this.remove(tool.name);
    for (const tool of tools) if (!this.#documentOf.has(tool.name)) this.add(tool);
    this.#synced = snapshotOf(tools);
  }

  /** The best `k` matches, ties by name. A tool that shares no word with the query is left out. */
  search(query: Query, k = DEFAULT_K): Match[] {
    checkCap("k", k);
    const lists = usableQueries(query).map((request) => this.#searchOne(request, k));
    return mergeQueries(lists, k);
  }

  /** The tools in the order of `score`'s result. A removed tool may leave a hole. */
  get slots(): readonly (Tool | undefined)[] {
    return this.#bm25.documents;
  }

  /** The plain BM25F score of every slot, to combine with other evidence. */
  score(text: string): Float32Array {
    return this.#bm25.score(text).scores.slice();
  }

  #searchOne(request: string, k: number): Match[] {
    const parts = requestParts(request).map((part) => this.#bm25.score(part).leaders());
    const whole = this.#bm25.score(request);
    const { scores } = whole;
    const contenders = whole.contenders(k).concat(...parts.map(({ positions }) => positions));
    liftLeaders(scores, parts);
    // Even a name that is a stop word, or that other tools mention more often, finds its tool.
    const named = this.#documentOf.get(request);
    if (named !== undefined) {
      scores[named] = highest(scores) + 1;
      contenders.push(named);
    }
    return bestMatches(scores, this.slots, k, contenders);
  }

  #closeHoles(): void {
    const tools = this.#bm25.documents;
    this.#clear();
    for (const tool of tools) if (tool) this.add(tool);
  }

  #clear(): void {
    this.#bm25 = new Bm25();
    this.#documentOf.clear();
  }
}

/** A `LexicalIndex` that follows the tools it is given. */
export function lexicalRetriever(): Retriever {
  const index = new LexicalIndex();
  return {
    async retrieve(query, tools, options = {}) {
      options.signal?.throwIfAborted();
      index.sync(tools);
      return index.search(query, options.k);
    },
  };
}
