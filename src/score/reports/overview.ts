import { listSome, plural } from "../../base/index.js";
import type { Evaluation } from "../evaluation.js";
import { describeCall, oneLine } from "./diff-lines.js";

export interface Figure {
  name: string;
  /** From 0 to 1. */
  value: number;
  /** Its weight in the score, or the counts behind it. */
  note: string;
}

export interface Finding {
  kind: "forbidden" | "credential" | "side_effect" | "schema" | "failed" | "blind_retry";
  text: string;
}

/** Never 100% for less than all, so that a figure does not hide a failure. */
export function percent(share: number): string {
  return `${(share < 1 ? Math.min(99.9, share * 100) : 100).toFixed(1)}%`;
}

/** The figures of an evaluation: those behind the score, and those that are there to be seen. */
export function figures({ metrics, summary, ...top }: Evaluation): { main: Figure[]; more: Figure[] } {
  const { weights, gold_calls_count: expected } = summary;
  const weighted = (weight: number): string =>
    weight > 0 ? `weight ${Number(weight.toFixed(3))}` : "not in the score";
  const { redundant_rate, identical_rate, error_rate } = metrics.efficiency_metrics;
  const { semantic_metrics: judged, side_effect_metrics: effects } = metrics;
  const main: Figure[] = [
    { name: "Selection accuracy", value: top.selection_accuracy, note: weighted(weights.selection_accuracy) },
    { name: "Argument F1", value: top.argument_f1, note: weighted(weights.argument_f1) },
    { name: "Sequence accuracy", value: top.sequence_accuracy, note: weighted(weights.sequence_accuracy) },
    { name: "Redundant calls", value: redundant_rate, note: `${weighted(weights.redundant_rate)}, less is better` },
  ];
  if (top.required_call_recall !== null) {
    const done = Math.round(top.required_call_recall * expected);
    const note = `${done} of ${expected}, ${weighted(weights.required_call_recall)}`;
    main.push({ name: "Required calls completed", value: top.required_call_recall, note });
  }
  if (effects && effects.total_checks > 0) {
    const note = `${effects.passed_checks} of ${effects.total_checks}, not in the score`;
    main.push({ name: "Side effects", value: effects.success_rate, note });
  }
  if (judged)
    main.push({ name: "Judge", value: judged.semantic_score, note: `${oneLine(judged.model_used)}, not in the score` });
  const more = Object.entries({
    "Argument precision": metrics.argument_metrics.precision,
    "Argument recall": metrics.argument_metrics.recall,
    "Invocation accuracy": metrics.invocation_accuracy,
    "Tool correctness": metrics.tool_correctness_metrics.tool_correctness,
    "Trajectory accuracy": metrics.trajectory_metrics.trajectory_accuracy,
    "Identical calls": identical_rate,
    "Failed calls": error_rate,
  });
  return { main, more: more.map(([name, value]) => ({ name, value, note: "" })) };
}

/** One line on the size of the run, with its time and cost where the trace has them. */
export function describeRun({ summary, metrics, trace_format }: Evaluation): string {
  const { latency_metrics: latency, cost_metrics: cost } = metrics;
  const tidy = (value: number): number => Number(value.toPrecision(3));
  return [
    `${summary.gold_calls_count} expected, ${summary.trace_calls_count} made`,
    `${trace_format} trace`,
    ...(latency ? [`${tidy(latency.total_duration)} s in tools`] : []),
    ...(cost ? [`cost ${tidy(cost.total_cost)}`] : []),
  ].join(" · ");
}

/** What went wrong that the score does not show, the gravest first. Calls are numbered from 1. */
export function findings({ metrics, policy_violations, trace_calls }: Evaluation): Finding[] {
  const found: Finding[] = [];
  const add = (kind: Finding["kind"], text: string): void => void found.push({ kind, text: oneLine(text) });
  for (const { index, reason, rule, ...call } of policy_violations) {
    add("forbidden", `Call ${index + 1} is forbidden (${reason || `rule ${rule + 1}`}): ${describeCall(call)}`);
  }
  for (const { index, tool, path, kind, preview } of metrics.security_metrics.secrets) {
    add("credential", `Call ${index + 1} passes a credential to ${tool}, in ${path}: ${kind} (${preview})`);
  }
  for (const { tool, check, passed, reason } of metrics.side_effect_metrics?.details ?? []) {
    if (!passed) add("side_effect", `The side effect ${check} of ${tool} did not hold: ${reason}`);
  }
  for (const { index, tool, problems } of metrics.schema_metrics?.invalid ?? []) {
    add("schema", `Call ${index + 1} does not fit the schema of ${tool}: ${problems.join("; ")}`);
  }
  const { error_count: failed, retry_after_error_count: retries, total_calls: total } = metrics.efficiency_metrics;
  const failing = trace_calls.filter(({ error }) => error !== null);
  if (failed > 0) add("failed", `${failed} of ${plural(total, "call")} failed: ${toolNames(failing)}`);
  if (retries > 0) add("blind_retry", `${plural(retries, "call")} repeated a failed call with the same arguments`);
  return found;
}

/** What to do about each kind of difference in the diff. */
export function suggestions({ diff, trace_calls }: Evaluation): string[] {
  const withStatus = (status: string): typeof diff => diff.filter((row) => row.status === status);
  const moved = diff.filter((row) => row.moved);
  const turns = trace_calls.flatMap(({ turn }) => turn ?? []);
  const parallel =
    new Set(turns).size < turns.length ? " If only the order inside one reply differs, allow any order in a turn." : "";
  const advice = [
    [
      withStatus("missing"),
      "expected and not called. Check that the model is shown it, and that its description says when to use it.",
    ],
    [
      withStatus("changed"),
      "called with other arguments. Describe them better, or use a matcher where a value may vary.",
    ],
    [withStatus("extra"), "called more than expected. Tighten the prompt, or expect the call if it is right."],
    [moved, `called out of order.${parallel}`],
  ] as const;
  return advice.flatMap(([rows, text]) => (rows.length === 0 ? [] : oneLine(`${toolNames(rows)}: ${text}`)));
}

function toolNames(calls: readonly { tool: string }[]): string {
  return listSome([...new Set(calls.map(({ tool }) => tool))], 5);
}
