import { groupBy } from "../../base/index.js";
import type { Pair } from "./best-pairs.js";
import type { Item } from "./features.js";
import { numbering } from "./numbering.js";

/** Past this many cells, looking for the longest common run costs more than a tidier diff is worth. */
const MOST_CELLS = 250_000;

/**
 * Among pairings that score the same, one that keeps calls in order. Calls of one kind can stand in for each other,
 * so a repeated call is paired with its neighbour and not with its first occurrence.
 */
export function keepOrder(pairs: Pair[], gold: readonly Item[], trace: readonly Item[], align: boolean): Pair[] {
  if (areAllDistinct(gold) && areAllDistinct(trace)) return pairs;
  // A call of the trace whose arguments are not scored can stand in for any other of its tool.
  const scored = new Set(pairs.filter(({ wanted }) => wanted.checked).map(({ made }) => made.signature));
  const numberOf = numbering<number | string>();
  const traceKinds = new Int32Array(trace.length);
  for (const { index, signature, tool, failed } of trace) {
    traceKinds[index] = 2 * numberOf(scored.has(signature) ? signature : tool) + Number(failed);
  }
  const goldKind = ({ signature }: Item): number => signature;
  const traceKind = ({ index }: Item): number => traceKinds[index] as number;
  const linkOf = ({ wanted, made }: Pair): number => goldKind(wanted) * 2 * trace.length + traceKind(made);
  const owed = groupBy(pairs, linkOf);

  const run = align ? commonRun(gold, trace, (pair) => owed.has(linkOf(pair))) : [];
  const inOrder = run.filter((pair) => owed.get(linkOf(pair))?.pop());
  const taken = new Set(inOrder.flatMap(({ wanted, made }) => [wanted, made]));
  const nextGold = dispenser(
    gold.filter((item) => !taken.has(item)),
    goldKind,
  );
  const nextTrace = dispenser(
    trace.filter((item) => !taken.has(item)),
    traceKind,
  );
  const rest = [...owed.values()].flat().sort((a, b) => a.wanted.index - b.wanted.index);
  return inOrder.concat(rest.map(({ wanted, made }) => ({ wanted: nextGold(wanted), made: nextTrace(made) })));
}

function areAllDistinct(items: readonly Item[]): boolean {
  return (
    items.every(({ checked }) => checked) && new Set(items.map(({ signature }) => signature)).size === items.length
  );
}

/** A function that hands out, in order, the items of the same kind as the one that it is given. */
function dispenser(items: readonly Item[], kindOf: (item: Item) => number): (like: Item) => Item {
  const stacks = groupBy(items.toReversed(), kindOf);
  return (like) => stacks.get(kindOf(like))?.pop() as Item;
}

/** The longest list of pairs that keeps the order of both sides. */
function commonRun(gold: readonly Item[], trace: readonly Item[], fits: (pair: Pair) => boolean): Pair[] {
  const shorter = Math.min(gold.length, trace.length);
  const pairAt = (row: number, column = row): Pair => ({
    wanted: gold.at(row) as Item,
    made: trace.at(column) as Item,
  });
  const run: Pair[] = [];
  let head = 0;
  let tail = 0;
  while (head < shorter && fits(pairAt(head))) run.push(pairAt(head++));
  while (head + tail < shorter && fits(pairAt(-1 - tail))) run.push(pairAt(-1 - tail++));

  const height = gold.length - head - tail;
  const width = trace.length - head - tail;
  if (height * width > MOST_CELLS) return run;
  const lengths = new Uint16Array((height + 1) * (width + 1));
  const from = (row: number, column: number): number => lengths[row * (width + 1) + column] as number;
  const fitsAt = (row: number, column: number): boolean => fits(pairAt(head + row, head + column));
  for (let row = height - 1; row >= 0; row--) {
    for (let column = width - 1; column >= 0; column--) {
      lengths[row * (width + 1) + column] = fitsAt(row, column)
        ? from(row + 1, column + 1) + 1
        : Math.max(from(row + 1, column), from(row, column + 1));
    }
  }
  for (let row = 0, column = 0; row < height && column < width; ) {
    if (fitsAt(row, column)) run.push(pairAt(head + row++, head + column++));
    else if (from(row + 1, column) >= from(row, column + 1)) row++;
    else column++;
  }
  return run;
}
