import { estimateTokens, mean, round } from "../../base/index.js";
import { type Grade, gradeOf } from "../../score/index.js";
import { maskCredentials } from "../../traces/index.js";
import { type LintIssue, lintMcpTools } from "./lint.js";
import { asTool, definitionTokens, type Listing } from "./listing.js";
import type { Skipped } from "./plan.js";
import type { Scenario } from "./scenarios.js";

/** Each way for a call to fail: how urgent it is, what happened and what to do. */
const FAILURES = {
  crashed: [0, "stopped the server", "Catch the error, and return a result with isError."],
  timed_out: [0, "got no answer in time", "Answer every call, or allow more time if the tool is slow by nature."],
  refused_valid: [1, "was refused", 'Mend the tool, or give its schema "examples" that it accepts.'],
  bad_output: [1, "broke the output schema", "Return structuredContent that fits the output schema."],
  accepted_invalid: [2, "was accepted", "Check arguments against the schema, and return a result with isError."],
} as const;

export type Outcome = "accepted" | "refused" | keyof typeof FAILURES;

export interface ScenarioResult extends Scenario {
  ok: boolean;
  /** The server answered with an error, or not at all. */
  is_error: boolean;
  outcome: Outcome;
  /** In seconds. */
  duration: number;
  detail: string;
}

interface Fix {
  tool: string;
  problem: string;
  fix: string;
  /** From 0, the most urgent, to 3. */
  priority: number;
}

/** The result of `mcp test`. It has every field of Toolscore's. */
export interface Scorecard {
  server: Listing["server"];
  grade: Grade;
  score: number;
  total_tool_tokens: number;
  instructions_tokens: number;
  context_tokens: number;
  scores: { happy_pass_rate: number; edge_resilience_rate: number; lint_score: number };
  tools: { name: string; passed: number; total: number; avg_latency_ms: number; tokens: number }[];
  results: ScenarioResult[];
  skipped: Skipped[];
  lint: LintIssue[];
  fixes: Fix[];
}

export function buildScorecard(listing: Listing, results: ScenarioResult[], skipped: Skipped[]): Scorecard {
  const lint = lintMcpTools(listing);
  const errors = lint.filter(({ severity }) => severity === "error").length;
  const penalty = (0.25 * errors + 0.1 * (lint.length - errors)) / Math.max(1, listing.tools.length);
  const scores = {
    happy_pass_rate: passShare(results.filter(({ kind }) => kind === "happy")),
    edge_resilience_rate: passShare(results.filter(({ kind }) => kind === "edge")),
    lint_score: round(Math.max(0, 1 - penalty), 12),
  };
  const score = round(0.6 * scores.happy_pass_rate + 0.2 * scores.edge_resilience_rate + 0.2 * scores.lint_score, 12);
  const tools = listing.tools.map(asTool).map((tool) => {
    const own = results.filter((result) => result.tool === tool.name);
    return {
      name: tool.name,
      passed: own.filter(({ ok }) => ok).length,
      total: own.length,
      avg_latency_ms: round(1000 * mean(own.map(({ duration }) => duration)), 1),
      tokens: definitionTokens(tool),
    };
  });
  const toolTokens = tools.reduce((sum, { tokens }) => sum + tokens, 0);
  const instructionsTokens = listing.instructions ? estimateTokens(listing.instructions.length) : 0;
  return maskCredentials({
    server: listing.server,
    grade: gradeOf(score),
    score,
    total_tool_tokens: toolTokens,
    instructions_tokens: instructionsTokens,
    context_tokens: toolTokens + instructionsTokens,
    scores,
    tools,
    results,
    skipped,
    lint,
    fixes: fixesFor(results, lint),
  });
}

function passShare(results: readonly ScenarioResult[]): number {
  return results.length === 0 ? 1 : results.filter(({ ok }) => ok).length / results.length;
}

/** One fix for each way in which a tool fails, and one for each lint issue, the most urgent first. */
function fixesFor(results: readonly ScenarioResult[], lint: readonly LintIssue[]): Fix[] {
  const failures = new Map<string, Fix>();
  for (const { tool, outcome, kind, description, detail } of results) {
    if (outcome === "accepted" || outcome === "refused" || failures.has(`${outcome} ${tool}`)) continue;
    const [priority, happened, fix] = FAILURES[outcome];
    const call = kind === "happy" ? "a valid call" : `an edge case (${description})`;
    const problem = `${call} ${happened}${outcome === "accepted_invalid" ? "" : `: ${detail}`}`;
    failures.set(`${outcome} ${tool}`, { tool, problem, fix, priority });
  }
  const fromLint = lint.map(({ tool, message, fix, severity }) => ({
    tool,
    problem: message,
    fix,
    priority: severity === "error" ? 2 : 3,
  }));
  return [...failures.values(), ...fromLint].sort((a, b) => a.priority - b.priority);
}
