import { plural } from "../../base/index.js";
import { study } from "../../evidence/index.js";
import { cite, citeFact, type EvidenceRow, quoteFact } from "../cite.js";
import { crowdsWindow } from "../rank.js";

type Strategy = "one_shot" | "retrieve" | "two_stage";

export interface CatalogueAdvice {
  strategy: Strategy;
  reason: string;
  evidence: EvidenceRow[];
}

export interface CatalogueSize {
  nTools: number;
  /** Of the whole tool block. */
  tokens: number;
  contextTokens: number | null;
  budgetTokens: number | null;
}

const RETRIEVE_FROM = 32;
const TWO_STAGES_FROM = 64;

export function adviseCatalogue(size: CatalogueSize): CatalogueAdvice {
  const { nTools } = size;
  const obstacle = obstacleToOneBlock(size);
  if (obstacle === undefined && nTools >= RETRIEVE_FROM) {
    return adviseRetrieval(nTools, `${plural(nTools, "tool")} are enough to distract a model`);
  }
  const { row, sentence } = disclosureGain(nTools);
  if (obstacle === undefined) {
    const reason = `Show all tools at once, as there are under ${RETRIEVE_FROM} and that takes one request. ${sentence}`;
    return { strategy: "one_shot", reason, evidence: [row] };
  }
  const reason = `Show a menu of names first, then the chosen schemas, because ${obstacle}. ${sentence}`;
  const { n_tools, empty } = nearestCount(study.tool_count.data.overall, nTools);
  if (empty === 0) return { strategy: "two_stage", reason, evidence: [row] };
  return {
    strategy: "two_stage",
    reason: `${reason} With ${n_tools} tools in one block, ${empty}% of turns gave no answer (tab_count).`,
    evidence: [row, cite("paper:tab_count", `Turns with no answer, ${n_tools} tools`, empty)],
  };
}

export function adviseRetrieval(nTools: number, because: string): CatalogueAdvice {
  const [whole, best] = ["retrieval_whole_128", "retrieval_top8_bm25"];
  return {
    strategy: "retrieve",
    reason: `Show only the tools that match each request, because ${because}. Of 128 tools, showing the best 8 by keyword scored ${quoteFact(best)}, and showing all ${quoteFact(whole)}.`,
    evidence: [citeFact(whole), citeFact(best), disclosureGain(nTools).row],
  };
}

function obstacleToOneBlock({ nTools, tokens, contextTokens, budgetTokens }: CatalogueSize): string | undefined {
  const block = `the tool block, about ${plural(tokens, "token")},`;
  if (nTools >= TWO_STAGES_FROM) return `${plural(nTools, "tool")} are too many for one block`;
  if (crowdsWindow(tokens, contextTokens)) return `${block} takes over half of the window`;
  return budgetTokens !== null && tokens > budgetTokens ? `${block} is over the budget` : undefined;
}

function disclosureGain(nTools: number): { row: EvidenceRow; sentence: string } {
  const described = study.disclosure.data.second_design.filter(({ arm }) => arm === "names_desc");
  const { n_tools, minus_json } = nearestCount(described, nTools);
  const { value, interval } = minus_json;
  return {
    row: cite("paper:tab_disclosure_v2", `Gain of a described menu over one block, ${n_tools} tools`, value, {
      interval,
    }),
    sentence: `At ${n_tools} tools, a menu with descriptions gained ${value} points over one block (tab_disclosure_v2).`,
  };
}

/** Counts double from row to row, so nearness is a ratio. A tie goes to the larger. */
function nearestCount<Row extends { n_tools: number }>(rows: readonly Row[], nTools: number): Row {
  const distance = (row: Row): number => Math.abs(Math.log2(row.n_tools) - Math.log2(Math.max(1, nTools)));
  return rows.reduce((best, row) => (distance(row) <= distance(best) ? row : best));
}
