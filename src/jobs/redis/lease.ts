import { getKey } from "../../base/index.js";
import type { Limiter } from "../limiter/limiter.js";
import { type Answer, answerOf, Pulse, type Question } from "./protocol.js";
import { lendLimiter } from "./remote-limiter.js";

/** What a worker may ask about an item, by topic. `signal` aborts when that worker no longer holds it. */
export type Topics = Record<string, (input: never, signal: AbortSignal) => unknown>;

/** One worker's hold on an item, as its submitter sees it. */
export class Lease {
  readonly pulse = new Pulse();
  readonly #ended = new AbortController();
  readonly #topics: Topics;
  /** `undefined` while the answer is being found. */
  readonly #answers = new Map<number, Answer | undefined>();

  constructor(
    readonly id: string,
    readonly worker: string,
    topics: Topics,
    limiter: Limiter,
  ) {
    this.#topics = { ...topics, ...lendLimiter(limiter, this.#ended.signal) };
  }

  /** A question that is asked again gets the same answer, or none if that is still to come. */
  async answer({ id, topic, input }: Question): Promise<Answer | undefined> {
    if (this.#answers.has(id)) return this.#answers.get(id);
    this.#answers.set(id, undefined);
    const answer = await answerOf(() => {
      const find = getKey(this.#topics, topic);
      if (!find) throw new Error(`a worker asked about "${topic}", which this version of Haft does not know`);
      return find(input as never, this.#ended.signal);
    });
    this.#answers.set(id, answer);
    return answer;
  }

  end(): void {
    this.#ended.abort();
  }
}
