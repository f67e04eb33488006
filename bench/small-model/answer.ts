import type { ToolCall } from "../../dist/tools/index.js";

/** For every arm. It stops a reply that repeats itself, and is over twice the longest right one. */
export const MAX_TOKENS = 400;

/** What one arm made of one case. */
export interface Answer {
  calls: ToolCall[];
  prompt_tokens: number;
  completion_tokens: number;
  seconds: number;
}
