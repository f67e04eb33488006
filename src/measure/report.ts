import type { AbTestSettings } from "./plan.js";
import type { Arm, Reading, Sample } from "./sample.js";
import type { PairedResult, PairedTest } from "./statistics/paired.js";
import type { Verdict } from "./statistics/verdict.js";

export type Interval = [low: number, high: number];

/** Shares are percentages. Accuracies are over all requests; other shares and means are over the answered ones. */
export interface Score extends Arm {
  n: number;
  correct: number;
  accuracy: number;
  interval: Interval;
  correct_lenient: number;
  accuracy_lenient: number;
  interval_lenient: Interval;
  parse_strict: number;
  hallucinated: number;
  schema_valid: number;
  prompt_tokens_mean: number;
  completion_tokens_mean: number;
  errors: number;
  truncated: number;
}

interface PairedVerdict {
  /** `winner` only when the leader beats every other arm. */
  verdict: Verdict;
  test: PairedTest;
  leader: string;
  rivals: (PairedResult & { arm: string; beaten: boolean })[];
}

/** What an adaptive run saved, against giving every arm `baseline_requests / arms` tasks. */
export interface Savings {
  max_requests: number;
  baseline_requests: number;
  requests_saved: number;
  /** Estimated from each arm's mean tokens. */
  tokens_saved: number;
  /** The family that was left out of the prior. */
  prior_excludes: string | null;
}

export interface AbTestReport
  extends Pick<AbTestSettings, "model" | "rule" | "source" | "n_requests" | "n_tools" | "tier" | "seed" | "regime"> {
  /** The accuracy on which the order and both verdicts rest. */
  ranked_by: Reading;
  /** Best first. */
  scores: Score[];
  /** The leading format, when `verdict` is `winner`. */
  winner: string | null;
  winner_protocol: string | null;
  /** The arms whose interval reaches the leader's. */
  tied_with: string[];
  /** `winner` when the leader's interval is clear of at least one other. `paired` makes the stronger claim. */
  verdict: Verdict;
  verdict_reason: string;
  paired: PairedVerdict;
  adaptive: Savings | null;
  /** The run was stopped from outside or by a cap, and this is what it had measured. */
  interrupted: boolean;
  errors: number;
  total_requests: number;
  elapsed_s: number;
  records: Sample[];
  summary: string;
}

/** An arm's accuracy and its interval, under one reading of the replies. */
export function accuracyOf(score: Score, reading: Reading): { accuracy: number; interval: Interval } {
  return reading === "strict" ? score : { accuracy: score.accuracy_lenient, interval: score.interval_lenient };
}
