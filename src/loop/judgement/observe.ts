import { type Message, textOf } from "../../models/index.js";
import type { ParsedCall } from "../../protocols/index.js";
import type { Tool } from "../../tools/index.js";
import type { Likelihood } from "./likelihood.js";
import { Said } from "./said.js";
import { addsNothing, type Signals, signalsOf } from "./signals.js";
import { unrequestedArguments } from "./unrequested.js";

/** Values are looked up in this much of the conversation's end. */
const MOST_CHARACTERS = 100_000;

/** All that is known of a call before the model is asked about it. */
export interface Observation {
  call: ParsedCall;
  tool: Tool;
  signals: Signals;
  /** Optional arguments that nothing asks for, with the probability that the model gave each, or 1 if unknown. */
  unrequested: { name: string; probability: number }[];
  addsNothing: boolean;
}

export function observeCalls(
  calls: readonly ParsedCall[],
  tools: readonly Tool[],
  conversation: readonly Message[],
  likelihoods: ReadonlyMap<number, Likelihood>,
): Observation[] {
  const said = new Said(conversation.map(wordsIn).join("\n").slice(-MOST_CHARACTERS));
  return calls.flatMap((call, at) => {
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool) return [];
    const likelihood = likelihoods.get(call.position);
    const unrequested = unrequestedArguments(call, tool, said).map((name) => ({
      name,
      probability: Math.exp(likelihood?.arguments.get(name) ?? 0),
    }));
    const earlier = calls.slice(0, at).filter((other) => other.valid || !call.valid);
    const signals = signalsOf(call, tool, said, likelihood);
    return { call, tool, signals, unrequested, addsNothing: addsNothing(call, earlier, said) };
  });
}

function wordsIn({ content }: Message): string {
  return content
    .map((part) => {
      if (part.type === "tool_result") return textOf(part.content);
      return part.type === "tool_call" ? part.arguments_json : part.type === "text" ? part.text : "";
    })
    .join("\n");
}
