import { HaftError } from "../../base/index.js";
import { type RuntimeOptions, setting } from "../../system/node.js";
import type { Gpu } from "./runtime.js";

export interface LocalModelOptions extends RuntimeOptions {
  /** A GGUF file, a folder, or `hf:owner/repo[:quant]`. The default is SmolLM2-1.7B-Instruct. */
  model?: string;
  /** A fixed number of threads, also set by `HAFT_THREADS`. By default it follows the cores that are free. */
  threads?: number;
  /** Tokens of prompt and reply that one request may hold. */
  contextWindow?: number;
  /** How many requests are decoded at once, and how many prompts stay evaluated. Each takes a window's memory. Default 1. */
  sequences?: number;
  /** Keeps evaluated system prompts in the cache folder, up to 1 GB, so that the next process starts from them. */
  storePrompts?: boolean;
  /** By default Metal is used on a Mac, and the CPU elsewhere. */
  gpu?: Gpu;
}

/** The options with the environment's settings filled in, once they are known to make sense. */
export function settleOptions(options: LocalModelOptions): LocalModelOptions {
  const fromEnv = setting("THREADS", options.env);
  const threads = options.threads ?? (fromEnv === undefined ? undefined : Number(fromEnv));
  const { contextWindow, sequences } = options;
  const counts = { [options.threads === undefined ? "HAFT_THREADS" : "threads"]: threads, contextWindow, sequences };
  for (const [name, value] of Object.entries(counts)) {
    if (value === undefined || (Number.isInteger(value) && value > 0)) continue;
    throw new HaftError("invalid_option", `${name} is not a positive whole number`, {
      hint: "Correct it or leave it out.",
    });
  }
  return { ...options, threads };
}
