import { FIT_SIGNALS, type JudgementSettings } from "../../advisor/index.js";
import { mean, round } from "../../base/index.js";
import { chanceOfWanted, type TriedCall, verdictOn } from "../../loop/index.js";
import type { ParsedCall } from "../../protocols/index.js";
import { fitLogistic } from "./logistic.js";

/** Of six calls, five are taken to be wanted. So one false refusal costs as much as five calls rightly withheld gain. */
const WANTED_FOR_EACH_UNWANTED = 5;
const FEWEST_OF_EACH = 6;
const FOLDS = 4;
/** From the bolder to the more careful. */
const KEEP_FROM = [0.9, 0.5, 0.2];

/** One request, what the model made of it, and what would have been right. */
export interface Trial {
  calls: readonly TriedCall[];
  /** The names of the tools that the request needs. */
  wanted: readonly string[];
  isRight(calls: readonly ParsedCall[]): boolean;
}

type Fit = NonNullable<JudgementSettings["fit"]>;
type Labelled = TriedCall & { fits: number; label: boolean };

/** Thresholds for one model. A step is kept only if it gets more of the trials right. */
export function settleJudgement(trials: readonly Trial[]): JudgementSettings {
  const right = (settings: JudgementSettings): number =>
    trials.filter(({ calls, isRight }) =>
      isRight(calls.map((call) => verdictOn(call, undefined, settings)).filter(({ accepted }) => accepted)),
    ).length;
  let best: JudgementSettings = { fit: null, optional: null, further: false };
  const changes = [{ further: true }, ...KEEP_FROM.toReversed().map((keep_from) => ({ optional: { keep_from } }))];
  for (const change of changes) if (right({ ...best, ...change }) > right(best)) best = { ...best, ...change };
  return { ...best, fit: settleFit(trials) };
}

function settleFit(trials: readonly Trial[]): Fit | null {
  const rows = trials.flatMap(({ calls, wanted }) =>
    calls.flatMap((call) =>
      call.fits === undefined || call.addsNothing
        ? []
        : { ...call, fits: call.fits, label: wanted.includes(call.tool.name) },
    ),
  );
  const [wanted, unwanted] = [rows.filter(({ label }) => label), rows.filter(({ label }) => !label)];
  if (Math.min(wanted.length, unwanted.length) < FEWEST_OF_EACH) return null;
  // Each call is judged by weights that were fitted without it.
  const foldOf = (row: Labelled): number => (row.label ? wanted : unwanted).indexOf(row) % FOLDS;
  const folds = Array.from({ length: FOLDS }, (_, fold) => fitTo(rows.filter((row) => foldOf(row) !== fold)));
  const withheldShare = (some: readonly Labelled[]): number =>
    mean(some.map((row) => Number(chanceOfWanted(folds[foldOf(row)] as Fit, row.signals, row.fits) < 0.5)));
  return withheldShare(unwanted) > WANTED_FOR_EACH_UNWANTED * withheldShare(wanted) ? fitTo(rows) : null;
}

function fitTo(rows: readonly Labelled[]): Fit {
  const { bias, weights } = fitLogistic(
    rows.map(({ signals, fits, label }) => ({
      label,
      values: FIT_SIGNALS.map((name) => ({ ...signals, fits })[name]),
    })),
  );
  const answers = rows.flatMap(({ fits, label }) => (label ? [] : fits)).sort((a, b) => a - b);
  return {
    bias: round(bias + Math.log(WANTED_FOR_EACH_UNWANTED), 2),
    weights: Object.fromEntries(FIT_SIGNALS.map((name, at) => [name, round(weights[at] ?? 0, 2)])) as Fit["weights"],
    least_fits: round(answers[Math.floor(answers.length / 4)] ?? 0, 2),
    withhold_below: 0.5,
  };
}
