import { formatCount, printable } from "../../base/index.js";
import { getFact } from "../../evidence/index.js";
import {
  type AbTestReport,
  accuracyOf,
  bestProfile,
  describeCaveats,
  describeClaim,
  describeInterval,
  describeRun,
  type Score,
} from "../../measure/index.js";
import type { Io } from "../io.js";
import { table } from "../table.js";

const right = (title: string) => ({ title, align: "right" as const });

export function describeAbTest(report: AbTestReport, { saving }: { saving: boolean }, io: Io): string {
  const [headline, ...details] = describeClaim(report);
  const shown = io.style("bold", report.paired.verdict === "winner" ? io.style("green", headline) : headline);
  const sections = [
    [shown, ...details],
    [io.style("dim", `${printable(report.model)}: ${describeRun(report)}`)],
    [intervalPlot(report, io)],
    [scoreTable(report, io)],
    describeCaveats(report).map(printable),
    saving || !bestProfile(report) ? [] : [io.style("dim", whyMeasure())],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** A line for each arm: its interval on a scale from 0 to 100, with a dot at its accuracy. */
function intervalPlot({ scores, ranked_by: reading, paired }: AbTestReport, io: Io): string {
  const labels = Math.max(...scores.map(({ arm }) => arm.length));
  const steps = (io.stdout.columns || 100) - labels >= 70 ? 40 : 20;
  const column = (percent: number): number => Math.round((percent / 100) * steps);
  const bar = (score: Score): string => {
    const { accuracy, interval } = accuracyOf(score, reading);
    const [low, high] = [column(interval[0]), column(interval[1])];
    const marks = Array.from({ length: high - low + 1 }, (_, at) => (low + at === column(accuracy) ? "●" : "━")).join(
      "",
    );
    const beaten = paired.rivals.some(({ arm, beaten }) => beaten && arm === score.arm);
    return (
      io.style("dim", "·".repeat(low)) +
      io.style(beaten ? "yellow" : "cyan", marks) +
      io.style("dim", "·".repeat(steps - high))
    );
  };
  const axis = `${"0".padEnd(steps / 2)}${"50".padEnd(steps / 2 - 2)}100`;
  const rows = scores.map((score) =>
    score.n === 0
      ? [score.arm, "not asked yet"]
      : [score.arm, bar(score), `${accuracyOf(score, reading).accuracy.toFixed(1)}%`, describeInterval(score, reading)],
  );
  return table(["arm", axis, right(reading), right("95% interval")], rows, io);
}

function scoreTable({ scores }: AbTestReport, io: Io): string {
  const share = (percent: number): string => `${percent.toFixed(0)}%`;
  const titles = ["n", "strict", "lenient", "parsed", "invented", "prompt", "errors", "cut off"];
  const rows = scores.map((score) => [
    score.format_id,
    score.protocol_id,
    score.n,
    ...[score.accuracy, score.accuracy_lenient, score.parse_strict, score.hallucinated].map(share),
    formatCount(Math.round(score.prompt_tokens_mean)),
    score.errors,
    score.truncated,
  ]);
  return table(["format", "protocol", ...titles.map(right)], rows, io);
}

function whyMeasure(): string {
  const [measuring, rule, json] = ["measure_eight", "fitted_rule", "always_json"].map((id) => getFact(id).value);
  return (
    `In the ToolForm study, measuring first scored ${measuring}%, its fitted rule ${rule}% and JSON Schema ${json}%.\n` +
    "Pass --save to have `haft call` use the best arm."
  );
}
