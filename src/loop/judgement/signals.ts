import { canonicalJson, getKey, mean } from "../../base/index.js";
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

/** Whether a call takes nothing from the conversation that an earlier call to the same tool has not. */
export function addsNothing(call: ToolCall, earlier: readonly ToolCall[], said: Said): boolean {
  const telling = ({ arguments: args }: ToolCall): string[] =>
    Object.entries(args).flatMap(([key, value]) => {
      const scalars = scalarsIn(value);
      return scalars.length === 0 || scalars.some((each) => said.share(each) > 0) ? canonicalJson([key, value]) : [];
    });
  const own = telling(call);
  return earlier.some((other) => other.name === call.name && own.every((each) => telling(other).includes(each)));
}
