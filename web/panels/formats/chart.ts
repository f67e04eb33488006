import { formatCount } from "../../../src/base/index.js";
import { type Child, fill, h, svg } from "../../ui/dom.js";
import { frontier, type Point } from "./frontier.js";
import { placeLabels, type Spot } from "./labels.js";

const MARGIN = { left: 44, right: 18, top: 22, bottom: 26 };
const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

export interface ChartData {
  points: readonly Point[];
  selected: string;
  /** The format that sizes are compared with. */
  baseline: string;
}

/** Accuracy against size, with a dot for each format. The list beside it holds the same figures, for the keyboard. */
export function formatChart(onSelect: (id: string) => void) {
  const element = h("div", { class: "chart" });
  let data: ChartData | undefined;
  const draw = (): void => {
    const { clientWidth: width, clientHeight: height } = element;
    if (data && width > 0) fill(element, data.points.length > 0 && plot(data, width, height, onSelect));
  };
  new ResizeObserver(draw).observe(element);
  return {
    element,
    show(next: ChartData): void {
      data = next;
      draw();
    },
  };
}

function plot(
  { points, selected, baseline }: ChartData,
  width: number,
  height: number,
  onSelect: (id: string) => void,
): SVGElement {
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const sizes = points.map(({ tokens }) => tokens);
  const [least, most] = [Math.min(...sizes) / 1.15, Math.max(...sizes) * 1.15];
  const ceiling = 10 * Math.ceil(Math.max(...points.map(({ accuracy }) => accuracy)) / 10);
  const x = (tokens: number): number =>
    MARGIN.left + ((right - MARGIN.left) * Math.log(tokens / least)) / Math.log(most / least);
  const y = (accuracy: number): number => bottom - ((bottom - MARGIN.top) * accuracy) / ceiling;
  const spotOf = (point: Point): Spot => ({ x: x(point.tokens), y: y(point.accuracy) });

  const best = frontier(points);
  const named = (id: string): Point[] => points.filter((point) => point.id === id);
  const notable = [...new Set([...named(selected), ...named(baseline), ...best.toReversed()])];
  const labels = placeLabels(
    notable.map((point) => ({ text: point.id, needed: [selected, baseline].includes(point.id), ...spotOf(point) })),
    [...points.map(spotOf), ...alongSteps(best.map(spotOf))],
    { left: MARGIN.left, right: width },
  );
  const steps = best.map(spotOf).map((spot, index) => (index === 0 ? `M${spot.x} ${spot.y}` : `H${spot.x}V${spot.y}`));
  const dot = (point: Point): Child => {
    const kind =
      point.id === selected ? "selected" : best.includes(point) ? "best" : point.id === baseline && "baseline";
    const { x: cx, y: cy } = spotOf(point);
    const title = `${point.id}: ${formatCount(point.tokens)} tokens, ${point.accuracy.toFixed(1)}%`;
    const attributes = { class: `dot ${kind || ""}`, cx, cy, r: kind ? 4.5 : 3.5, onclick: () => onSelect(point.id) };
    return svg("circle", attributes, svg("title", {}, title));
  };

  const summary = `Accuracy against tokens. The most accurate for their size are ${best.map(({ id }) => id).join(", ")}.`;
  return svg(
    "svg",
    { width, height, role: "img", "aria-label": summary },
    Array.from({ length: Math.floor(ceiling / 20) + 1 }, (_, index) => index * 20).map((tick) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { class: "tick", x: MARGIN.left - 8, y: y(tick), "text-anchor": "end" }, `${tick}%`),
    ]),
    logTicks(least, most, width < 600 ? [1] : [1, 2, 5]).map((tick) => [
      svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: bottom, y2: bottom + 4 }),
      svg("text", { class: "tick", x: x(tick), y: bottom + 14, "text-anchor": "middle" }, SHORT.format(tick)),
    ]),
    svg("path", { class: "frontier-area", d: `${steps.join("")}H${right}V${bottom}H${x(best[0]?.tokens ?? least)}Z` }),
    svg("path", { class: "frontier", d: `${steps.join("")}H${right}` }),
    [...points.filter((point) => !notable.includes(point)), ...notable.toReversed()].map(dot),
    labels.map(({ text, x, y }) => svg("text", { class: text === selected ? "label selected" : "label", x, y }, text)),
  );
}

function logTicks(least: number, most: number, digits: readonly number[]): number[] {
  const powers = Array.from({ length: Math.ceil(Math.log10(most)) + 1 }, (_, exponent) => 10 ** exponent);
  return powers
    .flatMap((power) => digits.map((digit) => digit * power))
    .filter((tick) => tick >= least && tick <= most);
}

/** Spots on the line that steps from each corner to the next, for labels to keep off. */
function alongSteps(corners: readonly Spot[]): Spot[] {
  const between = (from: number, to: number): number[] =>
    Array.from({ length: Math.ceil((to - from) / 8) }, (_, index) => from + 8 * index);
  return corners.flatMap((corner, index) => {
    const next = corners[index + 1] ?? corner;
    return [
      ...between(corner.x, next.x).map((x) => ({ x, y: corner.y })),
      ...between(next.y, corner.y).map((y) => ({ x: next.x, y })),
    ];
  });
}
