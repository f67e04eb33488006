import { listSome, plural, printable, stringifyJson, truncate } from "../../base/index.js";
import { showInvisible } from "../../guard/index.js";
import {
  asTool,
  definitionTokens,
  effectOf,
  type LintIssue,
  type Listing,
  MARKED_DESTRUCTIVE,
  type Scorecard,
  type TestPlan,
} from "../../mcp/node.js";
import { percent } from "../../score/index.js";
import { argumentsView } from "../../tools/index.js";
import { maskCredentials } from "../../traces/index.js";
import type { Io } from "../io.js";
import { table } from "../table.js";
import { paragraph } from "./paragraph.js";

const MOST_FIXES = 20;
const MOST_NAMED = 8;

export function describeListing(listing: Listing, io: Io): string {
  const tools = listing.tools.map(asTool);
  const tokens = tools.reduce((sum, tool) => sum + definitionTokens(tool), 0);
  const entries = tools.map((tool) => {
    const fields = argumentsView(tool).fields.map(({ name, required }) => `${name}${required ? "" : "?"}`);
    const effect = effectOf(tool) === "unmarked" ? "" : `  ${io.style("dim", effectOf(tool))}`;
    const head = `${io.style("bold", line(tool.name))}(${line(fields.join(", "))})${effect}`;
    return tool.description ? `${head}\n${paragraph(truncate(line(tool.description), 300), io, "  ")}` : head;
  });
  return [
    `${title(listing.server)}: ${plural(tools.length, "tool")}, about ${plural(tokens, "token")}`,
    ...entries,
  ].join("\n");
}

export function describeLint(listing: Listing, issues: readonly LintIssue[], io: Io): string {
  const errors = issues.filter(({ severity }) => severity === "error").length;
  const entries = issues.map(({ tool, severity, message, fix }) =>
    advice(io.style(severity === "error" ? "red" : "yellow", severity.padEnd(7)), { tool, problem: message, fix }, io),
  );
  const counts = `${plural(errors, "error")}, ${plural(issues.length - errors, "warning")}`;
  return [...entries, `${title(listing.server)}: ${plural(listing.tools.length, "tool")}, ${counts}`].join("\n");
}

/** What is said before the first call is made. */
export function announcePlan({ server, called, scenarios, skipped }: TestPlan, io: Io): void {
  const mayWrite = called.filter(({ effect }) => effect !== "read-only").map(({ tool }) => tool);
  const destructive = skipped.filter(({ reason }) => reason === MARKED_DESTRUCTIVE).map(({ tool }) => tool);
  io.note(
    `About to make ${plural(scenarios.length, "real call")} to ${plural(called.length, "tool")} of ${title(server)}.`,
  );
  if (mayWrite.length > 0) io.note(`Not marked read-only, so they may change things: ${names(mayWrite)}.`);
  if (destructive.length > 0) io.note(`Not called without --allow-destructive: ${names(destructive)}.`);
}

export function describePlan({ server, scenarios, skipped }: TestPlan): string {
  return [
    `A test of ${title(server)} would make ${plural(scenarios.length, "call")}. None was made.`,
    ...scenarios.map((one) => line(`${one.tool} ${stringifyJson(one.arguments)} (${one.description})`)).map(indent),
    ...skipped.map(({ tool, reason }) => line(`Not called: ${tool} (${reason})`)),
  ].join("\n");
}

export function describeScorecard(card: Scorecard, io: Io): string {
  const reasons = new Map(card.skipped.map(({ tool, reason }) => [tool, `not called: ${line(reason)}`]));
  const rows = card.tools.map(({ name, passed, total, avg_latency_ms, tokens }) => {
    const tally = io.style(passed === total ? "green" : "red", `${passed}/${total}`);
    return [line(name), total ? tally : "-", total ? avg_latency_ms.toFixed(1) : "-", tokens, reasons.get(name)];
  });
  const right = (heading: string) => ({ title: heading, align: "right" }) as const;
  const tally = (kind: string): string => {
    const results = card.results.filter((result) => result.kind === kind);
    return `${results.filter(({ ok }) => ok).length} of ${results.length}`;
  };
  const fixes = card.fixes.slice(0, MOST_FIXES).map((fix, index) => advice(`${index + 1}.`.padStart(7), fix, io));
  if (card.fixes.length > MOST_FIXES) fixes.push(`… and ${card.fixes.length - MOST_FIXES} more, which --json lists`);
  return [
    io.style("bold", `${title(card.server)}: grade ${card.grade} (${percent(card.score)})`),
    `Valid calls ${tally("happy")}, edge cases ${tally("edge")}, lint ${percent(card.scores.lint_score)}. About ${plural(card.context_tokens, "token")} of every request.`,
    "",
    table(["Tool", right("Passed"), right("Mean ms"), right("Tokens"), ""], rows, io),
    ...(fixes.length > 0 ? ["", io.style("bold", "What to fix"), ...fixes] : []),
  ].join("\n");
}

function advice(label: string, { tool, problem, fix }: { tool: string; problem: string; fix: string }, io: Io): string {
  const margin = " ".repeat(8);
  const text = paragraph(line(`${tool}: ${problem}`), io, margin).trimStart();
  return `${label} ${text}\n${io.style("dim", paragraph(fix, io, margin))}`;
}

function names(tools: readonly string[]): string {
  return line(listSome(tools, MOST_NAMED));
}

function title({ name, version }: Listing["server"]): string {
  return line(`${name} ${version}`);
}

function indent(text: string): string {
  return `  ${text}`;
}

/** A server's words on one line, with nothing in them hidden and no credential. */
function line(text: string): string {
  return printable(showInvisible(maskCredentials(text)))
    .replace(/\s+/g, " ")
    .trim();
}
