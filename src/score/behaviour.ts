import { canonicalJson, getKey, jsonEqual, mean, setKey, sum } from "../base/index.js";
import { findCredentials, type TraceCall } from "../traces/index.js";
import { share, sharedCount } from "./accuracy.js";
import type { Metrics, Violation } from "./evaluation.js";
import type { Rule } from "./gold.js";
import { argumentMatches } from "./matchers.js";
import { UNPAIRED } from "./pairing/assignment.js";
import type { Pairing } from "./pairing/pair-calls.js";

export function efficiencyMetrics(
  trace: readonly TraceCall[],
  { partners, traceSignatures }: Pairing,
): Metrics["efficiency_metrics"] {
  // Identical calls have one signature, so only calls that share theirs need a closer look.
  const counts = new Int32Array(partners.length + trace.length);
  traceSignatures.forEach((signature) => {
    counts[signature] = (counts[signature] as number) + 1;
  });
  const alike = trace.filter((_, index) => (counts[traceSignatures[index] as number] as number) > 1);
  const identical = alike.length - new Set(alike.map(({ tool, args }) => canonicalJson(args) + tool)).size;
  const redundant = trace.length - partners.filter((partner) => partner !== UNPAIRED).length;
  const failed = trace.filter(({ error }) => error !== undefined).length;
  const blindRetries = trace.filter(({ tool, args }, index) => {
    const before = trace[index - 1];
    return before?.error !== undefined && before.tool === tool && jsonEqual(before.args, args);
  });
  return {
    redundant_count: redundant,
    total_calls: trace.length,
    redundant_rate: share(redundant, trace.length),
    identical_count: identical,
    identical_rate: share(identical, trace.length),
    error_count: failed,
    error_rate: share(failed, trace.length),
    retry_after_error_count: blindRetries.length,
  };
}

/** The share of expected calls that were made and did not fail. */
export function requiredCallRecall(gold: readonly string[], trace: readonly TraceCall[]): number | null {
  const succeeded = trace.filter(({ error }) => error === undefined).map(({ tool }) => tool);
  return gold.length === 0 ? null : sharedCount(gold, succeeded) / gold.length;
}

export function securityMetrics(trace: readonly TraceCall[]): Metrics["security_metrics"] {
  const secrets = trace.flatMap(({ tool, args }, index) =>
    findCredentials(args).map((found) => ({ index, tool, ...found })),
  );
  return { secret_count: secrets.length, secrets };
}

export function findViolations(rules: readonly Rule[], trace: readonly TraceCall[]): Violation[] {
  return trace.flatMap(({ tool, args }, index) => {
    const rule = rules.findIndex(
      (candidate) =>
        candidate.tool === tool &&
        Object.entries(candidate.args ?? {}).every(([key, value]) => argumentMatches(value, args, key, false)),
    );
    return rule < 0 ? [] : [{ index, tool, args, rule, reason: rules[rule]?.reason ?? null }];
  });
}

/** Time and money, for a trace that records them. */
export function spendingMetrics(trace: readonly TraceCall[]): Pick<Metrics, "latency_metrics" | "cost_metrics"> {
  const measured = trace.filter(({ duration, cost }) => duration !== undefined || cost !== undefined);
  const durations = measured.flatMap(({ duration }) => duration ?? []);
  const costs = measured.flatMap(({ cost }) => cost ?? []);
  const byTool: Record<string, number> = {};
  for (const { tool, cost } of measured)
    if (cost !== undefined) setKey(byTool, tool, (getKey(byTool, tool) ?? 0) + cost);
  return {
    ...(sum(durations) > 0 && {
      latency_metrics: {
        total_duration: sum(durations),
        average_duration: mean(durations),
        max_duration: durations.reduce((a, b) => Math.max(a, b)),
        min_duration: durations.reduce((a, b) => Math.min(a, b)),
      },
    }),
    ...(sum(costs) > 0 && {
      cost_metrics: { total_cost: sum(costs), average_cost: mean(costs), cost_by_tool: byTool },
    }),
  };
}
