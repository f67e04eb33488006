import { formatCount } from "../../../src/base/index.js";
import type { FormatComparisonRow as Row } from "../../../src/formats/index.js";
import { button, debounced, VERBATIM } from "../../ui/controls.js";
import { fill, h, withPercents } from "../../ui/dom.js";

const COLUMNS = {
  Format: { direction: "ascending", compare: (a, b) => a.format_id.localeCompare(b.format_id) },
  Tokens: {
    direction: "ascending",
    compare: (a, b) => (a.tokens ?? Number.MAX_VALUE) - (b.tokens ?? Number.MAX_VALUE),
  },
  Accuracy: { direction: "descending", compare: (a, b) => (b.study_accuracy ?? -1) - (a.study_accuracy ?? -1) },
} satisfies Record<string, { direction: string; compare: (a: Row, b: Row) => number }>;

type Column = keyof typeof COLUMNS;

/** Every format with its figures. The rows are one group of radio buttons, so the arrow keys step through them. */
export function formatList(onSelect: (id: string) => void) {
  let rows: readonly Row[] = [];
  let selected = "";
  let order: Column = "Accuracy";

  const filter = h("input", {
    type: "search",
    "aria-label": "Filter the formats",
    oninput: debounced(draw, 80),
    ...VERBATIM,
  });
  const body = h("tbody");
  const headings = (Object.keys(COLUMNS) as Column[]).map((column) => {
    const sort = (): void => {
      order = column;
      draw();
    };
    return h("th", { scope: "col" }, button(column, sort));
  });

  function draw(): void {
    for (const heading of headings) heading.ariaSort = heading.textContent === order ? COLUMNS[order].direction : null;
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = (row: Row): boolean =>
      words.every((word) => `${row.format_id} ${row.name} ${row.family}`.toLowerCase().includes(word));
    const shown = rows.filter(matches).sort(COLUMNS[order].compare);
    const most = Math.max(...rows.map(({ tokens }) => tokens ?? 0));
    fill(
      body,
      shown.map((row) => drawRow(row, most)),
    );
    if (shown.length === 0) fill(body, h("tr", {}, h("td", { colspan: 3, class: "muted" }, "No format matches.")));
  }

  function drawRow({ format_id: id, tokens, study_accuracy: accuracy }: Row, most: number): HTMLElement {
    const radio = h("input", {
      type: "radio",
      name: "format",
      value: id,
      checked: id === selected,
      onchange: () => onSelect(id),
    });
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, h("label", { title: id }, radio, id)),
      h("td", {}, tokens === null ? "failed" : figure(formatCount(tokens), (100 * tokens) / most)),
      h("td", { class: "accuracy" }, accuracy === null ? "–" : figure(`${accuracy.toFixed(1)}%`, accuracy)),
    );
  }

  const scroller = h(
    "div",
    { class: "scroller" },
    h("table", { "aria-label": "Formats" }, h("thead", {}, h("tr", {}, headings)), body),
  );
  return {
    element: h("section", { class: "card format-list" }, h("header", {}, filter), scroller),
    show(next: readonly Row[]): void {
      rows = next;
      filter.placeholder = `Filter ${rows.length} formats by name or family`;
      draw();
    },
    select(id: string): void {
      selected = id;
      for (const radio of body.querySelectorAll("input")) radio.checked = radio.value === id;
    },
    revealSelected(): void {
      const row = body.querySelector<HTMLElement>("tr:has(:checked)");
      if (row) scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
    },
  };
}

function figure(text: string, share: number): HTMLElement {
  return h("span", { class: "figure" }, text, withPercents(h("span", { class: "meter" }), { share }));
}
