import { checkCount, estimateTokens, plural } from "../../base/index.js";
import type { Tool } from "../../tools/index.js";
import { mostThatFit } from "./most-that-fit.js";
import { type Note, notesOf, withoutNotes } from "./notes.js";
import { DEFAULT_FORMAT } from "./plan.js";
import { keptNames, matchesNothing, rankTools } from "./retrieve.js";
import { Sizer } from "./sizer.js";

export interface FitOptions {
  budgetTokens: number;
  /** The default is `xml_schema`. */
  format?: string;
  /** With a request, the tools that match it least go first. Without one, descriptions go before tools do. */
  query?: string | null;
  /** Names that are never dropped. */
  keep?: readonly string[];
}

export interface FitReport {
  format_id: string;
  budget_tokens: number;
  tokens_before: number;
  tokens_after: number;
  fits: boolean;
  kept: string[];
  /** The same names as `kept`. */
  tools: string[];
  steps: string[];
  dropped: Removal[];
}

interface Removal {
  tool: string;
  /** Set when only this parameter's description went. */
  param?: string;
  reason: string;
  /** Its share of the saving. The shares add up to the whole. */
  tokens: number;
}

interface Stage {
  tools: Tool[];
  tokens: number;
  removals: Removal[];
}

/** Removes as little as it can to bring the tool block within a budget. The tools that stay keep their order. */
export function fitToBudget(tools: readonly Tool[], options: FitOptions): { tools: Tool[]; report: FitReport } {
  const { format = DEFAULT_FORMAT, query = null } = options;
  const budget = checkCount("budgetTokens", options.budgetTokens);
  const sizer = new Sizer(format);
  const ranking = query === null ? undefined : rankTools(tools, query);
  const bestFirst = ranking && !matchesNothing(ranking) ? ranking.ranked.map(([name]) => name) : undefined;
  const keep = keptNames(tools, options.keep);

  const whole: Stage = { tools: [...tools], tokens: sizer.tokens(tools), removals: [] };
  const fewer = dropTools(whole, budget, sizer, { bestFirst, keep });
  const fitted = dropNotes(fewer, budget, sizer);

  const fits = fitted.tokens <= budget;
  const describe = (stage: Stage): string =>
    `${plural(stage.tools.length, "tool")}, about ${plural(stage.tokens, "token")}`;
  const steps = [`before: ${describe(whole)} in ${format}, for a budget of ${plural(budget, "token")}`];
  if (ranking && !bestFirst) steps.push("no tool matches the query, so it was ignored");
  if (fewer.removals.length > 0) {
    steps.push(
      `dropped ${plural(fewer.removals.length, "tool")}, ${bestFirst ? "the worst matches" : "the last"} first`,
    );
  }
  if (fitted.removals.length > 0) {
    steps.push(`removed ${plural(fitted.removals.length, "description")} of optional parameters, the longest first`);
  }
  steps.push(`after: ${describe(fitted)}, which ${fits ? "fits" : "is still too large"}`);

  const names = fitted.tools.map(({ name }) => name);
  const report = {
    format_id: format,
    budget_tokens: budget,
    tokens_before: whole.tokens,
    tokens_after: fitted.tokens,
    fits,
    kept: names,
    tools: names,
    steps,
    dropped: [...fewer.removals, ...fitted.removals],
  };
  return { tools: fitted.tools, report };
}

function dropTools(
  { tools, tokens }: Stage,
  budget: number,
  sizer: Sizer,
  { bestFirst, keep }: { bestFirst: string[] | undefined; keep: ReadonlySet<string> },
): Stage {
  if (tokens <= budget) return { tools, tokens, removals: [] };
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const droppable = (bestFirst ?? [...byName.keys()]).filter((name) => !keep.has(name));
  const alone = droppable.map((name) => sizer.tokens([byName.get(name) as Tool]));
  const keeping = (count: number): Tool[] => {
    const names = new Set([...keep, ...droppable.slice(0, count)]);
    return tools.filter(({ name }) => names.has(name));
  };
  // With nothing to say which tools matter, a tool goes only if it would not fit even without the descriptions.
  const leanest = (some: Tool[]): number => sizer.tokens(some, bestFirst ? [] : notesOf(some));
  const most = mostThatFit(alone, budget, (count) => leanest(keeping(count)));
  const count = keep.size > 0 ? most : Math.max(1, most);

  const kept = keeping(count);
  const left = sizer.tokens(kept);
  const reason = bestFirst ? "matches the query least" : "last in the list";
  const removals = droppable.map((tool, index) => ({ tool, reason, tokens: alone[index] ?? 0 })).slice(count);
  return { tools: kept, tokens: left, removals: shareOut(removals.reverse(), tokens - left) };
}

/** Removes descriptions, longest first: just enough to fit, or else all that save anything. */
function dropNotes({ tools, tokens }: Stage, budget: number, sizer: Sizer): Stage {
  if (tokens <= budget) return { tools, tokens, removals: [] };
  const notes = notesOf(tools).sort((a, b) => b.length - a.length);
  const target = Math.max(budget, sizer.tokens(tools, notes));
  const allBut = (spared: number): Note[] => notes.slice(0, notes.length - spared);
  const shortestFirst = notes.map(({ length }) => estimateTokens(length)).reverse();
  const removed = allBut(mostThatFit(shortestFirst, target, (spared) => sizer.tokens(tools, allBut(spared))));

  const left = sizer.tokens(tools, removed);
  const reason = "description of an optional parameter";
  const removals = removed.map(({ tool, param, length }) => ({ tool, param, reason, tokens: length }));
  return { tools: withoutNotes(tools, removed), tokens: left, removals: shareOut(removals, tokens - left) };
}

/** Scales the removals' rough sizes to whole tokens that add up to what was really saved. */
function shareOut(removals: readonly Removal[], saved: number): Removal[] {
  const scale = saved / removals.reduce((sum, { tokens }) => sum + tokens, 0);
  let running = 0;
  return removals.map((removal) => {
    const start = Math.round(running);
    running += removal.tokens * scale;
    return { ...removal, tokens: Math.round(running) - start };
  });
}
