import type { Sources } from "./drafts.js";
import type { Engine } from "./engine.js";
import type { Follower } from "./forced-text.js";
import { BLOCK } from "./read-prompt.js";

const CHARACTERS_A_TOKEN = 6;

export interface DraftToken {
  token: number;
  /** Only then are the next token's probabilities needed, which cost half as much again as the token itself. */
  isBeforeChoice: boolean;
}

export function forcedTokens({ model }: Engine, grammar: Follower | undefined): number[] {
  const text = grammar?.forced();
  if (!text) return [];
  const tokens = model.tokenize(text, false, "trimLeadingSpace");
  // The last token may belong with what follows it, so the model writes that one.
  return grammar?.after(text)?.isFinished() ? tokens : tokens.slice(0, -1);
}

/** A guess that fills the last block of a step which has `before` tokens already, and more blocks while it is sure. */
export function draftTokens(
  engine: Engine,
  sources: Sources,
  written: string,
  grammar: Follower,
  before: number,
): DraftToken[] {
  const { model, drafts } = engine;
  const { text, sure } = drafts.guess(sources, written, grammar, BLOCK * CHARACTERS_A_TOKEN);
  const tokenize = (part: string): number[] => model.tokenize(part, false, "trimLeadingSpace");
  const fillingBlocks = (count: number): number => Math.ceil((before + count) / BLOCK) * BLOCK - before;
  const tokens = tokenize(text).slice(0, fillingBlocks(tokenize(text.slice(0, sure)).length));
  let ahead: Follower | undefined = grammar;
  const draft = tokens.map((token, at) => {
    ahead = ahead?.after(model.detokenize([token], false, tokens.slice(0, at)));
    return { token, isBeforeChoice: !ahead?.isFinished() && forcedTokens(engine, ahead).length === 0 };
  });
  // What follows the last choice is forced, and need not be evaluated at all if it ends the reply.
  const needed = draft.findLastIndex(({ isBeforeChoice }) => isBeforeChoice) + 1;
  if (before === 1 && needed === 0) return [];
  return Array.from({ length: fillingBlocks(needed) }, (_, at) => draft[at] ?? { token: 0, isBeforeChoice: false });
}
