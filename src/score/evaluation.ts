import type { Json, JsonObject } from "../base/index.js";
import type { Credential, TraceFormat } from "../traces/index.js";
import type { DiffRow } from "./diff.js";
import type { SchemaMetrics } from "./schemas.js";
import type { SideEffectMetrics } from "./side-effects.js";
import type { Grade, Weights } from "./weights.js";

/** The result of `evaluate`, and the JSON report. It has every field of Toolscore's, and no credential. */
export interface Evaluation {
  score: number;
  grade: Grade;
  /** The expected calls were made, in order and with the expected arguments, and no others. */
  exact: boolean;
  selection_accuracy: number;
  argument_f1: number;
  sequence_accuracy: number;
  /** Null when no call was expected. */
  required_call_recall: number | null;
  policy_violations: Violation[];
  timestamp: string;
  trace_format: TraceFormat;
  summary: Summary;
  metrics: Metrics;
  diff: DiffRow[];
  gold_calls: ReportedCall[];
  trace_calls: ReportedCall[];
  warnings: string[];
}

interface Summary {
  gold_calls_count: number;
  trace_calls_count: number;
  score: number;
  grade: Grade;
  weights: Weights;
  required_call_recall: number | null;
  failed_calls: number;
  policy_violations: number;
  secrets: number;
}

export interface ReportedCall {
  tool: string;
  /** Null for an expected call that accepts any. A matcher is shown as a gold file writes it. */
  args: JsonObject | null;
  result: Json;
  /** Null unless the call failed. */
  error: string | null;
  turn: number | null;
  timestamp: number | string | null;
  duration: number | null;
  cost: number | null;
  metadata: JsonObject;
}

export interface Violation {
  /** Of the call in the trace. */
  index: number;
  tool: string;
  args: JsonObject;
  /** The index of the first rule that the call breaks. */
  rule: number;
  reason: string | null;
}

export interface Metrics {
  invocation_accuracy: number;
  selection_accuracy: number;
  tool_correctness_metrics: {
    tool_correctness: number;
    expected_tools: string[];
    called_tools: string[];
    missing_tools: string[];
    extra_tools: string[];
    correct_count: number;
    total_expected: number;
    strict_order: false;
  };
  sequence_metrics: { edit_distance: number; normalized_distance: number; sequence_accuracy: number };
  trajectory_metrics: {
    trajectory_accuracy: number;
    step_match_rate: number;
    path_efficiency: number;
    correct_steps: number;
    total_expected_steps: number;
    trajectory_details: TrajectoryStep[];
  };
  argument_metrics: { precision: number; recall: number; f1: number };
  efficiency_metrics: {
    redundant_count: number;
    total_calls: number;
    redundant_rate: number;
    identical_count: number;
    identical_rate: number;
    error_count: number;
    error_rate: number;
    retry_after_error_count: number;
  };
  required_call_recall: number | null;
  security_metrics: { secret_count: number; secrets: ({ index: number; tool: string } & Credential)[] };
  policy_metrics?: { violation_count: number; rule_count: number; violations: Violation[] };
  latency_metrics?: { total_duration: number; average_duration: number; max_duration: number; min_duration: number };
  cost_metrics?: { total_cost: number; average_cost: number; cost_by_tool: Record<string, number> };
  side_effect_metrics?: SideEffectMetrics;
  schema_metrics?: SchemaMetrics;
  semantic_metrics?: SemanticMetrics;
}

export interface TrajectoryStep {
  /** From 1. */
  step: number;
  expected_tool: string | null;
  actual_tool: string | null;
  matches: boolean;
  expected_args: JsonObject;
  actual_args: JsonObject;
  error?: string;
}

interface SemanticMetrics {
  semantic_score: number;
  per_call_scores: number[];
  explanations: string[];
  model_used: string;
  gold_count: number;
  trace_count: number;
}
