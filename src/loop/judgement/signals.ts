import { getKey, type Json, jsonEqual, mean } from "../../base/index.js";
import { argumentsView, type Tool, type ToolCall } from "../../tools/index.js";
import type { Likelihood } from "./likelihood.js";
import { type Said, scalarsIn, termsIn } from "./said.js";

/** What can be told about a call without asking the model again. Each runs from 0 to 1. */
export interface Signals {
  /** How much of the required values the conversation states. */
  stated: number;
  /** How many words of the tool's name it uses. */
  named: number;
  /** How many words of the tool's description it uses. */
  described: number;
  /** The probability that the model gave the call. */
  likely: number;
}

export function signalsOf(call: ToolCall, tool: Tool, said: Said, likelihood: Likelihood | undefined): Signals {
  const required = argumentsView(tool).fields.filter((field) => field.required);
  const shares = required
    .map(({ name }) => scalarsIn(getKey(call.arguments, name) ?? null).map((scalar) => said.share(scalar)))
    .filter((each) => each.length > 0)
    .map(mean);
  const used = (text: string): number => {
    const terms = [...new Set(termsIn(text))];
    return terms.length === 0 ? 0 : mean(terms.map((term) => Number(said.hasTerm(term))));
  };
  return {
    stated: shares.length === 0 ? 1 : mean(shares),
    named: used(tool.name.replace(/[_.-]/g, " ").replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")),
    described: used(/^.*?(?:[.!?]\s|$)/s.exec(tool.description)?.[0] ?? ""),
    likely: Math.exp(likelihood?.call ?? 0),
  };
}

/**
 * Whether a call only repeats an earlier one, but for values that were made up. An unstated value is not suspect where
 * the earlier call has one too: both may be translated, as "Apple and Microsoft" into tickers.
 */
export function addsNothing(call: ToolCall, earlier: readonly ToolCall[], said: Said): boolean {
  const isTold = (value: Json): boolean => {
    const scalars = scalarsIn(value);
    return scalars.length === 0 || scalars.some((each) => said.share(each) > 0);
  };
  const repeats = (other: ToolCall): boolean =>
    Object.entries(call.arguments).every(([key, value]) => {
      const before = getKey(other.arguments, key);
      if (before !== undefined && jsonEqual(before, value)) return true;
      return !isTold(value) && (before === undefined || isTold(before));
    });
  return earlier.some((other) => other.name === call.name && repeats(other));
}
