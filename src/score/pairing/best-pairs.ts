import { append, groupBy } from "../../base/index.js";
import { assign, UNPAIRED } from "./assignment.js";
import type { Item } from "./features.js";

export interface Pair {
  wanted: Item;
  made: Item;
}

/**
 * Pairs calls of the same tool one to one: as many pairs as there can be, then the most matching arguments,
 * then the fewest arguments to answer for, then the fewest failed calls.
 */
export function bestPairs(gold: readonly Item[], trace: readonly Item[]): Pair[] {
  const twins = pairTwins(gold, trace);
  const goldTaken = new Uint8Array(gold.length);
  const traceTaken = new Uint8Array(trace.length);
  twins.forEach(({ wanted, made }) => {
    goldTaken[wanted.index] = 1;
    traceTaken[made.index] = 1;
  });
  const traceLeft = byTool(trace.filter(({ index }) => !traceTaken[index]));
  const goldLeft = byTool(gold.filter(({ index }) => !goldTaken[index]));
  return twins.concat([...goldLeft].flatMap(([tool, calls]) => pairTheRest(calls, traceLeft.get(tool) ?? [])));
}

function byTool(items: readonly Item[]): Map<string, Item[]> {
  return groupBy(items, ({ tool }) => tool);
}

/**
 * A call with exactly an expected call's features can be paired with it at once: in any other pairing, trading
 * partners to bring the two together loses nothing. This leaves little for the slower search.
 */
function pairTwins(gold: readonly Item[], trace: readonly Item[]): Pair[] {
  // A failed twin is left to the search, which may find a call of its tool that scores as well and succeeded.
  const succeeded = new Set<string>();
  trace.forEach(({ tool, failed }) => {
    if (!failed) succeeded.add(tool);
  });
  // The calls with one signature form a chain, earliest first.
  const first = new Int32Array(gold.length + trace.length).fill(UNPAIRED);
  const next = new Int32Array(trace.length);
  for (let index = trace.length - 1; index >= 0; index--) {
    const { tool, failed, signature } = trace[index] as Item;
    if (failed && succeeded.has(tool)) continue;
    next[index] = first[signature] as number;
    first[signature] = index;
  }
  const twins: Pair[] = [];
  gold.forEach((wanted) => {
    const index = first[wanted.signature] as number;
    if (index === UNPAIRED) return;
    first[wanted.signature] = next[index] as number;
    twins.push({ wanted, made: trace[index] as Item });
  });
  return twins;
}

function pairTheRest(gold: readonly Item[], trace: readonly Item[]): Pair[] {
  const checked = gold.filter((item) => item.checked);
  if (gold.length > trace.length && checked.length > 0) return search(gold, trace);
  // Every expected call gets a partner, and one that accepts any arguments can take whichever is left.
  const pairs = checked.length > 0 ? search(checked, trace) : [];
  const taken = new Set(pairs.map(({ made }) => made));
  const left = trace.filter((call) => !taken.has(call)).sort((a, b) => Number(a.failed) - Number(b.failed));
  const unchecked = gold.filter((item) => !item.checked).slice(0, left.length);
  return pairs.concat(unchecked.map((wanted, index) => ({ wanted, made: left[index] as Item })));
}

function search(gold: readonly Item[], trace: readonly Item[]): Pair[] {
  // Each aim outweighs the whole of the aims after it.
  const keyCost = trace.length + 1;
  const matchGain = keyCost * (trace.reduce((sum, { keyCount }) => sum + keyCount, 0) + 1);
  const goldIsRows = gold.length <= trace.length;
  const [rows, columns] = goldIsRows ? [gold, trace] : [trace, gold];

  const holders = new Map<number, number[]>();
  columns.forEach(({ features }, column) => {
    for (const id of features) append(holders, id, column);
  });
  const baseCost = (wanted: Item, made: Item): number =>
    (wanted.checked ? made.keyCount * keyCost : 0) + Number(made.failed);
  const baseCosts = new Map<string, Float64Array>();

  const columnOf = assign(rows.length, columns.length, (row, costs) => {
    const item = rows[row] as Item;
    const kind = goldIsRows ? `${item.checked}` : `${item.keyCount} ${item.failed}`;
    const base =
      baseCosts.get(kind) ??
      Float64Array.from(columns, (other) => (goldIsRows ? baseCost(item, other) : baseCost(other, item)));
    baseCosts.set(kind, base);
    costs.set(base);
    item.features.forEach((id) => {
      holders.get(id)?.forEach((column) => {
        costs[column] = (costs[column] as number) - matchGain;
      });
    });
  });
  return rows.map((item, row) => {
    const other = columns[columnOf[row] ?? UNPAIRED] as Item;
    return goldIsRows ? { wanted: item, made: other } : { wanted: other, made: item };
  });
}
