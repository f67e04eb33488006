/** Code points, as ranges that are in order and do not touch. */
export type CharSet = readonly (readonly [first: number, last: number])[];

export const LAST_CHAR = 0x10ffff;

/** Without NUL, which ends a text for llama.cpp. */
export const ALL_CHARS: CharSet = [[1, LAST_CHAR]];

export function codeOf(char: string): number {
  return char.codePointAt(0) ?? 0;
}

export function charsIn(text: string): CharSet {
  return unite(...Array.from(text, (char) => charRange(char, char)));
}

export function charRange(first: string, last: string): CharSet {
  return first <= last ? [[codeOf(first), codeOf(last)]] : [];
}

export function unite(...sets: CharSet[]): CharSet {
  const merged: [number, number][] = [];
  for (const [first, last] of ([] as CharSet).concat(...sets).sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function invert(set: CharSet): CharSet {
  const gaps: [number, number][] = [];
  let next = 1;
  for (const [first, last] of set) {
    if (first > next) gaps.push([next, first - 1]);
    next = last + 1;
  }
  return next <= LAST_CHAR ? [...gaps, [next, LAST_CHAR]] : gaps;
}

export function without(set: CharSet, removed: CharSet): CharSet {
  return invert(unite(invert(set), removed));
}

export function hasChar(set: CharSet, code: number): boolean {
  return set.some(([first, last]) => first <= code && code <= last);
}
