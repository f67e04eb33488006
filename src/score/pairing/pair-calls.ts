import { groupBy } from "../../base/index.js";
import type { TraceCall } from "../../traces/index.js";
import type { GoldCall } from "../gold.js";
import { UNPAIRED } from "./assignment.js";
import { bestPairs, type Pair } from "./best-pairs.js";
import { type Item, toItems } from "./features.js";
import { keepOrder } from "./keep-order.js";

export interface Pairing {
  /** For each expected call, the index of its partner in the trace, or -1. */
  partners: Int32Array;
  /** Calls that match in every argument have the same signature. */
  goldSignatures: number[];
  traceSignatures: number[];
  /** The indexes of each list in the order that is scored, which differs from the written one only inside a turn. */
  goldOrder: number[];
  traceOrder: number[];
}

export function pairCalls(
  gold: readonly GoldCall[],
  trace: readonly TraceCall[],
  options: { strict: boolean; anyOrderInTurn: boolean },
): Pairing {
  let { goldItems, traceItems } = toItems(gold, trace, options.strict);
  const goldSignatures = goldItems.map(({ signature }) => signature);
  const traceSignatures = traceItems.map(({ signature }) => signature);
  let pairs = bestPairs(goldItems, traceItems);
  if (options.anyOrderInTurn) {
    pairs = keepOrder(pairs, goldItems, traceItems, false);
    traceItems = sortTurns(traceItems, trace, goldItems, pairs);
    goldItems = sortTurns(
      goldItems,
      gold,
      traceItems,
      pairs.map(({ wanted, made }) => ({ wanted: made, made: wanted })),
    );
  }
  const partners = new Int32Array(gold.length).fill(UNPAIRED);
  keepOrder(pairs, goldItems, traceItems, true).forEach(({ wanted, made }) => {
    partners[wanted.index] = made.index;
  });
  return {
    partners,
    goldSignatures,
    traceSignatures,
    goldOrder: goldItems.map(({ index }) => index),
    traceOrder: traceItems.map(({ index }) => index),
  };
}

/** Puts the paired calls of each turn in the order of their partners in `model`. Other calls stay where they are. */
function sortTurns(items: Item[], calls: readonly { turn?: number }[], model: Item[], pairs: Pair[]): Item[] {
  const positions = new Map(model.map((item, position) => [item, position]));
  const ranks = new Map(pairs.map(({ wanted, made }) => [made, positions.get(wanted) ?? 0]));
  let group = 0;
  const groups = calls.map(({ turn }, index) =>
    turn !== undefined && turn === calls[index - 1]?.turn ? group : ++group,
  );
  const paired = items.filter((item) => ranks.has(item));
  const lastFirst = paired.sort((a, b) => (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0));
  const turns = groupBy(lastFirst, ({ index }) => groups[index]);
  return items.map((item) => (ranks.has(item) ? (turns.get(groups[item.index])?.pop() ?? item) : item));
}
