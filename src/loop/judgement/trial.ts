import { toMessage } from "../../models/index.js";
import { planTurn, type TurnOptions } from "../plan.js";
import { likelihoodsOf, takeTurn } from "../turn.js";
import { askWhetherItFits } from "./fit-question.js";
import { type Observation, observeCalls } from "./observe.js";

export interface TriedCall extends Observation {
  /** The model's own log-odds that the tool fits. Undefined if the endpoint gave no probabilities. */
  fits: number | undefined;
}

/** Asks once, and gathers all that judgement could go by, to calibrate it on. */
export async function tryRequest(options: TurnOptions, request: string): Promise<TriedCall[]> {
  const { model, tools, signal } = options;
  const plan = await planTurn(options);
  const conversation = [toMessage({ role: "user", content: request })];
  const turn = await takeTurn(plan, conversation);
  const tried: TriedCall[] = [];
  for (const observation of observeCalls(turn.parsed.calls, tools, conversation, likelihoodsOf(turn, plan))) {
    const earlier = tried.find(({ tool }) => tool === observation.tool);
    const { fits } = earlier ?? (await askWhetherItFits(model, observation.tool, request, signal));
    tried.push({ ...observation, fits });
  }
  return tried;
}
