import { call } from "../../dist/index.js";
import type { CallOptions } from "../../dist/loop/index.js";
import type { Model } from "../../dist/models/index.js";
import { type Answer, MAX_TOKENS } from "./answer.js";
import type { Case } from "./cases.js";

/** What `haft call` does with default flags: a dry run, whose valid calls are returned. */
export async function askHaft(
  model: Model,
  { tools, request }: Case,
  more: Partial<CallOptions> = {},
): Promise<Answer> {
  const start = performance.now();
  const options = { execute: false, answer: false, maxTokens: MAX_TOKENS, throwOnError: true };
  const { pending, prompt_tokens, completion_tokens } = await call({ model, tools, request, ...options, ...more });
  return { calls: pending, prompt_tokens, completion_tokens, seconds: (performance.now() - start) / 1000 };
}
