import type { FormatComparisonRow as Row, StyleOptions } from "../../../src/formats/index.js";
import { request } from "../../api/client.js";
import type { Tools } from "../../editor/tools-pane.js";
import { checkbox } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { Outlet } from "../../ui/outlet.js";
import type { Panel } from "../panel.js";
import { formatChart } from "./chart.js";
import { frontier, type Point } from "./frontier.js";
import { formatList } from "./list.js";
import { BASELINE, renderingView } from "./rendering.js";

export function formatsPanel(): Panel {
  let tools: Tools | undefined;
  let compared: { rows: Row[]; body: { tools: Tools["input"]; options: StyleOptions } } | undefined;
  let selected: string | undefined;

  const failure = new Outlet();
  const descriptions = checkbox("Descriptions", true, compare);
  const minify = checkbox("Minify JSON", false, compare);
  const list = formatList(select);
  const rendering = renderingView();
  const chart = formatChart((id) => {
    select(id);
    list.revealSelected();
  });

  function compare(): void {
    if (!tools) return;
    const body = {
      tools: tools.input,
      options: { descriptions: descriptions.input.checked, minify: minify.input.checked },
    };
    failure.load(async (signal) => {
      const { rows } = await request<{ rows: Row[] }>({ path: "render/compare", body, signal });
      compared = { rows, body };
      list.show(rows);
      select(selected ?? frontier(rows.flatMap(toPoint)).at(-1)?.id ?? BASELINE);
      return null;
    });
  }

  function select(id: string): void {
    if (!compared) return;
    selected = id;
    list.select(id);
    chart.show({ points: compared.rows.flatMap(toPoint), selected: id, baseline: BASELINE });
    rendering.show({ ...compared.body, format: id }, compared.rows);
  }

  const overview = h(
    "figure",
    { class: "card overview" },
    h(
      "header",
      {},
      h("h2", {}, "Accuracy against tokens"),
      h("span", { class: "key best" }, "Best for its size"),
      descriptions.element,
      minify.element,
    ),
    chart.element,
    h(
      "figcaption",
      {},
      "Tokens are estimated for your tools, on a log scale. Accuracy is the ToolForm study's, on its own tools and prompts: ",
      h("a", { href: "#ab-test" }, "measure your model"),
      ".",
    ),
  );
  return {
    id: "formats",
    label: "Formats",
    content: [failure.element, overview, h("div", { class: "split" }, list.element, rendering.element)],
    update(next) {
      tools = next;
      compare();
    },
  };
}

function toPoint({ format_id: id, tokens, study_accuracy: accuracy }: Row): Point[] {
  return tokens && accuracy !== null ? [{ id, tokens, accuracy }] : [];
}
