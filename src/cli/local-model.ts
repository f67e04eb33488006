import { GPU_CHOICES, type LocalModel, type LocalModelOptions, localModel } from "../models/node.js";
import type { Flag, FlagValues } from "./command.js";
import { fetchOptions } from "./fetch-progress.js";
import type { Io } from "./io.js";

export const localModelFlags = {
  threads: { type: "integer", min: 1, value: "N", help: "Threads for the embedded model (default: the free cores)" },
  gpu: {
    type: "string",
    choices: GPU_CHOICES,
    help: "GPU build for the embedded model (default: Metal on a Mac, else off)",
  },
} as const satisfies Record<string, Flag>;

/** The embedded model as commands use it: what is missing is fetched on first use, with progress on standard error. */
export function openLocalModel(
  flags: Partial<FlagValues<typeof localModelFlags>> & { model?: string; context?: number },
  io: Io,
  { sequences, storePrompts }: Pick<LocalModelOptions, "sequences" | "storePrompts"> = {},
): LocalModel {
  const { model, threads, gpu, context } = flags;
  return localModel({ ...fetchOptions(io), model, threads, gpu, contextWindow: context, sequences, storePrompts });
}
