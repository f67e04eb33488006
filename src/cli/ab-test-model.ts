import { CORE_FORMAT_IDS } from "../formats/index.js";
import { limitModel, type Prices } from "../jobs/index.js";
import { type Dispatcher, queuedModel } from "../jobs/node.js";
import { createJournalledLimiter, type JournalledLimiter } from "../measure/node.js";
import type { Model } from "../models/index.js";
import type { Flag, FlagValues } from "./command.js";
import type { Io } from "./io.js";
import { type ModelFlags, openModel } from "./model-flags.js";
import { flagName, usageError } from "./parse-arguments.js";
import { modelSettings } from "./redis-flags.js";

export const spendingFlags = {
  rpm: { type: "number", min: 0.001, value: "N", help: "The most requests a minute, retries included" },
  maxTotalTokens: { type: "integer", min: 1, value: "N", help: "Stop before the run's tokens pass this" },
  maxCost: { type: "number", min: 0.000001, value: "AMOUNT", help: "Stop before the run's cost passes this" },
  priceIn: { type: "number", min: 0, value: "AMOUNT", help: "For --max-cost: the price of a million prompt tokens" },
  priceOut: { type: "number", min: 0, value: "AMOUNT", help: "For --max-cost: the price of a million reply tokens" },
} as const satisfies Record<string, Flag>;

type Flags = ModelFlags & FlagValues<typeof spendingFlags> & { formats: string[] | undefined };

/** The model to measure, within the run's limits. With a dispatcher, workers make its requests. */
export async function openMeasuredModel(
  flags: Flags,
  io: Io,
  dispatcher: Dispatcher | undefined,
): Promise<{ model: Model; limiter: JournalledLimiter }> {
  const prices = readPrices(flags);
  const limiter = createJournalledLimiter(
    { rpm: flags.rpm, maxTokens: flags.maxTotalTokens, maxCost: flags.maxCost },
    prices,
  );
  // With a sequence for each arm, an embedded model evaluates each arm's prompt only once.
  const use = { sequences: (flags.formats ?? CORE_FORMAT_IDS).length, streamText: false };
  if (!dispatcher) return { model: limitModel(await openModel(flags, io, use), limiter, prices), limiter };

  for (const key of ["apiKeyEnv", "header", "threads", "gpu"] as const) {
    if (flags[key] !== undefined) io.warn(`--${flagName(key)} is ignored with --redis: give it to each worker`);
  }
  // It only lends its name and address. The empty list of headers says that it needs no key.
  const named = await openModel({ ...flags, apiKeyEnv: undefined, header: flags.anthropic ? [] : undefined }, io, use);
  return { model: queuedModel(named, dispatcher, { settings: modelSettings(flags), limiter, prices }), limiter };
}

function readPrices({ priceIn: input, priceOut: output, maxCost }: Flags): Prices | undefined {
  if (input !== undefined && output !== undefined) return { input, output };
  if (maxCost === undefined) return undefined;
  throw usageError("--max-cost needs --price-in and --price-out", "Give the price of a million tokens with each.");
}
