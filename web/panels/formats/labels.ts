export interface Spot {
  x: number;
  y: number;
}

export interface Label extends Spot {
  text: string;
  /** It is shown even if it has to cover something. */
  needed: boolean;
}

/** `x` is its left end, and `y` its middle. */
interface Box extends Spot {
  width: number;
}

const CHARACTER_WIDTH = 6.7;
const HEIGHT = 14;

/** Moves each label beside its point, to the place that covers the fewest obstacles. Earlier labels choose first. */
export function placeLabels(
  wanted: readonly Label[],
  obstacles: readonly Spot[],
  area: { left: number; right: number },
): Label[] {
  const placed: (Label & Box)[] = [];
  for (const label of wanted) {
    const isPossible = (box: Box): boolean =>
      box.x >= area.left && box.x + box.width <= area.right && !placed.some((other) => overlap(box, other, HEIGHT));
    // Beside another named point, it would seem to name that one.
    const faults = (box: Box): number =>
      obstacles.filter((spot) => isNear(box, spot, 8)).length +
      wanted.filter((other) => other !== label && isNear(box, other, 16)).length;
    const [best] = placesFor(label)
      .filter(isPossible)
      .sort((a, b) => faults(a) - faults(b));
    if (best && (label.needed || faults(best) === 0)) placed.push({ ...label, ...best });
  }
  return placed;
}

function placesFor({ text, x, y }: Label): Box[] {
  const width = text.length * CHARACTER_WIDTH;
  return [
    { x: x - width - 6, y: y - 11, width },
    { x: x - width / 2, y: y - HEIGHT, width },
    { x: x - width - 9, y, width },
    { x: x + 6, y: y - 11, width },
    { x: x + 9, y, width },
    { x: x - width / 2, y: y + 20, width },
  ];
}

function overlap(a: Box, b: Box, within: number): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < within;
}

function isNear(box: Box, { x, y }: Spot, within: number): boolean {
  return overlap(box, { x: x - 4, y, width: 8 }, within);
}
