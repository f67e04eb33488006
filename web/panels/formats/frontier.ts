export interface Point {
  id: string;
  tokens: number;
  accuracy: number;
}

/** The points that no other matches or beats on both size and accuracy, smallest first. */
export function frontier(points: readonly Point[]): Point[] {
  const best: Point[] = [];
  for (const point of points.toSorted((a, b) => a.tokens - b.tokens || b.accuracy - a.accuracy)) {
    if (point.accuracy > (best.at(-1)?.accuracy ?? -1)) best.push(point);
  }
  return best;
}
