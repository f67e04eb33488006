import { plural } from "../../src/base/index.js";
import type { SearchResult } from "../../src/search/index.js";
import { request } from "../api/client.js";
import { curlButton } from "../api/curl.js";
import type { Tools } from "../editor/tools-pane.js";
import { debounced, field } from "../ui/controls.js";
import { h, withPercents } from "../ui/dom.js";
import { placeholder } from "../ui/notices.js";
import { Outlet } from "../ui/outlet.js";
import { suggestions } from "../ui/suggestions.js";
import type { Panel } from "./panel.js";

export function searchPanel(): Panel {
  let tools: Tools | undefined;
  const query = h("input", {
    type: "search",
    placeholder: "What the user wants to do",
    oninput: debounced(search, 120),
  });
  const suggested = suggestions(query, search);
  const outlet = new Outlet();

  function search(): void {
    if (!tools || query.value.trim() === "") {
      outlet.show(placeholder("Type a request", "The tools that match it are ranked as you type."));
      return;
    }
    const { input, count } = tools;
    outlet.load(async (signal) => {
      const call = { path: "search", body: { tools: input, query: query.value }, signal };
      const { matches } = await request<SearchResult>(call);
      const [best] = matches;
      if (!best)
        return placeholder(
          "No tool matches",
          "Keyword search needs a word that is in a tool's name, description or parameters.",
        );
      const headline = `The best ${matches.length} of ${plural(count, "tool")}`;
      return [
        h("div", { class: "row" }, h("h2", {}, headline), h("span", { class: "spacer" }), curlButton(call)),
        h(
          "ol",
          { class: "card matches" },
          matches.map((match) => matchRow(match, best.score)),
        ),
      ];
    });
  }

  return {
    id: "search",
    label: "Search",
    content: [
      h(
        "p",
        { class: "intro" },
        "With many tools, a model does better when shown only the few that fit. This ranks them by keyword.",
      ),
      field("Query", query),
      suggested.element,
      outlet.element,
    ],
    update(next) {
      tools = next;
      suggested.offer(next.sample?.requests);
      search();
    },
  };
}

function matchRow({ name, description, score }: SearchResult["matches"][number], best: number): HTMLElement {
  const meter = withPercents(h("span", { class: "meter" }), { share: (100 * score) / best });
  return h(
    "li",
    {},
    h("div", {}, h("h3", {}, name), h("p", { class: "muted" }, description)),
    h("span", { class: "figure" }, score.toFixed(2), meter),
  );
}
