import { costOf, createLimiter, type Limiter, type Limits, type Prices } from "../jobs/index.js";
import type { Usage } from "../models/index.js";
import type { Journal } from "./journal.js";

export interface JournalledLimiter extends Limiter {
  /** From now on the journal's charges count against the caps, and new ones are added to it. */
  keepIn(journal: Journal): void;
}

/** A limiter whose caps last across resumptions. It is made before its journal, which only a plan can find. */
export function createJournalledLimiter(limits: Limits, prices: Prices | undefined): JournalledLimiter {
  let limiter = createLimiter(limits);
  let journal: Journal | undefined;
  /** The most that an earlier prompt exceeded its estimate. Without it, each resumption could pass a cap once. */
  let surplus = 0;
  return {
    keepIn(opened) {
      const spent = { tokens: 0, cost: 0 };
      for (const charge of opened.charges) {
        spent.tokens += charge.prompt_tokens + charge.completion_tokens;
        spent.cost += costOf(charge, prices);
        surplus = Math.max(surplus, charge.prompt_tokens - charge.estimate);
      }
      limiter = createLimiter({ ...limits, spent });
      journal = opened;
    },
    async admit(claim, signal) {
      const { prompt_tokens: estimate } = claim;
      const permit = await limiter.admit({ ...claim, prompt_tokens: estimate + surplus }, signal);
      let charged = false;
      const charge = (usage: Usage | null): void => {
        if (!charged && usage) journal?.charge({ ...usage, estimate });
        charged = true;
        signal?.removeEventListener("abort", cutShort);
      };
      // An interrupted run does not wait for its requests to settle, and they may still be billed.
      const cutShort = (): void => charge({ prompt_tokens: estimate, completion_tokens: 0, cached_tokens: 0 });
      signal?.addEventListener("abort", cutShort);
      return {
        settle(outcome) {
          charge(outcome.usage);
          permit.settle(outcome);
        },
      };
    },
  };
}
