export interface Spot {
  x: number;
  y: number;
}

export interface Label extends Spot {
  text: string;
}

interface Box extends Spot {
  width: number;
}

const CHARACTER_WIDTH = 6.7;
const HEIGHT = 14;
const GAP = 9;

/**
 * Moves each label beside its point, to the place that covers the fewest dots. Earlier labels choose first, and one
 * that would cover another or leave the area is dropped. A label's `x` is its left end and its `y` its middle.
 */
export function placeLabels(
  wanted: readonly Label[],
  dots: readonly Spot[],
  area: { left: number; right: number },
): Label[] {
  const placed: (Label & Box)[] = [];
  for (const { text, x, y } of wanted) {
    const width = text.length * CHARACTER_WIDTH;
    const [left, middle, right] = [x - width - GAP, x - width / 2, x + GAP];
    const places: Box[] = [
      { x: left + 4, y: y - 11 },
      { x: middle, y: y - HEIGHT },
      { x: right, y },
      { x: left, y },
      { x: right - 4, y: y - 11 },
      { x: right - 4, y: y + 11 },
      { x: middle, y: y + HEIGHT },
    ].map((spot) => ({ ...spot, width }));
    const isFree = (box: Box): boolean =>
      box.x >= area.left &&
      box.x + width <= area.right &&
      !placed.some((other) => overlap(box, other, HEIGHT)) &&
      !wanted.some((point) => covers(box, point));
    const dotsUnder = (box: Box): number => dots.filter((dot) => covers(box, dot)).length;
    const [best] = places.filter(isFree).sort((a, b) => dotsUnder(a) - dotsUnder(b));
    if (best) placed.push({ text, ...best });
  }
  return placed;
}

function overlap(a: Box, b: Box, within: number): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < within;
}

function covers(box: Box, { x, y }: Spot): boolean {
  return overlap(box, { x: x - 4, y, width: 8 }, 10);
}
