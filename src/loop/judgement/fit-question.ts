import { truncate } from "../../base/index.js";
import { complete, type Model, toMessage, type Usage } from "../../models/index.js";
import type { Tool } from "../../tools/index.js";

const LONGEST_DESCRIPTION = 400;
const LONGEST_REQUEST = 1200;
/** Stands for an answer that is not among the likeliest tokens. */
const UNSEEN = 1e-6;

// Profiles are calibrated on these very words, so changing them needs a new version of the profile.
const INSTRUCTIONS = "You judge whether a function can fulfil a request.";

/**
 * The log-odds of yes against no, when the model is asked whether the tool does what the request asks. A small model
 * says yes to nearly anything, but less surely when the answer is no. Undefined if the endpoint gives no probabilities.
 */
export async function askWhetherItFits(
  model: Model,
  tool: Tool,
  request: string,
  signal: AbortSignal | undefined,
): Promise<{ fits: number | undefined; usage: Usage | null }> {
  if (!(await model.supports("logprobs", { signal }))) return { fits: undefined, usage: null };
  const question = [
    `Request: "${oneLine(request, LONGEST_REQUEST)}"`,
    "",
    `Function: ${tool.name}`,
    `Description: ${oneLine(tool.description, LONGEST_DESCRIPTION)}`,
    "",
    "Is the purpose of this function the same as what the request asks for? Answer Yes or No.",
  ].join("\n");
  const messages = [
    toMessage({ role: "system", content: INSTRUCTIONS }),
    toMessage({ role: "user", content: question }),
  ];
  const asked = { messages, maxTokens: 1, temperature: 0, logprobs: 20, thinking: false, signal };
  const { logprobs, usage } = await complete(model, asked);
  const chanceOf = (word: string): number =>
    (logprobs?.[0]?.top ?? [])
      .filter(({ token }) => token.trim().toLowerCase() === word)
      .reduce((sum, { logprob }) => sum + Math.exp(logprob), 0);
  const [yes, no] = [chanceOf("yes"), chanceOf("no")];
  return { fits: yes + no === 0 ? undefined : Math.log((yes + UNSEEN) / (no + UNSEEN)), usage };
}

/** Both ends of a long text are kept, as the instruction may follow pasted data. */
function oneLine(text: string, longest: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= longest) return line;
  return truncate(line, longest / 2) + line.slice(-longest / 2).replace(/^\p{Surrogate}/u, "");
}
