import { open, stat } from "node:fs/promises";
import { totalmem } from "node:os";
import { join, resolve } from "node:path";
import { errorMessage, HaftError, isHaftError, plural } from "../../base/index.js";
import { cacheFolder, fileError } from "../../system/node.js";
import { Drafts } from "./drafts.js";
import type { BatchItem, LlamaModel, Sequence } from "./llama-api.js";
import type { LocalModelOptions } from "./options.js";
import { PromptWriter } from "./prompt.js";
import { PromptStore } from "./prompt-store.js";
import { DEFAULT_LOCAL_MODEL, parseReference } from "./reference.js";
import { Rounds } from "./rounds.js";
import { type Backend, loadBackend, takeLoadFailure } from "./runtime.js";
import { SequencePool } from "./sequence-pool.js";
import { coreLimit, followFreeCores, sampleCpu } from "./threads.js";
import { ensureWeights } from "./weights.js";

/** Unless a window is asked for, the sequences share this many tokens, as each token's memory is taken at the start. */
const DEFAULT_TOKENS = 16_384;
const SMALLEST_DEFAULT_WINDOW = 4096;

export const QUESTION_WINDOW = 768;

/** The sequences of one context. */
export interface Lane {
  sequences: Sequence[];
  pool: SequencePool;
  store: PromptStore | undefined;
}

/** A loaded model, with all that its requests share. */
export interface Engine {
  backend: Backend;
  model: LlamaModel;
  window: number;
  prompts: PromptWriter;
  /** Requests for one token have a sequence of their own, so that they do not displace a long prompt. */
  lanes: { main: Lane; questions: Lane };
  rounds: Rounds;
  drafts: Drafts;
}

export async function loadEngine(options: LocalModelOptions): Promise<Engine> {
  const reference = parseReference(options.model ?? DEFAULT_LOCAL_MODEL);
  // The runtime comes first: it is the smaller fetch, and the weights are of no use without it.
  const backend = await loadBackend(options.gpu, options);
  const path = await ensureWeights(reference, options);
  await checkIsGguf(path);
  const cpuBefore = sampleCpu();
  let model: LlamaModel | undefined;
  try {
    model = await backend.llama.loadModel({ modelPath: path });
    const prompts = new PromptWriter(model, backend.compileTemplate(chatTemplate(model, path)));
    const { window, count } = chooseSizes(model, options);
    const mostThreads = options.threads ?? coreLimit(backend.llama.cpuMathCores);
    backend.llama.maxThreads = mostThreads;
    const settings = {
      threads: mostThreads,
      // On a CPU, flash attention reads prompts no faster and writes replies a third slower.
      flashAttention: model.gpuLayers > 0 ? ("auto" as const) : (false as const),
      batching: { itemPrioritizationStrategy: inSequenceOrder },
    };
    const threads = options.threads ? () => mostThreads : followFreeCores(mostThreads, cpuBefore);
    const rounds = new Rounds(() => {
      backend.llama.maxThreads = threads();
    });
    const { size, mtimeMs } = await stat(path);
    const identity = [resolve(path), size, mtimeMs, backend.llama.llamaCppRelease.release, model.gpuLayers];
    const folder = join(cacheFolder(options.env), "prompts");
    const openLane = async (contextSize: number, sequences: number): Promise<Lane> => {
      const context = await (model as LlamaModel).createContext({ ...settings, contextSize, sequences });
      return {
        sequences: Array.from({ length: sequences }, () => context.getSequence()),
        pool: new SequencePool(sequences),
        store: options.storePrompts ? new PromptStore(folder, [...identity, contextSize, sequences]) : undefined,
      };
    };
    const lanes = { main: await openLane(window, count), questions: await openLane(QUESTION_WINDOW, 1) };
    return { backend, model, window, prompts, lanes, rounds, drafts: new Drafts() };
  } catch (cause) {
    await model?.dispose();
    if (isHaftError(cause)) throw cause;
    const reason = (await takeLoadFailure()) ?? errorMessage(cause);
    throw new HaftError("invalid_model", `llama.cpp cannot load ${path}: ${reason}`, {
      hint: "Check that the file is whole, and that the model and its window fit in memory.",
      cause,
    });
  }
}

async function checkIsGguf(path: string): Promise<void> {
  const file = await open(path).catch((error) => Promise.reject(fileError(error, "read", path)));
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0).finally(() => file.close());
  if (buffer.toString() === "GGUF") return;
  throw new HaftError("invalid_model", `${path} is not a GGUF file`, {
    hint: "Name a GGUF file, or the folder that holds a model's safetensors and config.json.",
  });
}

function chatTemplate(model: LlamaModel, path: string): string {
  const template = model.fileInfo.metadata.tokenizer?.chat_template;
  if (template) return template;
  throw new HaftError("invalid_model", `${path} has no chat template`, { hint: "Name an instruction-tuned model." });
}

function chooseSizes(model: LlamaModel, options: LocalModelOptions): { window: number; count: number } {
  const { contextWindow, sequences = 1 } = options;
  if (contextWindow && contextWindow > model.trainContextSize) {
    throw new HaftError(
      "invalid_option",
      `the model was trained on a window of ${plural(model.trainContextSize, "token")}`,
      {
        hint: "Ask for a window of that size or less.",
      },
    );
  }
  const share = Math.max(SMALLEST_DEFAULT_WINDOW, Math.floor(DEFAULT_TOKENS / sequences));
  const window = contextWindow ?? Math.min(model.trainContextSize, share);
  const needs = (count: number): number =>
    model.fileInsights.estimateContextResourceRequirements({
      contextSize: window,
      sequences: count,
      modelGpuLayers: model.gpuLayers,
    }).cpuRam;
  const memory = Math.min(totalmem(), process.constrainedMemory() || totalmem());
  let count = sequences;
  while (count > 1 && needs(count) > memory / 2) count--;
  if (count < sequences) {
    options.onProgress?.({ type: "notice", message: `Keeping ${count} of ${sequences} sequences, to fit in memory` });
  }
  return { window, count };
}

/** llama.cpp decodes sequences together only if they come in order. Each item's priority is its sequence's index. */
function inSequenceOrder({ items }: { items: readonly BatchItem[] }): { item: BatchItem; processAmount: number }[] {
  return items
    .toSorted((a, b) => a.evaluationPriority - b.evaluationPriority)
    .map((item) => ({ item, processAmount: item.tokens.length }));
}
