import { formatCount } from "../../../src/base/index.js";
import type { Score } from "../../../src/measure/index.js";
import { fill, h, withPercents } from "../../ui/dom.js";

const HEADINGS = ["Strict", "Lenient", "Tasks", "Prompt tokens"];

/** A row for each arm, with its accuracies and their 95% intervals. A row is kept between updates, so its marks glide. */
export function intervalPlot() {
  const rows = new Map<string, ReturnType<typeof armRow>>();
  const body = h("tbody");
  const ticks = [0, 25, 50, 75, 100].map((tick) => h("span", {}, `${tick}%`));
  const head = h(
    "tr",
    {},
    h("th", { scope: "col" }, "Format"),
    h("td", { class: "track" }, h("div", { class: "axis", "aria-hidden": "true" }, ticks)),
    HEADINGS.map((title) => h("th", { scope: "col" }, title)),
  );
  return {
    element: h("table", { class: "intervals", "aria-label": "Accuracy of each format" }, h("thead", {}, head), body),
    /** Rows are put in the order of `scores` only when `ranked`, as they would jump about during a run. */
    show(scores: readonly Score[], ranked: boolean): void {
      for (const score of ranked ? scores : scores.toSorted((a, b) => a.arm.localeCompare(b.arm))) {
        const row = rows.get(score.arm) ?? armRow(score.arm);
        if (ranked || !rows.has(score.arm)) body.append(row.element);
        rows.set(score.arm, row);
        row.show(score);
      }
    },
  };
}

function armRow(arm: string) {
  const [strict, lenient] = [h("span", { class: "interval strict" }), h("span", { class: "interval lenient" })];
  const track = h("div", { role: "img" }, strict, lenient);
  const cells = HEADINGS.map(() => h("td"));
  return {
    element: h("tr", {}, h("th", { scope: "row" }, arm), h("td", { class: "track" }, track), cells),
    show({ n, accuracy, interval, accuracy_lenient, interval_lenient, prompt_tokens_mean: tokens }: Score): void {
      withPercents(strict, { at: accuracy, low: interval[0], high: interval[1] }).hidden = n === 0;
      withPercents(lenient, { at: accuracy_lenient, low: interval_lenient[0], high: interval_lenient[1] }).hidden =
        n === 0;
      track.ariaLabel = n === 0 ? "Not asked yet" : `Strictly, from ${interval.map(Math.round).join("% to ")}%`;
      const figures = [
        n > 0 && `${accuracy.toFixed(0)}%`,
        n > 0 && `${accuracy_lenient.toFixed(0)}%`,
        String(n),
        tokens > 0 && formatCount(Math.round(tokens)),
      ];
      for (const [index, cell] of cells.entries()) fill(cell, figures[index] || "–");
    },
  };
}
