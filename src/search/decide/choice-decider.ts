import { canonicalJson, checkCap, HaftError, isHaftError, plural, Random, sum } from "../../base/index.js";
import type { Tool } from "../../tools/index.js";
import { DETAILS, type Detail, tokenCeiling } from "./cards.js";
import type { ChoiceLimits, ChoiceModel } from "./choice.js";
import type { Decider, DecisionInput, DecisionUsage, Exchange, Verdict } from "./decider.js";
import { type PlannedQuestion, Planner, PROMPT_VERSION } from "./planner.js";

export interface ChoiceDeciderOptions {
  /** Over those that the model declares. */
  limits?: ChoiceLimits;
  /** The most that is shown of each tool. The default is `full`. */
  maxDetail?: Detail;
  /** The least, before the candidates are split into two rounds. The default is `name`. */
  minDetail?: Detail;
  /** The model's own token count, in place of a high estimate. */
  countTokens?(text: string): number;
}

const CONCURRENT_QUESTIONS = 8;

/** A decider that puts the candidates to a model as one multiple-choice question, or as two rounds of them. */
export function choiceDecider(model: ChoiceModel, options: ChoiceDeciderOptions = {}): Decider {
  const { maxDetail = "full", minDetail = "name", countTokens = tokenCeiling } = options;
  const { source: _, ...limits } = { ...model.limits, ...options.limits };
  for (const [name, value] of Object.entries(limits)) if (value !== undefined) checkCap(`limits.${name}`, value);
  const details = DETAILS.slice(DETAILS.indexOf(maxDetail), DETAILS.indexOf(minDetail) + 1);
  if (details[0] !== maxDetail) {
    throw new HaftError("invalid_option", `there is no detail from "${minDetail}" up to "${maxDetail}"`, {
      hint: "From the least to the most, the levels are name, brief and full.",
    });
  }
  const settings = canonicalJson({ limits, details, ownCount: options.countTokens !== undefined });
  const digest = new Random(settings).integer(0, 0xffffffff).toString(16).padStart(8, "0");
  return {
    key: `${model.id}|prompt ${PROMPT_VERSION}|${digest}`,
    async decide(input) {
      if (input.candidates.length === 1 && !input.allowNone) return { probabilities: [1] };
      const requestTokens = limits.requestTokens ?? (await model.contextWindow?.({ signal: input.signal }));
      const hearing = new Hearing(model, input);
      for (let allowed = details; ; ) {
        try {
          return await hearing.run(
            new Planner(input, { limits: { ...limits, requestTokens }, details: allowed, countTokens }),
          );
        } catch (error) {
          if (!isHaftError(error)) throw error;
          // The server counts more tokens than was estimated, so say less.
          allowed = allowed.slice(allowed.indexOf(hearing.refusedDetail ?? minDetail) + 1);
          if (error.code === "context_exceeded" && allowed.length > 0) continue;
          const { code, message, hint, details: facts } = error;
          throw new HaftError(code, `the decider ${model.id} failed: ${message}`, {
            hint,
            details: facts,
            cause: error,
          });
        }
      }
    },
  };
}

/** The questions of one decision, and the record of them. */
class Hearing {
  /** The detail of the last question that failed. */
  refusedDetail: Detail | undefined;
  readonly #model: ChoiceModel;
  readonly #input: DecisionInput;
  readonly #exchanges: Exchange[] = [];
  readonly #usage: DecisionUsage = { requests: 0, input_tokens: 0, output_tokens: 0 };

  constructor(model: ChoiceModel, input: DecisionInput) {
    this.#model = model;
    this.#input = input;
  }

  async run(planner: Planner): Promise<Verdict> {
    const { candidates, allowNone } = this.#input;
    const single = planner.question([...candidates.keys()], true);
    const final = single ?? (planner.question(await this.#finalists(planner), true) as PlannedQuestion);
    const shares = await this.#ask(final, single ? 1 : 2);
    return {
      probabilities: candidates.map((_, member) => shares[final.members.indexOf(member)] ?? 0),
      ...(allowNone && { none_probability: shares.at(-1) }),
      state_cut: planner.stateCut,
      usage: this.#usage,
      exchanges: this.#exchanges,
    };
  }

  async #finalists(planner: Planner): Promise<number[]> {
    const { groups, finalistsPerGroup } = planner.firstRound();
    const winnersOf = async (group: number[]): Promise<number[]> => {
      if (group.length <= finalistsPerGroup) return group;
      const shares = await this.#ask(planner.question(group, false) as PlannedQuestion, 1);
      const share = (member: number): number => shares[group.indexOf(member)] ?? 0;
      return group.toSorted((a, b) => share(b) - share(a)).slice(0, finalistsPerGroup);
    };
    const finalists: number[] = [];
    for (let start = 0; start < groups.length; start += CONCURRENT_QUESTIONS) {
      // All are awaited, so that the same failure is reported whichever came first.
      for (const outcome of await Promise.allSettled(
        groups.slice(start, start + CONCURRENT_QUESTIONS).map(winnersOf),
      )) {
        if (outcome.status === "rejected") throw outcome.reason;
        finalists.push(...outcome.value);
      }
    }
    return finalists.sort((a, b) => a - b);
  }

  async #ask(question: PlannedQuestion, round: 1 | 2): Promise<number[]> {
    const start = performance.now();
    const answer = await this.#model.choose(question, { signal: this.#input.signal }).catch((error: unknown) => {
      this.refusedDetail = question.detail;
      throw error;
    });
    this.#usage.requests++;
    this.#usage.input_tokens += answer.inputTokens;
    this.#usage.output_tokens += answer.outputTokens;
    this.#exchanges.push({
      round,
      options: question.members.map((member) => (this.#input.candidates[member] as Tool).name),
      detail: question.detail,
      estimated_input_tokens: question.tokens,
      request: answer.request,
      response: answer.response,
      seconds: (performance.now() - start) / 1000,
    });
    return toShares(answer.weights, question.options.length);
  }
}

function toShares(weights: readonly number[], count: number): number[] {
  const total = sum(weights);
  if (weights.length === count && weights.every((weight) => weight >= 0) && total > 0 && Number.isFinite(total)) {
    return weights.map((weight) => weight / total);
  }
  throw badAnswerError(`its answer is not a probability for each of the ${plural(count, "option")}`);
}

export function badAnswerError(
  message: string,
  hint = "Check that the model and the server suit this decider.",
): HaftError {
  return new HaftError("endpoint_failed", message, { hint });
}
