import { mean, round, sum, wilsonInterval } from "../base/index.js";
import type { AbTestPlan } from "./plan.js";
import type { AbTestReport, Interval, Savings, Score } from "./report.js";
import { type Arm, isRight, outcomesOf, type Sample, type SampleTable } from "./sample.js";
import { judge } from "./statistics/verdict.js";
import { summarize } from "./wording.js";

export function buildReport(
  plan: AbTestPlan,
  table: SampleTable,
  run: { interrupted: boolean; seconds: number },
): AbTestReport {
  const { model, rule, source, n_requests, n_tools, tier, seed, regime } = plan.settings;
  const finished = table.map((samples) => samples.filter((sample) => sample !== undefined));
  const scores = plan.arms.map((arm, index) => scoreOf(arm, finished[index] ?? []));
  const tallies = finished.map((samples, index) => ({
    outcomes: outcomesOf(table[index] ?? [], plan.rankBy),
    n: samples.length,
    correct: samples.filter((sample) => isRight(sample, plan.rankBy)).length,
    errors: samples.filter(({ error }) => error !== "").length,
  }));
  const { ranking, intervals, paired } = judge(plan.design, tallies, { stoppedEarly: run.interrupted });
  const scoreAt = (index: number): Score => scores[index] as Score;
  const leader = scoreAt(ranking[0] ?? 0);
  const winner = intervals.verdict === "winner" ? leader : undefined;
  const report = {
    ...{ model, rule, source, n_requests, n_tools, tier, seed, regime },
    ranked_by: plan.rankBy,
    scores: ranking.map(scoreAt),
    winner: winner?.format_id ?? null,
    winner_protocol: winner?.protocol_id ?? null,
    tied_with: intervals.tied.map((index) => scoreAt(index).arm),
    verdict: intervals.verdict,
    verdict_reason: intervals.reason,
    paired: {
      verdict: paired.verdict,
      test: paired.test,
      leader: leader.arm,
      rivals: paired.rivals.map((rival) => ({
        ...rival,
        arm: scoreAt(rival.arm).arm,
        p_value: Number(rival.p_value.toPrecision(3)),
      })),
    },
    adaptive: plan.settings.adaptive ? savingsOf(plan, scores) : null,
    interrupted: run.interrupted,
    errors: sum(scores.map(({ errors }) => errors)),
    total_requests: sum(scores.map(({ n }) => n)),
    elapsed_s: round(run.seconds, 3),
    records: finished.flat(),
  };
  return { ...report, summary: summarize(report) };
}

function scoreOf(arm: Arm, samples: readonly Sample[]): Score {
  const n = samples.length;
  const answered = samples.filter(({ error }) => error === "");
  const count = (field: "correct" | "correct_lenient" | "truncated"): number =>
    samples.filter((sample) => sample[field]).length;
  const share = (among: readonly Sample[], field: keyof Sample): number =>
    percent(mean(among.map((sample) => Number(sample[field]))));
  const interval = (right: number): Interval => wilsonInterval(right, n).map(percent) as Interval;
  return {
    ...arm,
    n,
    correct: count("correct"),
    accuracy: share(samples, "correct"),
    interval: interval(count("correct")),
    correct_lenient: count("correct_lenient"),
    accuracy_lenient: share(samples, "correct_lenient"),
    interval_lenient: interval(count("correct_lenient")),
    parse_strict: share(answered, "parse_strict"),
    hallucinated: share(answered, "hallucinated"),
    schema_valid: share(answered, "schema_valid"),
    prompt_tokens_mean: round(mean(answered.map(({ prompt_tokens }) => prompt_tokens)), 1),
    completion_tokens_mean: round(mean(answered.map(({ completion_tokens }) => completion_tokens)), 1),
    errors: n - answered.length,
    truncated: count("truncated"),
  };
}

function savingsOf({ settings, design, family }: AbTestPlan, scores: readonly Score[]): Savings {
  const spared = ({ n }: Score): number => settings.n_requests - n;
  return {
    max_requests: design.budget,
    baseline_requests: settings.n_requests * scores.length,
    requests_saved: sum(scores.map(spared)),
    tokens_saved: Math.round(sum(scores.map((s) => spared(s) * (s.prompt_tokens_mean + s.completion_tokens_mean)))),
    prior_excludes: family,
  };
}

function percent(share: number): number {
  return round(100 * share, 2);
}
