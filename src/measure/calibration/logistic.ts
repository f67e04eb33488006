import { mean } from "../../base/index.js";

const STEPS = 2000;
const RATE = 0.3;
/** How many rows' worth of doubt pulls each weight toward nought. */
const SHRINKAGE = 1;

export interface Row {
  values: readonly number[];
  label: boolean;
}

/**
 * Logistic regression in which both labels count equally, however many rows each has. No weight may be negative:
 * every signal is evidence for a call, and a few dozen rows must not turn one round.
 */
export function fitLogistic(rows: readonly Row[]): { bias: number; weights: number[] } {
  const columns = (rows[0]?.values ?? []).map((_, at) => {
    const values = rows.map((row) => row.values[at] ?? 0);
    const centre = mean(values);
    return { centre, spread: Math.sqrt(mean(values.map((value) => (value - centre) ** 2))) || 1, weight: 0 };
  });
  const positives = rows.filter((row) => row.label).length;
  const scaled = rows.map(({ values, label }) => ({
    values: columns.map(({ centre, spread }, at) => ((values[at] ?? 0) - centre) / spread),
    target: Number(label),
    share: 0.5 / (label ? positives : rows.length - positives),
  }));
  let bias = 0;
  for (let step = 0; step < STEPS; step++) {
    const errors = scaled.map(({ values, target, share }) => {
      const logOdds = columns.reduce((sum, { weight }, at) => sum + weight * (values[at] ?? 0), bias);
      return share * (1 / (1 + Math.exp(-logOdds)) - target);
    });
    bias -= RATE * errors.reduce((sum, error) => sum + error);
    for (const [at, column] of columns.entries()) {
      const slope = errors.reduce((sum, error, row) => sum + error * (scaled[row]?.values[at] ?? 0), 0);
      column.weight = Math.max(0, column.weight - RATE * (slope + (SHRINKAGE * column.weight) / rows.length));
    }
  }
  return {
    bias: columns.reduce((sum, { weight, centre, spread }) => sum - (weight * centre) / spread, bias),
    weights: columns.map(({ weight, spread }) => weight / spread),
  };
}
