import { plural } from "../../../src/base/index.js";
import type { FormatComparisonRow, RenderResult } from "../../../src/formats/index.js";
import { request } from "../../api/client.js";
import { curlButton } from "../../api/curl.js";
import { copyButton, segments } from "../../ui/controls.js";
import { type Child, fill, h } from "../../ui/dom.js";
import { badge, warnings } from "../../ui/notices.js";
import { Outlet } from "../../ui/outlet.js";
import { codeBlock } from "../../ui/tint.js";

/** What most programs send. */
export const BASELINE = "json_schema_openai";

/** The tools as a model would see them in one format. */
export function renderingView() {
  let redraw = (): void => {};
  const title = h("h2");
  const part = segments("Part to show", { tool_block: "Tools", system_prompt: "Whole prompt" }, "tool_block", () =>
    redraw(),
  );
  const outlet = new Outlet("rendering-body");

  function show(body: { format: string }, rows: readonly FormatComparisonRow[]): void {
    title.textContent = body.format;
    redraw = () => {};
    outlet.load(async (signal) => {
      const call = { path: "render", body, signal };
      const result = await request<RenderResult>(call);
      const text = h("div", { class: "rendering-text" });
      redraw = () => fill(text, codeBlock(`The tools as ${body.format}`, result[part.value]));
      redraw();
      return [
        h("div", { class: "rendering-facts" }, h("p", {}, result.format.description), folded(result.warnings)),
        text,
        h(
          "footer",
          {},
          h("span", {}, plural(result.tokens, "token")),
          againstBaseline(result, rows),
          h("span", { class: "spacer" }),
          h(
            "span",
            {},
            copyButton("Copy", () => result[part.value]),
            curlButton(call),
          ),
        ),
      ];
    });
  }

  return {
    element: h("section", { class: "card rendering" }, h("header", {}, title, part.element), outlet.element),
    show,
  };
}

function againstBaseline({ format_id, tokens }: RenderResult, rows: readonly FormatComparisonRow[]): Child {
  const baseline = rows.find((row) => row.format_id === BASELINE)?.tokens;
  if (!baseline || format_id === BASELINE) return null;
  const change = Math.round(100 * (tokens / baseline - 1));
  if (change === 0) return badge("plain", "as many as JSON Schema");
  return badge(change < 0 ? "good" : "warn", `${Math.abs(change)}% ${change < 0 ? "fewer" : "more"} than JSON Schema`);
}

/** Real tools often draw long warnings, which would leave no room for the text. */
function folded(messages: readonly string[]): Child {
  return (
    messages.length > 0 && h("details", {}, h("summary", {}, plural(messages.length, "warning")), warnings(messages))
  );
}
