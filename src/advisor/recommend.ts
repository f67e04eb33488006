import { round } from "../base/index.js";
import { manifest, type StudyRule } from "../evidence/index.js";
import { getFormat } from "../formats/index.js";
import { getProtocol } from "../protocols/index.js";
import { adviseCatalogue, type CatalogueAdvice } from "./catalogue/strategy.js";
import { type EvidenceRow, percent } from "./cite.js";
import { basisOf, citeCells, explainWinner, measureHint } from "./explain.js";
import { adviseGuard, type GuardAdvice } from "./guard-advice.js";
import { type ModelMatch, matchModel } from "./match-model.js";
import { likelyRange, type Range, tableRange } from "./range.js";
import { assess, type Candidate, type Question, type Ranking, rank, tiedWith } from "./rank.js";
import { type RecommendOptions, readSituation, type Situation } from "./situation.js";
import { predictFromSize, type SurfacePrediction } from "./surface.js";
import { listWarnings } from "./warnings.js";

export interface Recommendation {
  format_id: string;
  format_name: string;
  protocol_id: string;
  protocol_name: string;
  /** A percentage. Null for `native`, which the study has no figure for. */
  expected_accuracy: number | null;
  /** Where the model may really land. It is a confidence interval only when `interval_note` says so. */
  interval: Range;
  interval_kind: "evidence_range";
  interval_note: string;
  /** The lowest and highest of the table values behind the figure. */
  table_range: Range | null;
  /** `checkpoint:<id>`, `anchor:<label>`, `family:<key>`, `pooled`, or `none` for `native`. */
  basis: string;
  basis_note: string;
  rule: StudyRule;
  objective: Situation["objective"];
  schema_tokens: number;
  tokens_source: "study" | "rendered";
  /** In relative units, not money. */
  cost_per_request: number | null;
  context_tokens: number | null;
  tied_with: string[];
  alternatives: Alternative[];
  catalogue: CatalogueAdvice;
  guard: GuardAdvice | null;
  surface: SurfacePrediction | null;
  resolution: ModelMatch;
  situation: Situation;
  evidence: EvidenceRow[];
  evidence_version: string;
  measure_hint: string;
  explanation: string;
  summary: string;
  warnings: string[];
}

interface Alternative {
  format_id: string;
  format_name: string;
  protocol_id: string;
  expected_accuracy: number;
  schema_tokens: number;
  cost_per_request: number | null;
  score: number | null;
}

/** What an endpoint is sent when it calls tools natively. */
const NATIVE_FORMAT = "json_schema_openai";

/** The format and protocol that the study's tables suggest, with the figures behind the choice and their limits. */
export function recommend(options: RecommendOptions = {}): Recommendation {
  const situation = readSituation(options);
  const question = { situation, match: matchModel(options.model, options), tools: options.tools };
  return situation.protocol === "native" ? answerForNative(question) : answer(question, rank(question));
}

function answer(question: Question, ranking: Ranking): Recommendation {
  const { situation, match } = question;
  const { winner } = ranking;
  const basis = basisOf(winner, match);
  const { range, note } = likelyRange(winner, situation, match);
  const interval = roundRange(range);
  const context = describeChoice(winner, question);
  const sentences = [...explainWinner(question, ranking), context.catalogue.reason, context.guard?.reason ?? []];
  return {
    ...context,
    expected_accuracy: round(winner.expected, 2),
    interval,
    interval_note: note,
    table_range: roundRange(tableRange(winner, situation)),
    basis: basis.id,
    basis_note: basis.note,
    tied_with: tiedWith(ranking, situation).map(({ format }) => format),
    alternatives: ranking.others.map(toAlternative),
    surface: predictFromSize(winner.format, match.params_b, situation),
    evidence: citeCells(winner, question),
    explanation: sentences.flat().join(" "),
    summary: `${winner.format} + ${winner.protocol}: ${percent(winner.expected)} expected, likely ${interval.join(" to ")} (${basis.id})`,
    warnings: listWarnings(question, ranking),
  };
}

/** The study has no figure for native calls, so none is given. The text pairs to test them against are listed. */
function answerForNative(question: Question): Recommendation {
  const asText = { ...question, situation: { ...question.situation, protocol: null } };
  const ranking = rank(asText);
  const { winner, others } = ranking;
  const rival = `${winner.format} + ${winner.protocol} (${percent(winner.expected)} expected)`;
  const context = describeChoice(assess(NATIVE_FORMAT, question), question);
  const sentences = [
    "With native tool calling the endpoint is sent JSON Schema and words the prompt itself, so no format is chosen.",
    `Only a measurement can say whether it beats the best text pair, ${rival}.`,
    context.catalogue.reason,
    context.guard?.reason ?? [],
  ];
  return {
    ...context,
    expected_accuracy: null,
    interval: [0, 100],
    interval_note: "unknown until it is measured",
    table_range: null,
    basis: "none",
    basis_note: "",
    tied_with: [],
    alternatives: [winner, ...others].map(toAlternative),
    surface: null,
    evidence: [],
    explanation: sentences.flat().join(" "),
    summary: `native: no figure in the study; measure it against ${rival}`,
    warnings: ["the study's tables have no figure for native tool calling", ...listWarnings(asText, ranking)],
  };
}

/** The fields that do not depend on an accuracy. */
function describeChoice({ format, protocol, tokens, cost }: Candidate, question: Question) {
  const { situation, match, tools } = question;
  const size = { nTools: situation.n_tools, tokens, contextTokens: situation.context_tokens };
  return {
    format_id: format,
    format_name: getFormat(format).name ?? format,
    protocol_id: protocol,
    protocol_name: getProtocol(protocol).summary,
    interval_kind: "evidence_range",
    rule: situation.rule,
    objective: situation.objective,
    schema_tokens: tokens,
    tokens_source: tools ? "rendered" : "study",
    cost_per_request: cost === null ? null : round(cost, 8),
    context_tokens: situation.context_tokens,
    catalogue: adviseCatalogue({ ...size, budgetTokens: situation.token_budget }),
    guard: situation.third_party_tools ? adviseGuard(format) : null,
    resolution: match,
    situation,
    evidence_version: manifest.evidence_version,
    measure_hint: measureHint(match),
  } satisfies Partial<Recommendation>;
}

function toAlternative({ format, protocol, expected, tokens, cost, score }: Candidate): Alternative {
  return {
    format_id: format,
    format_name: getFormat(format).name ?? format,
    protocol_id: protocol,
    expected_accuracy: round(expected, 2),
    schema_tokens: tokens,
    cost_per_request: cost === null ? null : round(cost, 8),
    score: score === null ? null : round(score, 6),
  };
}

function roundRange([low, high]: Range): Range {
  return [round(low, 2), round(high, 2)];
}
