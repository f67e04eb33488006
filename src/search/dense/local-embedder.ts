import { availableParallelism } from "node:os";
import { basename } from "node:path";
import {
  checkCap,
  checkCount,
  errorMessage,
  HaftError,
  isHaftError,
  isObject,
  type JsonObject,
  parseJson,
} from "../../base/index.js";
import type { LocalModelStatus } from "../../models/node.js";
import {
  findRuntime,
  loadRuntime,
  type Runtime,
  type RuntimeOptions,
  readText,
  readTextIfExists,
} from "../../system/node.js";
import { type Embedder, toUnit } from "./embedder.js";
import { findModelFiles, type ModelFiles } from "./model-files.js";

export const DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2";

const ONNX_RUNTIME: Runtime = {
  name: "onnxruntime-node",
  packages: { "onnxruntime-node": "1.30.0" },
  bytes: 290e6,
};

interface Usage {
  /** `mean` of all tokens, or the `first` token alone. */
  pooling?: "mean" | "first";
  /** Put before each text, for models that were trained so. */
  prefixes?: { query: string; tool: string };
}

export interface LocalEmbedderOptions extends RuntimeOptions, Usage {
  /** A folder, or `owner/name` on the hub. The default is all-MiniLM-L6-v2. */
  model?: string;
  /** A longer text is cut. The default is 256. */
  maxTokens?: number;
  /** The default is half of the cores, and at most 4. */
  threads?: number;
}

/** ONNX exports do not say how their model is to be used, so the best-known families are told by name. */
const FAMILIES: readonly (Usage & { name: RegExp })[] = [
  { name: /\bbge-/i, pooling: "first" },
  { name: /\be5-/i, prefixes: { query: "query: ", tool: "passage: " } },
  { name: /\bnomic-embed-text/i, prefixes: { query: "search_query: ", tool: "search_document: " } },
];

/** The part of onnxruntime-node that is used here. */
interface Onnx {
  InferenceSession: { create(path: string, options: object): Promise<Session> };
  Tensor: new (type: "int64", data: BigInt64Array, dims: number[]) => unknown;
}

interface Session {
  inputNames: readonly string[];
  outputNames: readonly string[];
  run(inputs: Record<string, unknown>): Promise<Record<string, { data: Float32Array; dims: readonly number[] }>>;
}

/** An ONNX embedding model in this process. The model and its runtime are fetched only with `download: true`. */
export async function localEmbedder(options: LocalEmbedderOptions = {}): Promise<Embedder> {
  const maxTokens = checkCap("maxTokens", options.maxTokens ?? 256);
  const threads = checkCount("threads", options.threads ?? Math.min(4, Math.ceil(availableParallelism() / 2)));
  const files = await findModelFiles(options.model ?? DEFAULT_EMBEDDER, options);
  // Without this, the runtime may report its use to its maker.
  process.env.ORT_DISABLE_TELEMETRY ??= "1";
  const { default: onnx } = await loadRuntime<{ default: Onnx }>(ONNX_RUNTIME, options);
  const unusable = (cause: unknown): never => {
    if (isHaftError(cause)) throw cause;
    throw new HaftError("invalid_model", `the embedder ${files.name} does not run: ${errorMessage(cause)}`, {
      hint: `Check that ${files.weights} and its tokenizer are a whole text embedding model, or delete and fetch them again.`,
      cause,
    });
  };
  const tokenize = await loadTokenizer(files, maxTokens).catch(unusable);
  const settings = { intraOpNumThreads: threads, interOpNumThreads: 1, logSeverityLevel: 4 };
  const session = await onnx.InferenceSession.create(files.weights, settings).catch(unusable);

  const family = FAMILIES.find(({ name }) => name.test(basename(files.name)));
  const declared = (await readSettings(files.pooling)).pooling_mode_cls_token ? "first" : undefined;
  const { pooling = declared ?? family?.pooling ?? "mean", prefixes = family?.prefixes } = options;
  return {
    id: `${files.name}:${maxTokens}`,
    async embed(texts, { kind, signal }) {
      const vectors: Float32Array[] = [];
      // One at a time: an 8-bit model scales by the whole batch, so a text's vector would depend on its neighbours.
      for (const text of texts) {
        signal?.throwIfAborted();
        const tokens = tokenize((prefixes?.[kind] ?? "") + text);
        vectors.push(await embedTokens(onnx, session, tokens, pooling).catch(unusable));
      }
      return vectors;
    },
  };
}

/** Fetches an embedder and its runtime ahead of time, and checks that they run. */
export async function pullEmbedder(options: LocalEmbedderOptions = {}): Promise<LocalModelStatus> {
  const embedder = await localEmbedder({ download: true, ...options });
  await embedder.embed(["ready"], { kind: "query", signal: options.signal });
  const { name, weights } = await findModelFiles(options.model ?? DEFAULT_EMBEDDER, options);
  return { model: name, ready: true, runtime: findRuntime(ONNX_RUNTIME, options) ?? null, weights };
}

async function loadTokenizer(files: ModelFiles, maxTokens: number): Promise<(text: string) => number[]> {
  const { Tokenizer } = await import("@huggingface/tokenizers");
  const tokenizer = new Tokenizer(
    JSON.parse(await readText(files.tokenizer)),
    await readSettings(files.tokenizerConfig),
  );
  return (text) => {
    const { ids } = tokenizer.encode(text.slice(0, maxTokens * 16));
    // The last token marks the end, and stays.
    return ids.length > maxTokens ? ids.toSpliced(maxTokens - 1, ids.length - maxTokens) : ids;
  };
}

async function readSettings(path: string): Promise<JsonObject> {
  const settings = parseJson((await readTextIfExists(path)) ?? "{}", path);
  return isObject(settings) ? settings : {};
}

async function embedTokens(
  onnx: Onnx,
  session: Session,
  ids: number[],
  pooling: Usage["pooling"],
): Promise<Float32Array> {
  const known: Record<string, number[]> = {
    input_ids: ids,
    attention_mask: ids.map(() => 1),
    position_ids: [...ids.keys()],
  };
  const inputs = session.inputNames.map((name) => {
    const values = BigInt64Array.from(known[name] ?? ids.map(() => 0), BigInt);
    return [name, new onnx.Tensor("int64", values, [1, ids.length])];
  });
  const outputs = await session.run(Object.fromEntries(inputs));
  const output = outputs.sentence_embedding ?? outputs[session.outputNames[0] ?? ""];
  if (!(output?.data instanceof Float32Array)) throw new Error("its output is not 32-bit numbers");
  const { data, dims } = output;
  const vector = data.slice(0, dims.at(-1));
  for (let start = vector.length; pooling === "mean" && start < data.length; start += vector.length) {
    for (let index = 0; index < vector.length; index++) (vector[index] as number) += data[start + index] as number;
  }
  return toUnit(vector);
}
