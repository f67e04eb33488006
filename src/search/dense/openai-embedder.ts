import { checkCap, HaftError, isObject, type Json, plural } from "../../base/index.js";
import { Endpoint, type EndpointOptions } from "../../models/index.js";
import type { Embedder } from "./embedder.js";

export interface OpenAiEmbedderOptions extends EndpointOptions {
  /** The default is `text-embedding-3-small`. */
  model?: string;
  dimensions?: number;
  /** Texts in a request. The default is 128. */
  batchSize?: number;
  /** A longer text is cut. The default of 2,000 keeps a batch under OpenAI's 300,000 tokens in any language. */
  maxInputBytes?: number;
}

/** An embedder behind OpenAI's embeddings API: OpenAI, vLLM, llama-server, Ollama, LM Studio and others. */
export function openaiEmbedder(options: OpenAiEmbedderOptions): Embedder {
  const { model = "text-embedding-3-small", dimensions, batchSize = 128, maxInputBytes = 2000 } = options;
  checkCap("batchSize", batchSize);
  checkCap("maxInputBytes", maxInputBytes);
  const endpoint = new Endpoint({ ...options, timeoutMs: options.timeoutMs ?? 120_000 });
  return {
    id: `${model}${dimensions ? `:${dimensions}` : ""}@${endpoint.address}`,
    async embed(texts, { signal }) {
      const vectors: Float32Array[] = [];
      for (let start = 0; start < texts.length; start += batchSize) {
        // The API refuses an empty input.
        const input = texts.slice(start, start + batchSize).map((text) => cutToBytes(text, maxInputBytes) || " ");
        const request = { model, input, dimensions, encoding_format: "float" };
        const { body } = await endpoint.json("embeddings", { body: request, signal });
        vectors.push(...readVectors(body, input.length, endpoint.url("embeddings")));
      }
      return vectors;
    },
  };
}

function cutToBytes(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

function readVectors(body: Json, count: number, url: string): Float32Array[] {
  const items = isObject(body) && Array.isArray(body.data) ? body.data.filter(isObject) : [];
  const byIndex = new Map(items.map((item, position) => [item.index ?? position, item.embedding]));
  return Array.from({ length: count }, (_, index) => {
    const numbers = byIndex.get(index);
    if (items.length === count && Array.isArray(numbers) && numbers.every((value) => typeof value === "number")) {
      return new Float32Array(numbers);
    }
    throw new HaftError("endpoint_failed", `${url} did not answer ${plural(count, "text")} with a vector each`, {
      hint: "Check that the model is an embedding model.",
    });
  });
}
