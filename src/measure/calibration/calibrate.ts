import type { JudgementSettings, ProfileInput } from "../../advisor/index.js";
import { Random } from "../../base/index.js";
import { runQueue } from "../../jobs/index.js";
import { askWhetherItFits, tryRequest } from "../../loop/index.js";
import type { Tool } from "../../tools/index.js";
import { sameCalls } from "../grade.js";
import type { AbTestPlan } from "../plan.js";
import { settleJudgement, type Trial } from "./settle.js";

const MOST_TASKS = 24;
/** Few tools are shown, as the list differs from one request to the next and so is never cached. */
const OTHER_TOOLS = 2;

export interface CalibrateOptions {
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

/**
 * Finds how far to trust the model's calls under the arm that won. Each task is asked twice: with its tools, and with
 * only others, so that no call is right. Undefined if the endpoint gives no probabilities.
 */
export async function calibrateJudgement(
  plan: AbTestPlan,
  { format, protocol }: Pick<ProfileInput, "format" | "protocol">,
  { signal, onProgress }: CalibrateOptions = {},
): Promise<JudgementSettings | undefined> {
  const { model, tools, settings, design, concurrency } = plan;
  if (!(await model.supports("logprobs", { signal }))) return undefined;
  const { fits } = await askWhetherItFits(model, tools[0] as Tool, plan.task(0).request, signal);
  if (fits === undefined) return undefined;

  const count = settings.source === "examples" ? Math.min(MOST_TASKS, design.tasks) : MOST_TASKS;
  const askings = Array.from({ length: count }, (_, index) => plan.task(index)).flatMap(({ id, request, calls }) => {
    const needed = tools.filter(({ name }) => calls.some((call) => call.name === name));
    const others = new Random(id).shuffle(tools.filter((tool) => !needed.includes(tool))).slice(0, OTHER_TOOLS);
    const shown = tools.filter((tool) => needed.includes(tool) || others.includes(tool));
    const without = needed.length > 0 && others.length > 0 ? [{ request, shown: others, calls: [] }] : [];
    return [{ request, shown, calls }, ...without];
  });
  const options = { model, format: format ?? undefined, protocol, maxTokens: settings.max_tokens, signal };
  let done = 0;
  const tryOne = async ({ request, shown, calls }: (typeof askings)[number]): Promise<Trial> => {
    const tried = await tryRequest({ ...options, tools: shown, thinking: settings.thinking ?? undefined }, request);
    onProgress?.(++done, askings.length);
    return { calls: tried, wanted: calls.map(({ name }) => name), isRight: (made) => sameCalls(made, calls, tools) };
  };
  const trials = await runQueue(askings, tryOne, { concurrency, signal });
  return settleJudgement(trials);
}
