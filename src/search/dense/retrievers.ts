import { checkCap, enforceLimit } from "../../base/index.js";
import { checkUniqueNames, type Tool } from "../../tools/index.js";
import { mergeQueries } from "../best.js";
import { LexicalIndex, lexicalRetriever } from "../lexical/lexical-index.js";
import { requestParts } from "../parts.js";
import { rankFusion } from "../rank-fusion.js";
import { DEFAULT_K, type Retriever, sameTools, snapshotOf, usableQueries } from "../retriever.js";
import { embeddingText } from "../tool-text.js";
import { checkSameSize, type Embedder, embedUnit } from "./embedder.js";
import { type Reading, VectorTable } from "./vector-table.js";

export interface DenseOptions {
  /** Under this cosine, meaning alone does not make a match. The default is 0.1; some models need much more. */
  minSimilarity?: number;
}

export interface HybridOptions extends DenseOptions {
  /** `scores`, the default, mixes the two scores. `rrf` is reciprocal rank fusion, which looks only at ranks. */
  fusion?: "scores" | "rrf";
}

/** Search by meaning: the cosine of the request and each tool. */
export function denseRetriever(embedder: Embedder, options: DenseOptions = {}): Retriever {
  return vectorRetriever(embedder, undefined, options);
}

/** Search by keywords and by meaning together. */
export function hybridRetriever(embedder: Embedder, options: HybridOptions = {}): Retriever {
  if (options.fusion === "rrf") return rankFusion([lexicalRetriever(), denseRetriever(embedder, options)]);
  return vectorRetriever(embedder, new LexicalIndex(), options);
}

function vectorRetriever(embedder: Embedder, index: LexicalIndex | undefined, options: DenseOptions): Retriever {
  const vectors = new WeakMap<Tool, Float32Array>();
  let latest: { tools: readonly Tool[]; table: VectorTable } | undefined;

  async function embedNewTools(tools: readonly Tool[], signal: AbortSignal | undefined): Promise<void> {
    if (latest && sameTools(latest.tools, tools)) return;
    enforceLimit("indexedTools", tools.length, "the catalogue");
    checkUniqueNames(tools, "the catalogue");
    const unseen = tools.filter((tool) => !vectors.has(tool));
    const embedded = await embedUnit(embedder, unseen.map(embeddingText), { kind: "tool", signal });
    for (const [position, tool] of unseen.entries()) vectors.set(tool, embedded[position] as Float32Array);
  }

  function tableOf(tools: readonly Tool[]): VectorTable {
    if (!latest || !sameTools(latest.tools, tools)) {
      index?.sync(tools);
      latest = { tools, table: new VectorTable(index?.slots ?? tools, vectors, options.minSimilarity ?? 0.1) };
    }
    return latest.table;
  }

  return {
    async retrieve(query, given, { k = DEFAULT_K, signal } = {}) {
      checkCap("k", k);
      signal?.throwIfAborted();
      // The caller may edit its list while this waits.
      const tools = snapshotOf(given);
      const requests = usableQueries(query).map((request) => [request, ...requestParts(request)]);
      if (requests.length === 0 || tools.length === 0) return [];
      await embedNewTools(tools, signal);
      const textVectors = await embedUnit(embedder, requests.flat(), { kind: "query", signal });
      checkSameSize(embedder, textVectors[0] as Float32Array, vectors.get(tools[0] as Tool) as Float32Array);

      // Nothing is awaited from here on, so a search of other tools cannot change the index under this one.
      const table = tableOf(tools);
      const read = (text: string): Reading => ({
        vector: textVectors.shift() as Float32Array,
        keywords: index?.score(text),
      });
      const lists = requests.map(([whole = "", ...parts]) => table.search(read(whole), parts.map(read), k));
      return mergeQueries(lists, k);
    },
  };
}
