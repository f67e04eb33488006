import type { ModelRequest } from "../model.js";
import type { Engine, Lane } from "./engine.js";
import type { Sequence } from "./llama-api.js";
import { sharedLength } from "./sequence-pool.js";

/** A prompt is evaluated in pieces of this many tokens, between which it can be aborted and other replies advance. */
const PIECE = 128;
/** llama.cpp's CPU kernels take tokens four at a time, and each token left over costs about half as much as four. */
export const BLOCK = 4;
/** The state of a longer prompt may not fit in the store. */
const MOST_STORED = 4096;

/**
 * Brings a sequence to the last piece of the prompt, which is evaluated with the reply's first step.
 * Returns how many of the prompt's tokens it did not have to evaluate.
 */
export async function readPrompt(
  engine: Engine,
  { sequence, index, store }: Pick<Lane, "store"> & { sequence: Sequence; index: number },
  tokens: readonly number[],
  request: ModelRequest & { signal: AbortSignal },
): Promise<number> {
  const alone = (step: () => Promise<void>): Promise<void> => engine.rounds.run(step, request.signal, true);
  const readUpTo = async (end: number): Promise<void> => {
    while (sequence.nextTokenIndex < end) {
      const piece = tokens.slice(sequence.nextTokenIndex, Math.min(end, sequence.nextTokenIndex + PIECE));
      await alone(() => sequence.evaluateWithoutGeneratingNewTokens(piece, { evaluationPriority: index }));
    }
  };
  if (store) await alone(() => store.restore(sequence, tokens));
  // The last token is evaluated even if it is held, since sampling needs its output.
  const cached = Math.min(sharedLength(sequence.contextTokens, tokens), tokens.length - 1);
  await keepOnly(sequence, cached);
  if (store) {
    const added = Math.min(engine.prompts.systemLength(request, tokens), tokens.length - 1, MOST_STORED) - cached;
    if (store.isWorthSaving(added)) {
      await readUpTo(cached + added - (added % BLOCK));
      await alone(() => store.save(sequence));
    }
  }
  const left = tokens.length - sequence.nextTokenIndex;
  await readUpTo(tokens.length - (left % PIECE || PIECE));
  return cached;
}

export async function keepOnly(sequence: Sequence, count: number): Promise<void> {
  const end = sequence.nextTokenIndex;
  if (count < end) await sequence.eraseContextTokenRanges([{ start: count, end }]);
}
