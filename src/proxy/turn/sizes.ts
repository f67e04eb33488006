import { estimateTokens } from "../../base/index.js";
import { estimatePromptTokens } from "../../loop/index.js";
import type { Ask } from "./ask.js";

/** Code takes more tokens than the estimate allows for. */
const ESTIMATE_MARGIN = 4 / 3;
const LEAST_REPLY_TOKENS = 1024;

/** The size of the prompt, without the cost of building it. */
export function roughTokens({ messages, toolset }: Ask): number {
  return estimatePromptTokens({ messages }) + (toolset.characters && estimateTokens(toolset.characters));
}

/** Coding agents ask for more than a small window has left, which some servers refuse as an overflow. */
export function replyTokens(ask: Ask, window: number | undefined): number | undefined {
  const { maxTokens } = ask.sampling;
  if (maxTokens === undefined || window === undefined) return maxTokens;
  return Math.min(maxTokens, Math.max(LEAST_REPLY_TOKENS, Math.floor(window - roughTokens(ask) * ESTIMATE_MARGIN)));
}
