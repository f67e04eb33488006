import { join } from "node:path";
import { localModel } from "../../dist/models/node.js";
import { benchCache } from "../support.js";
import type { Answer } from "./answer.js";
import type { Case } from "./cases.js";
import { ReplyCache } from "./reply-cache.js";

const SEQUENCES = 8;
const WINDOW = 3072;

export const cache = new ReplyCache(join(benchCache, "small-model", "replies.jsonl"));
export const weights = localModel({ sequences: SEQUENCES, contextWindow: WINDOW, download: true });
export const cachedModel = cache.around(weights, WINDOW);

/** Asks several cases at once, since decoding them together reads the weights once. */
export async function answerAll(
  title: string,
  cases: readonly Case[],
  ask: (each: Case) => Promise<Answer>,
  concurrency = SEQUENCES,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  const queue = cases.entries();
  let done = 0;
  const work = async (): Promise<void> => {
    for (const [at, each] of queue) {
      answers[at] = await ask(each);
      if (++done % 12 === 0)
        console.error(`${new Date().toTimeString().slice(0, 8)} ${title}: ${done} of ${cases.length}`);
    }
  };
  await Promise.all(Array.from({ length: concurrency }, work));
  return answers;
}
