import { unknownIdError } from "../base/index.js";
import type { Tool } from "../tools/index.js";
import { type Cleaned, dropProse, isEditable, strip } from "./clean.js";
import type { Edit } from "./edits.js";
import { acceptanceKey, type ToolLock } from "./lock.js";
import { instructionsOwner, type ServerInstructions } from "./origin.js";
import { buildReport, GUARD_ACTIONS, type GuardAction, type GuardReport, type KeptFinding } from "./report.js";
import { SEVERITIES, type Severity } from "./rules.js";
import { type ScannedField, Scanner, type ScanOptions } from "./scan.js";

export interface GuardOptions extends ScanOptions {
  /** `report`, the default, changes nothing. */
  action?: GuardAction | undefined;
  /** For `strip`: the lowest severity that is removed. The default is `high`. */
  stripAt?: Severity | undefined;
  /** For `drop_descriptions`: which tools lose their prose. The default is `flagged`. */
  scope?: "flagged" | "all" | undefined;
  /** Their instructions are scanned and cleaned too. */
  servers?: readonly ServerInstructions[] | undefined;
  /** The findings that it accepts are set aside. */
  lock?: ToolLock | undefined;
}

export interface GuardResult {
  /** The cleaned tools, with their executors. A tool that did not change is the same object. */
  tools: Tool[];
  servers: ServerInstructions[];
  report: GuardReport;
  /** For each tool and then each server: its strings as they were scanned, and what was changed. */
  scanned: { name: string; fields: ScannedField[]; edits: Edit[] }[];
}

/** Scans tools for hidden instructions and, if asked, cleans them. */
export function guardTools(tools: readonly Tool[], options: GuardOptions = {}): GuardResult {
  const { facts, ...result } = applyGuard(tools, options);
  return { ...result, report: buildReport(facts, result.tools) };
}

/** `guardTools` without the rest of its report, which loads the study's figures and converts every tool. */
export function applyGuard(tools: readonly Tool[], options: GuardOptions) {
  const { strictness = "standard", action = "report", stripAt = "high", scope = "flagged", lock } = options;
  if (!GUARD_ACTIONS.includes(action)) throw unknownIdError("action", action, GUARD_ACTIONS);
  if (!SEVERITIES.includes(stripAt)) throw unknownIdError("severity", stripAt, SEVERITIES);
  const scanner = new Scanner(tools, options);
  const reasons = new Map(lock?.accepted.map((entry) => [acceptanceKey(entry), entry.reason]));
  const withoutAccepted = (field: ScannedField): ScannedField => {
    if (field.hits.length === 0) return field;
    return { ...field, hits: field.hits.filter(({ finding }) => !reasons.has(acceptanceKey(finding))) };
  };

  function guardOne<T extends object>(name: string, value: T, scanAll: (value: T) => ScannedField[]) {
    const all = scanAll(value);
    const fields = all.map(withoutAccepted);
    const scan = (cleaned: T): ScannedField[] => scanAll(cleaned).map(withoutAccepted);
    let cleaned: Cleaned<T> = { value, edits: [], removed: [], remaining: [] };
    if (action === "strip") cleaned = strip(value, fields, scan, stripAt);
    else if (action === "drop_descriptions" && (scope === "all" || fields.some(({ hits }) => hits.length > 0))) {
      cleaned = dropProse(value, fields, scan);
    }
    return { name, fields, findings: all.flatMap(({ hits }) => hits.map(({ finding }) => finding)), ...cleaned };
  }

  const ofTools = tools.map((tool) => guardOne(tool.name, tool, (value) => scanner.scan(value)));
  const ofServers = (options.servers ?? []).map(({ name, instructions }) => {
    return guardOne(instructionsOwner(name), { name, instructions }, (value) => [scanner.scanInstructions(value)]);
  });
  const results = [...ofTools, ...ofServers];
  const findings = results.flatMap((result) => result.findings);
  const cleanedTools = ofTools.map(({ value }) => value);
  const facts = {
    strictness,
    n_tools: tools.length,
    findings: findings.filter((finding) => !reasons.has(acceptanceKey(finding))),
    accepted: findings.flatMap((finding) => {
      const reason = reasons.get(acceptanceKey(finding));
      return reason === undefined ? [] : [{ ...finding, reason }];
    }),
    action,
    removed: results.flatMap(({ name, removed }) => removed.map((passage) => ({ tool: name, ...passage }))),
    kept: results.flatMap(({ remaining }) => remaining.flatMap(keptFindings)),
    strip_at: action === "strip" ? stripAt : null,
  };
  const scanned = results.map(({ name, fields, edits }) => ({ name, fields, edits }));
  return { tools: cleanedTools, servers: ofServers.map(({ value }) => value), facts, scanned };
}

/** What is removed before a model is shown a tool: high findings, and when `strict` medium ones too. */
export function stripFloor(strictness: ScanOptions["strictness"]): Severity {
  return strictness === "strict" ? "medium" : "high";
}

/** Strips tools before a model is shown them. */
export function cleanTools(
  tools: readonly Tool[],
  options: Pick<GuardOptions, "strictness" | "lock"> = {},
): Pick<GuardResult, "tools" | "report"> {
  const stripAt = stripFloor(options.strictness);
  const { tools: cleaned, report } = guardTools(tools, { ...options, action: "strip", stripAt });
  return { tools: cleaned, report };
}

function keptFindings(field: ScannedField): KeptFinding[] {
  return field.hits.map(({ mark, finding: { tool, rule_id, severity, text } }) => {
    let reason = "it is below the severity that is stripped";
    if (!isEditable(field)) reason = "editing a name, an enum value or a default would change which calls are valid";
    else if (mark.cut === "nothing") reason = "this rule points at no text that could be cut";
    return { tool, field: field.field, rule_id, severity, text, reason };
  });
}
