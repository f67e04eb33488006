import { formatCount, HaftError } from "../../base/index.js";
import type { Usage } from "../../models/index.js";

/** For a million tokens, in the currency of `maxCost`. */
export interface Prices {
  input: number;
  output: number;
  /** For a prompt token read from the provider's cache. `input` by default. */
  cached_input?: number;
}

export interface Caps {
  /** Prompt and reply tokens together. */
  maxTokens?: number;
  maxCost?: number;
}

export interface Spend {
  requests: number;
  tokens: number;
  cost: number;
}

/** What is known of a request before it is sent. */
export interface Claim {
  model: string;
  /** An estimate. */
  prompt_tokens: number;
  /** The request's own limit on its reply. */
  max_tokens?: number;
  prices?: Prices;
}

type Amount = Omit<Spend, "requests">;

/** Sums of prices are not exact, and a run that just fits its cap must not be stopped by that. */
const ROUNDING = 1 + 1e-9;

export function costOf(usage: Usage, prices: Prices | undefined): number {
  if (!prices) return 0;
  const { input, output, cached_input: cachedInput = input } = prices;
  const cached = Math.min(usage.cached_tokens, usage.prompt_tokens);
  return ((usage.prompt_tokens - cached) * input + cached * cachedInput + usage.completion_tokens * output) / 1e6;
}

/** What a run has spent, and what its requests in flight may yet spend. */
export class Budget {
  readonly #caps: Caps;
  readonly #spent: Spend;
  readonly #held = new Set<Amount>();
  /** For each model, the most that a prompt has exceeded its estimate, and the longest reply. */
  readonly #seen = new Map<string, { surplus: number; reply: number }>();
  #refusal: HaftError | undefined;

  constructor(caps: Caps, spent: Partial<Spend> = {}) {
    this.#caps = caps;
    this.#spent = { requests: spent.requests ?? 0, tokens: spent.tokens ?? 0, cost: spent.cost ?? 0 };
  }

  spent(): Spend {
    return { ...this.#spent };
  }

  /** False if the answer depends on the requests in flight. Throws if there will never be room. */
  hasRoomFor(claim: Claim): boolean {
    const { maxTokens, maxCost } = this.#caps;
    if (maxTokens === undefined && maxCost === undefined) return true;
    if (maxCost !== undefined && !claim.prices) {
      throw new HaftError("invalid_option", `the cost is capped, but ${claim.model} has no prices`, {
        hint: "Give its prices for a million input and output tokens.",
      });
    }
    const wanted = this.#estimate(claim);
    const passed = this.#capPassedBy([wanted]);
    if (passed) this.#refusal ??= this.#refuse(passed, wanted);
    if (this.#refusal) throw this.#refusal;
    // Nothing tells what a model's requests take until one is answered, so the first goes alone.
    return this.#held.size === 0 || (this.#seen.has(claim.model) && !this.#capPassedBy([wanted, ...this.#held]));
  }

  /** Sets the estimate aside. The function returned puts the real charge in its place. */
  hold(claim: Claim): (usage: Usage | null, answered: boolean) => void {
    const held = this.#estimate(claim);
    this.#held.add(held);
    return (usage, answered) => {
      this.#held.delete(held);
      this.#spent.requests++;
      if (!usage) return;
      this.#spent.tokens += usage.prompt_tokens + usage.completion_tokens;
      this.#spent.cost += costOf(usage, claim.prices);
      if (!answered) return;
      const { surplus = Number.NEGATIVE_INFINITY, reply = 0 } = this.#seen.get(claim.model) ?? {};
      this.#seen.set(claim.model, {
        surplus: Math.max(surplus, usage.prompt_tokens - claim.prompt_tokens),
        reply: Math.max(reply, usage.completion_tokens),
      });
    };
  }

  #estimate(claim: Claim): Amount {
    const { surplus = 0, reply = 1 } = this.#seen.get(claim.model) ?? {};
    const usage = {
      prompt_tokens: claim.prompt_tokens + Math.max(0, surplus),
      completion_tokens: claim.max_tokens ?? reply,
      cached_tokens: 0,
    };
    return { tokens: usage.prompt_tokens + usage.completion_tokens, cost: costOf(usage, claim.prices) };
  }

  #capPassedBy(amounts: readonly Amount[]): keyof Amount | undefined {
    const total = (kind: keyof Amount): number => amounts.reduce((sum, each) => sum + each[kind], this.#spent[kind]);
    if (total("tokens") > (this.#caps.maxTokens ?? Number.POSITIVE_INFINITY)) return "tokens";
    return total("cost") > (this.#caps.maxCost ?? Number.POSITIVE_INFINITY) * ROUNDING ? "cost" : undefined;
  }

  #refuse(kind: keyof Amount, wanted: Amount): HaftError {
    const cap = (kind === "tokens" ? this.#caps.maxTokens : this.#caps.maxCost) ?? 0;
    const show = (value: number): string => formatCount(kind === "tokens" ? value : Number(value.toPrecision(4)));
    const facts = `${show(this.#spent[kind])} spent, and the next request may take ${show(wanted[kind])}`;
    return new HaftError(
      "cap_reached",
      `the ${kind === "tokens" ? "token" : "cost"} cap of ${show(cap)} is reached: ${facts}`,
      {
        hint: "Raise the cap to go on.",
        details: { cap: kind, limit: cap, spent: this.spent() },
      },
    );
  }
}
