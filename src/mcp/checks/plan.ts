import { checkCount, unknownIdError } from "../../base/index.js";
import { asTool, type Effect, effectOf, type Listing } from "./listing.js";
import { type Scenario, scenariosOf } from "./scenarios.js";

export interface PlanOptions {
  /** Valid calls for each tool. The default is 3. */
  cases?: number | undefined;
  /** False leaves out the calls with missing, mistyped and empty arguments. */
  edgeCases?: boolean | undefined;
  /** Also calls tools that are marked destructive. */
  allowDestructive?: boolean | undefined;
  /** Calls only tools that are marked read-only. */
  readOnly?: boolean | undefined;
  /** Calls only these tools. */
  only?: readonly string[] | undefined;
  skip?: readonly string[] | undefined;
}

export const MARKED_DESTRUCTIVE = "marked destructive";

export interface Skipped {
  tool: string;
  reason: string;
}

/** The calls that a test will make. */
export interface TestPlan {
  server: Listing["server"];
  called: { tool: string; effect: Effect }[];
  skipped: Skipped[];
  scenarios: Scenario[];
}

export function planTest(listing: Listing, options: PlanOptions): TestPlan {
  const { cases = 3, edgeCases = true, only, skip = [] } = options;
  checkCount("cases", cases, 0);
  const tools = listing.tools.map(asTool).filter(({ name }) => name !== "");
  const names = tools.map(({ name }) => name);
  // A misspelt name in `skip` would let through the very call that was feared.
  const unknown = [...(only ?? []), ...skip].find((name) => !names.includes(name));
  if (unknown !== undefined) throw unknownIdError("tool", unknown, names, { listing: "See: haft mcp list" });
  const destructive = new Set(tools.filter((tool) => effectOf(tool) === "destructive").map(({ name }) => name));

  const plan: TestPlan = { server: listing.server, called: [], skipped: [], scenarios: [] };
  for (const tool of tools.filter(({ name }, index) => names.indexOf(name) === index)) {
    const effect = destructive.has(tool.name) ? "destructive" : effectOf(tool);
    const reason = reasonToSkip(tool.name, effect, options);
    const scenarios = reason ? { reason } : scenariosOf(tool, cases, edgeCases);
    if ("reason" in scenarios) plan.skipped.push({ tool: tool.name, reason: scenarios.reason });
    else if (scenarios.length > 0) {
      plan.called.push({ tool: tool.name, effect });
      plan.scenarios.push(...scenarios);
    }
  }
  return plan;
}

function reasonToSkip(name: string, effect: Effect, options: PlanOptions): string | undefined {
  if (options.skip?.includes(name) || options.only?.includes(name) === false) return "left out on request";
  if (options.readOnly && effect !== "read-only") return "not marked read-only";
  if (effect === "destructive" && !options.allowDestructive) return MARKED_DESTRUCTIVE;
  return undefined;
}
