import { isObject, type Json } from "../base/index.js";

export const FIT_SIGNALS = ["stated", "named", "described", "likely", "fits"] as const;

/** How far to trust one model's calls. A step that did not help that model is null or false. */
export interface JudgementSettings {
  /** A call is wanted with the log-odds `bias` plus each signal times its weight. */
  fit: {
    bias: number;
    weights: Record<(typeof FIT_SIGNALS)[number], number>;
    /** A firm no, as this model gives it. The model is not asked if the call would pass even with that. */
    least_fits: number;
    /** A call with a lower probability of being wanted is withheld. */
    withhold_below: number;
  } | null;
  /** An optional argument that nothing asks for is dropped, unless the model gave it at least this probability. */
  optional: { keep_from: number } | null;
  /** Whether to withhold a further call that takes nothing new from the request. */
  further: boolean;
}

export function isJudgementSettings(value: Json | undefined): boolean {
  if (!isObject(value)) return false;
  const { fit, optional, further } = value;
  const weights = isObject(fit) && isObject(fit.weights) ? fit.weights : {};
  const numbers = isObject(fit) ? [fit.bias, fit.least_fits, fit.withhold_below] : [];
  return (
    (fit === null ||
      (isObject(fit) && [...numbers, ...FIT_SIGNALS.map((name) => weights[name])].every(Number.isFinite))) &&
    (optional === null || (isObject(optional) && Number.isFinite(optional.keep_from))) &&
    typeof further === "boolean"
  );
}
