import { abortable } from "../../base/index.js";
import type { Claim } from "../limiter/budget.js";
import type { Limiter, Outcome, Permit } from "../limiter/limiter.js";

type Ask = (topic: string, input: unknown) => Promise<unknown>;

/** The submitter's side: lets one worker use the run's limiter until `ended`. */
export function lendLimiter(
  limiter: Limiter,
  ended: AbortSignal,
): { admit(claim: Claim): Promise<number>; settle(input: { permit: number; outcome: Outcome }): void } {
  const lent: { permit: Permit; claim: Claim }[] = [];
  // Nobody will say what came of a dead worker's requests, so each is charged all that is known of it.
  const writeOff = (): void => {
    for (const { permit, claim } of lent) {
      const usage = { prompt_tokens: claim.prompt_tokens, completion_tokens: claim.max_tokens ?? 0, cached_tokens: 0 };
      permit.settle({ usage, answered: false });
    }
  };
  ended.addEventListener("abort", writeOff);
  return {
    async admit(claim) {
      const permit = await limiter.admit(claim, AbortSignal.any([ended]));
      if (ended.aborted) permit.settle({ usage: null, answered: false });
      return lent.push({ permit, claim }) - 1;
    },
    settle: ({ permit, outcome }) => lent[permit]?.permit.settle(outcome),
  };
}

/** The worker's side. `settled` waits until the submitter knows how each request ended. */
export function borrowLimiter(ask: Ask): Limiter & { settled(): Promise<unknown> } {
  const reports: Promise<unknown>[] = [];
  const permitOf = (permit: unknown): Permit => {
    let open = true;
    return {
      settle(outcome) {
        if (open) reports.push(ask("settle", { permit, outcome }).catch(() => {}));
        open = false;
      },
    };
  };
  return {
    admit(claim, signal) {
      const granted = ask("admit", claim).then(permitOf);
      return abortable(granted, signal).catch((error: unknown) => {
        granted.then((permit) => permit.settle({ usage: null, answered: false })).catch(() => {});
        throw error;
      });
    },
    settled: () => Promise.all(reports),
  };
}
