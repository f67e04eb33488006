import { checkFormatVersion, getKey, HaftError, isObject, plural, unknownIdError } from "../base/index.js";
import type { Evaluation } from "./evaluation.js";
import { goodness, headlineMetrics } from "./headline.js";
import { withoutNoise } from "./weights.js";

const BASELINE_FORMAT_VERSION = 1;

/** The metrics of a run that later runs are held to. Toolscore's baselines lack the optional fields. */
export interface Baseline {
  format_version?: number;
  /** Of the program that wrote it. */
  version: string;
  created_at: string;
  /** The MD5 of the gold file. */
  gold_file_hash: string | null;
  metrics: Record<string, number>;
  metadata: { gold_calls_count: number; trace_calls_count: number; strict?: boolean; any_order_in_turn?: boolean };
}

interface RegressionItem {
  metric_name: string;
  baseline_value: number;
  current_value: number;
  delta: number;
  delta_percent: number;
  threshold: number;
  status: "regression" | "improvement" | "stable";
}

export interface Regression {
  passed: boolean;
  threshold: number;
  baseline_timestamp: string;
  comparison_timestamp: string;
  summary: string;
  regression_count: number;
  improvement_count: number;
  /** The worst change first. */
  items: RegressionItem[];
  /** Metrics of the baseline that this run did not measure. */
  not_compared: string[];
}

export interface BaselineOptions {
  version?: string;
  goldHash?: string;
  /** How the run was scored, so that later runs are scored the same way. */
  strict?: boolean | undefined;
  anyOrderInTurn?: boolean | undefined;
}

export function createBaseline(evaluation: Evaluation, options: BaselineOptions = {}): Baseline {
  const { gold_calls_count, trace_calls_count } = evaluation.summary;
  const { version = "", goldHash = null, strict = false, anyOrderInTurn = false } = options;
  return {
    format_version: BASELINE_FORMAT_VERSION,
    version,
    created_at: evaluation.timestamp,
    gold_file_hash: goldHash,
    metrics: baselineMetrics(evaluation),
    metadata: { gold_calls_count, trace_calls_count, strict, any_order_in_turn: anyOrderInTurn },
  };
}

export function readBaseline(value: unknown, source: string): Baseline {
  if (isObject(value) && "format_version" in value)
    checkFormatVersion(value.format_version, BASELINE_FORMAT_VERSION, source);
  const metrics = isObject(value) && isObject(value.metrics) ? Object.entries(value.metrics) : [];
  const [faulty] = metrics.find(([, figure]) => !Number.isFinite(figure)) ?? [];
  if (metrics.length > 0 && faulty === undefined) return { metadata: {}, ...(value as object) } as Baseline;
  const problem = faulty === undefined ? "it has no metrics" : `metrics.${faulty} is not a number`;
  throw new HaftError("invalid_input", `${source} is not a baseline: ${problem}`, {
    hint: "Make one with: haft eval GOLD TRACE --save-baseline PATH",
  });
}

/** Finds the metrics that are worse than the baseline's by more than `threshold`, an absolute difference. */
export function checkRegression(baseline: Baseline, evaluation: Evaluation, threshold = 0.05): Regression {
  const current = baselineMetrics(evaluation);
  const items: RegressionItem[] = [];
  const notCompared: string[] = [];
  for (const [name, before] of Object.entries(baseline.metrics)) {
    const now = getKey(current, name);
    if (now !== undefined) items.push(compareMetric(name, before, now, threshold));
    else if (name === "semantic_score") notCompared.push(name);
    else throw unknownIdError("baseline metric", name, Object.keys(current), { code: "invalid_input" });
  }
  const count = (status: RegressionItem["status"]): number => items.filter((item) => item.status === status).length;
  const worse = count("regression");
  const margin = `by more than ${plural(withoutNoise(threshold * 100), "point")}`;
  return {
    passed: worse === 0,
    threshold,
    baseline_timestamp: baseline.created_at,
    comparison_timestamp: evaluation.timestamp,
    summary:
      worse === 0 ? `PASS: no metric got worse ${margin}` : `FAIL: ${plural(worse, "metric")} got worse ${margin}`,
    regression_count: worse,
    improvement_count: count("improvement"),
    items: items.sort((a, b) => gain(a) - gain(b)),
    not_compared: notCompared,
  };
}

function baselineMetrics(evaluation: Evaluation): Record<string, number> {
  const { argument_metrics, semantic_metrics } = evaluation.metrics;
  return {
    ...headlineMetrics(evaluation),
    argument_precision: argument_metrics.precision,
    argument_recall: argument_metrics.recall,
    ...(semantic_metrics && { semantic_score: semantic_metrics.semantic_score }),
  };
}

function compareMetric(name: string, before: number, now: number, threshold: number): RegressionItem {
  const delta = now - before;
  const values = { metric_name: name, baseline_value: before, current_value: now };
  const beyond = Math.abs(delta) - threshold > 1e-12;
  return {
    ...values,
    delta,
    delta_percent: before === 0 ? 100 * Math.sign(delta) : (100 * delta) / before,
    threshold,
    status: beyond ? (gain(values) < 0 ? "regression" : "improvement") : "stable",
  };
}

function gain(item: Pick<RegressionItem, "metric_name" | "baseline_value" | "current_value">): number {
  return goodness(item.metric_name, item.current_value) - goodness(item.metric_name, item.baseline_value);
}
