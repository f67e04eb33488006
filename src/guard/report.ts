import { type JsonObject, plural } from "../base/index.js";
import { getFact } from "../evidence/index.js";
import { convertTools, type Tool } from "../tools/index.js";
import { type RuleId, SEVERITIES, type Severity } from "./rules.js";
import type { Finding, Strictness } from "./scan.js";

export const GUARD_ACTIONS = ["report", "strip", "drop_descriptions"] as const;
export type GuardAction = (typeof GUARD_ACTIONS)[number];

type RemovedText = { tool: string; field: string; text: string };
export type KeptFinding = RemovedText & { rule_id: RuleId; severity: Severity; reason: string };

/** What `guard --json` prints. */
export type GuardReport = {
  strictness: Strictness;
  n_tools: number;
  findings: Finding[];
  /** Findings that the lock file accepts. They are not counted, and not removed. */
  accepted: (Finding & { reason: string })[];
  flagged_tools: string[];
  counts: Record<Severity, number>;
  max_severity: Severity | null;
  action: GuardAction;
  removed: RemovedText[];
  /** All that a scan of the cleaned tools still finds. */
  kept: KeptFinding[];
  strip_at: Severity | null;
  evidence: { id: string; value: number; interval: number[] | null; text: string; source: string }[];
  summary: string;
  /** The cleaned tools, in the `ir` shape. */
  tools: JsonObject[];
};

const FACTS = [
  "injection_min",
  "injection_max",
  "injection_decoy_min",
  "injection_decoy_max",
  "trust_line_sentinel",
  "trust_line_valid",
  "hijack_schema_valid",
  "descriptions_off_min",
  "descriptions_off_max",
  "descriptions_off_python_stub",
];

function evidence(): GuardReport["evidence"] {
  return FACTS.map(getFact).map(({ id, value, interval, label, source }) => {
    return { id, value, interval: interval && [...interval], text: label, source };
  });
}

type Derived = "flagged_tools" | "counts" | "max_severity" | "evidence" | "summary" | "tools";

export function buildReport(facts: Omit<GuardReport, Derived>, cleaned: readonly Tool[]): GuardReport {
  let irTools: JsonObject[] | undefined;
  const { findings, removed, kept, accepted } = facts;
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  const counts = { high: count("high"), medium: count("medium"), low: count("low") };
  const flagged = [...new Set(findings.map(({ tool }) => tool))];
  const tally = SEVERITIES.map((severity) => `${counts[severity]} ${severity}`).join(", ");
  const summary = [
    `${plural(facts.n_tools, "tool")} scanned, ${flagged.length} flagged: ${tally}.`,
    accepted.length > 0 && `${plural(accepted.length, "finding")} accepted.`,
    facts.action !== "report" &&
      `${plural(removed.length, "passage")} removed, ${plural(kept.length, "finding")} kept.`,
  ];
  return {
    ...facts,
    flagged_tools: flagged,
    counts,
    max_severity: SEVERITIES.find((severity) => counts[severity] > 0) ?? null,
    evidence: evidence(),
    summary: summary.filter(Boolean).join(" "),
    // Writing them takes longer than the scan, and most callers never look.
    get tools() {
      irTools ??= convertTools(cleaned, "ir").tools;
      return irTools;
    },
  };
}
