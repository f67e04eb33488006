import { formatCount, listSome, nearest, plural } from "../base/index.js";
import { study } from "../evidence/index.js";
import { argumentsView } from "../tools/index.js";
import { percent, quoteFact } from "./cite.js";
import { accuracyAtTier, HIGHEST_TIER, MOST_TOOLS } from "./curves.js";
import { betterProtocol, crossing } from "./estimate.js";
import { ownRow } from "./match-model.js";
import { readModelName } from "./model-name.js";
import { REQUESTS } from "./range.js";
import { type Candidate, type Question, type Ranking, rank, SMALLEST_FORMAT } from "./rank.js";
import { MEASURED_AT } from "./situation.js";
import { isOutsideSurface, SURFACE_SIZES } from "./surface.js";

type Check = (question: Question, ranking: Ranking) => Iterable<string>;

/** Everything that makes an answer less sure than it looks. */
export function listWarnings(question: Question, ranking: Ranking): string[] {
  const checks: Check[] = [
    beyondTheStudy,
    aboutTheModel,
    aboutTheRule,
    aboutProtocols,
    aboutCountAndTier,
    aboutTheBudget,
    aboutDemotions,
    aboutTheWinner,
  ];
  return [...new Set(checks.flatMap((check) => [...check(question, ranking)]))];
}

function* beyondTheStudy({ situation }: Question, { winner, others }: Ranking): Iterable<string> {
  const { tier, n_tools } = situation;
  if (tier > HIGHEST_TIER) yield `the study stops at tier ${HIGHEST_TIER}, so tier ${tier} is read as that`;
  if (n_tools > MOST_TOOLS)
    yield `the study stops at ${MOST_TOOLS} tools, so accuracy at ${n_tools} is likely lower than shown`;
  const outside = [winner, ...others].filter(({ source }) => source === "export");
  if (outside.length > 0) {
    yield `outside the eight core formats: ${formatsOf(outside)}. The figure is from other runs, moved by the core's mean shifts, so it compares only roughly`;
  }
}

function* aboutTheModel({ situation, match }: Question): Iterable<string> {
  const { query, family, matched_by } = match;
  const row = ownRow(match);
  if (matched_by === "none" && query) {
    yield `the study knows nothing of ${JSON.stringify(query)}: this answer pools 51 other models, whose scores span most of the scale`;
  }
  if (match.kind === "base")
    yield "this looks like a base model; the figures are for instruction-tuned ones, which do better";
  if (situation.rule !== "main") return;
  if (family !== null && !row) {
    const known = study.families.data.rows.flatMap((candidate) => candidate.family ?? []);
    const meant = Object.hasOwn(study.zoo.data.families, family) ? undefined : nearest(family, known);
    yield `the study has no row for the family ${JSON.stringify(family)}, so the figures are pooled over other models${meant ? `; did you mean "${meant}"?` : ""}`;
  }
  if (row && query && (matched_by === "pattern" || matched_by === "zoo")) {
    yield `${JSON.stringify(query)} was not itself measured, so the figures are the mean of the family ${family}`;
  }
  const [name] = readModelName(query ?? "");
  if (row && "effort" in row && match.anchor && name?.effort && name.effort !== row.effort) {
    yield `this model was not measured at effort "${name.effort}"; the nearest row is ${match.anchor}`;
  }
  if (match.checkpoint && name?.quantised && query?.toLowerCase() !== match.checkpoint.toLowerCase()) {
    yield `the study ran ${match.checkpoint}; a quantised copy may score lower`;
  }
  if (match.anchor && situation.n_tools > MEASURED_AT.nTools) {
    yield `this model was measured only at ${MEASURED_AT.nTools} tools, on ${REQUESTS.anchor} requests a format; the figure for ${situation.n_tools} borrows the curve of open models, so go by the range`;
  }
}

function* aboutTheRule({ situation: { rule, n_tools, tier }, match }: Question): Iterable<string> {
  if (rule === "main") return;
  if (ownRow(match))
    yield `rows for models and families exist only under the main rule, so under ${rule} the figures are pooled`;
  if (n_tools !== MEASURED_AT.nTools || tier !== MEASURED_AT.tier) {
    yield `tool count and tier were measured only under the main rule; their shifts are borrowed for ${rule}`;
  }
}

function* aboutProtocols({ situation }: Question, { winner, others }: Ranking): Iterable<string> {
  const { protocol, rule, objective } = situation;
  const candidates = [winner, ...others];
  const unmeasured = candidates.filter(({ format, defaultProtocol }) => {
    return protocol !== null && protocol !== defaultProtocol && crossing(format, rule)[protocol] === undefined;
  });
  if (unmeasured.length > 0) {
    yield `${protocol} was never measured with ${formatsOf(unmeasured)}; each figure is for the format's default protocol`;
  }
  const costless = candidates.filter(({ cost }) => cost === null);
  if (objective === "cost" && costless.length > 0) {
    yield `no cost for ${formatsOf(costless)}: the study has no reply length for the protocol`;
  }
}

function* aboutCountAndTier(question: Question, { winner }: Ranking): Iterable<string> {
  const { n_tools, tier } = question.situation;
  if (tier === MEASURED_AT.tier) return;
  const winnerAt = (count: number): Candidate =>
    rank({ ...question, situation: { ...question.situation, n_tools: count } }).winner;
  const describe = ({ format, expected }: Candidate): string => `${format} at ${percent(expected)}`;
  if (n_tools === MEASURED_AT.nTools) {
    if (winner.shifts.tier <= 0) return;
    yield `the answer jumps at exactly ${n_tools} tools, the only count at which the gain of tier ${tier} was measured; ${n_tools + 1} tools give ${describe(winnerAt(n_tools + 1))}`;
    return;
  }
  const gains = accuracyAtTier(winner.format, tier) > accuracyAtTier(winner.format, MEASURED_AT.tier);
  yield `no table covers ${plural(n_tools, "tool")} at tier ${tier}: tiers were measured at ${MEASURED_AT.nTools} tools, and counts at tier ${MEASURED_AT.tier}${gains ? "; the tier's gain is left out" : ""}`;
  const atEight = Math.abs(n_tools - MEASURED_AT.nTools) === 1 ? winnerAt(MEASURED_AT.nTools) : undefined;
  if (atEight && atEight.shifts.tier > 0) {
    yield `the answer jumps at exactly ${MEASURED_AT.nTools} tools, where the tier's gain counts: there it is ${describe(atEight)}`;
  }
}

function* aboutTheBudget({ situation }: Question, { overBudget, fallback, winner }: Ranking): Iterable<string> {
  if (overBudget.length === 0) return;
  const sizes = overBudget.map(({ format, tokens }) => `${format} (${formatCount(tokens)})`);
  yield `over the budget of ${plural(situation.token_budget ?? 0, "token")}: ${sizes.join(", ")}`;
  if (fallback === "core") yield "no candidate fits the budget, so the core formats that do were ranked in their place";
  if (fallback === "smallest") {
    yield `no core format fits the budget, not even ${winner.format}, the smallest; show fewer tools at a time`;
  }
}

function* aboutDemotions({ situation, tools = [] }: Question, { winner, others }: Ranking): Iterable<string> {
  const candidates = [winner, ...others];
  const crowding = candidates.filter(({ crowdsWindow }) => crowdsWindow);
  if (crowding.length > 0) {
    yield `ranked last for taking over half of a window of ${plural(situation.context_tokens ?? 0, "token")}: ${formatsOf(crowding)}`;
  }
  for (const { format, hiddenFields } of candidates) {
    if (hiddenFields.length > 0)
      yield `${format} is ranked last for hiding required fields: ${listSome(hiddenFields, 4)}`;
  }
  const names = tools.flatMap((tool) => [tool.name, ...argumentsView(tool).fields.map(({ name }) => name)]);
  const unusual = [...new Set(names)].filter((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (unusual.length > 0) {
    yield `the study used ASCII identifiers, and code formats must respell these names: ${listSome(unusual, 5)}`;
  }
}

function* aboutTheWinner({ situation, match }: Question, { winner, byCost }: Ranking): Iterable<string> {
  const { objective, protocol, rule } = situation;
  if (objective === "cost" && !byCost) yield "no candidate has a cost, so they are ranked by accuracy";
  const better = protocol === null && winner.source === "own" ? betterProtocol(winner, rule) : undefined;
  if (better) {
    yield `${winner.protocol} is kept because the model's row was measured with it; over all checkpoints, ${better.protocol} did ${better.gain.toFixed(1)} points better with ${winner.format}`;
  }
  if (rule === "main" && (winner.protocol === "xml_call" || winner.protocol === "nl_intent")) {
    yield `the main rule favours ${winner.protocol}: its parser nests flat arguments again, and that repair was wrong in ${quoteFact("renest_overcredit")} of the turns it touched; the symmetric rule gives every protocol the same repair`;
  }
  if (winner.format === SMALLEST_FORMAT) {
    yield `${SMALLEST_FORMAT} shows no descriptions, so it suits only tools whose names explain them`;
  }
  if (isOutsideSurface(match.params_b)) {
    yield `${match.params_b}B is outside the sizes that were measured, ${SURFACE_SIZES.join(" to ")}B, so there is no fitted figure`;
  }
}

function formatsOf(candidates: readonly Candidate[]): string {
  return candidates.map(({ format }) => format).join(", ");
}
