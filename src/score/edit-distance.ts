import { numbering } from "./pairing/numbering.js";

const WORD = 32;

/** Levenshtein distance between two lists of names, by Myers' bit-vector method: 32 cells a step, in linear memory. */
export function editDistance(first: readonly string[], second: readonly string[]): number {
  const idOf = numbering<string>();
  const rows = new Int32Array(first.map(idOf));
  const columns = new Int32Array(second.map(idOf));
  const positions = new Int32Array(new Set(first.concat(second)).size);
  // How the distance changes from each column to the next, along the last row done: -1, 0 or 1.
  const steps = new Int8Array(columns.length).fill(1);

  for (let top = 0; top < rows.length; top += WORD) {
    const band = rows.subarray(top, top + WORD);
    band.forEach((id, bit) => {
      positions[id] = (positions[id] as number) | (1 << bit);
    });
    advanceBand(columns, positions, steps, band.length - 1);
    positions.fill(0);
  }
  return steps.reduce((distance, step) => distance + step, rows.length);
}

function advanceBand(columns: Int32Array, positions: Int32Array, steps: Int8Array, lastBit: number): void {
  let risesDown = -1;
  let fallsDown = 0;
  for (let column = 0; column < columns.length; column++) {
    const step = steps[column] as number;
    const fallsIn = step >>> 31;
    const risesIn = -step >>> 31;
    const equal = positions[columns[column] as number] as number;
    const freeDown = equal | fallsDown;
    const freeAcross = ((((equal | fallsIn) & risesDown) + risesDown) ^ risesDown) | equal | fallsIn;
    const risesAcross = fallsDown | ~(freeAcross | risesDown);
    const fallsAcross = risesDown & freeAcross;
    steps[column] = ((risesAcross >>> lastBit) & 1) - ((fallsAcross >>> lastBit) & 1);
    const risesAbove = (risesAcross << 1) | risesIn;
    risesDown = (fallsAcross << 1) | fallsIn | ~(freeDown | risesAbove);
    fallsDown = risesAbove & freeDown;
  }
}
