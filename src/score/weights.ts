import { HaftError, mapValues, unknownIdError } from "../base/index.js";

const DEFAULT_WEIGHTS = {
  selection_accuracy: 0.4,
  argument_f1: 0.3,
  sequence_accuracy: 0.2,
  redundant_rate: 0.1,
  required_call_recall: 0,
} as const;

export type Weights = Record<keyof typeof DEFAULT_WEIGHTS, number>;
export type Grade = "A" | "B" | "C" | "D" | "F";

const GRADES = [
  ["A", 0.9],
  ["B", 0.8],
  ["C", 0.7],
  ["D", 0.6],
] as const;

/** The given weights in place of their defaults, all scaled to a sum of 1. */
export function resolveWeights(given: Partial<Weights> = {}): Weights {
  const weights: Weights = { ...DEFAULT_WEIGHTS };
  for (const [name, weight] of Object.entries(given)) {
    if (!Object.hasOwn(weights, name)) {
      throw unknownIdError("weight", name, Object.keys(weights), { code: "invalid_option" });
    }
    if (!Number.isFinite(weight) || weight < 0) {
      throw new HaftError("invalid_option", `the weight ${name} is ${weight}`, { hint: "Give a number from 0 up." });
    }
    weights[name as keyof Weights] = weight;
  }
  const sum = withoutNoise(Object.values(weights).reduce((total, weight) => total + weight));
  if (sum === 0) throw new HaftError("invalid_option", "every weight is 0", { hint: "Give at least one a value." });
  return mapValues(weights, (weight) => weight / sum) as Weights;
}

/** The weighted mean of parts that each run from 0 (worst) to 1. */
export function weightedScore(parts: Weights, weights: Weights): number {
  const names = Object.keys(weights) as (keyof Weights)[];
  return withoutNoise(names.reduce((sum, name) => sum + weights[name] * parts[name], 0));
}

export function gradeOf(score: number): Grade {
  return GRADES.find(([, from]) => score >= from)?.[0] ?? "F";
}

/** Drops the last digits of a sum of floats, so that a perfect score is 1 and a score on a threshold meets it. */
export function withoutNoise(value: number): number {
  return Number(value.toPrecision(14));
}
