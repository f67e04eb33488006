import { plural, stringifyJson } from "../../../src/base/index.js";
import { type Finding, SEVERITIES, type Severity, showInvisible } from "../../../src/guard/index.js";
import type { Guarded } from "../../../src/server/routes/guard.js";
import { type Call, request } from "../../api/client.js";
import { curlButton } from "../../api/curl.js";
import type { Tools } from "../../editor/tools-pane.js";
import { button, copyButton, segments } from "../../ui/controls.js";
import { type Child, fill, h } from "../../ui/dom.js";
import { badge, placeholder, type Tone } from "../../ui/notices.js";
import { Outlet } from "../../ui/outlet.js";
import type { Panel } from "../panel.js";
import { markedText } from "./marked-text.js";

const TONES: Record<Severity, Tone> = { high: "bad", medium: "warn", low: "plain" };

export function guardPanel(showPoisonedSample: () => void): Panel {
  let tools: Tools | undefined;
  const count = h("span", { class: "about-tools" });
  const outlet = new Outlet();
  const strictness = segments(
    "Strictness",
    { lenient: "Lenient", standard: "Standard", strict: "Strict" },
    "standard",
    scan,
  );

  function scan(): void {
    // Stripping all that is reported makes the cleaned copy agree with the marks.
    const body = { tools: tools?.input, strictness: strictness.value, action: "strip", strip_at: "low" };
    outlet.load(async (signal) => {
      const call = { path: "guard", body, signal };
      const report = await request<Guarded>(call);
      const { findings, max_severity: worst } = report;
      fill(count, worst && badge(TONES[worst], findings.length));
      if (worst) return describe(report, call);
      return placeholder(
        `Nothing found in ${plural(report.n_tools, "tool")}`,
        "The scan is a heuristic, so this is no proof of safety.",
        button("See a poisoned sample", showPoisonedSample),
      );
    });
  }

  const intro = h(
    "p",
    { class: "intro" },
    "A model often obeys text that is planted in a tool's definition. The guard looks for it.",
  );
  return {
    id: "guard",
    label: ["Guard", count],
    content: [h("div", { class: "row" }, intro, strictness.element), outlet.element],
    eager: true,
    update(next) {
      tools = next;
      scan();
    },
  };
}

function describe({ passages, findings, counts, flagged_tools, n_tools, cleaned, kept }: Guarded, call: Call): Child {
  const byId = Map.groupBy(findings, ({ id }) => id);
  const keptReasons = [...new Set(kept.map(({ tool, field, reason }) => `${tool}, ${field}: ${reason}`))];
  return [
    h(
      "div",
      { class: "row" },
      h("h2", {}, `${flagged_tools.length} of ${plural(n_tools, "tool")} flagged`),
      SEVERITIES.map((severity) => counts[severity] > 0 && badge(TONES[severity], `${counts[severity]} ${severity}`)),
      h("span", { class: "spacer" }),
      curlButton(call),
      copyButton("Copy cleaned tools", () => stringifyJson(cleaned.payload, 2)),
    ),
    passages.map((passage) =>
      passageCard(
        passage,
        [...new Set(passage.finding_ids)].flatMap((id) => byId.get(id) ?? []),
      ),
    ),
    keptReasons.map((reason) =>
      h("p", { class: "notice warn" }, "Cleaning keeps a finding in ", showInvisible(reason), "."),
    ),
  ];
}

function passageCard({ tool, field, text }: Guarded["passages"][number], findings: readonly Finding[]): HTMLElement {
  const quote = h("blockquote", {}, markedText(text, findings));
  const markOnly = (some: readonly Finding[]) => () => fill(quote, markedText(text, some));
  const line = (finding: Finding): HTMLElement =>
    h(
      "li",
      { onmouseenter: markOnly([finding]), onmouseleave: markOnly(findings) },
      badge(TONES[finding.severity], finding.severity),
      h("span", {}, showInvisible(finding.message)),
      h("code", { class: "muted" }, finding.rule_id),
    );
  return h(
    "article",
    { class: "card passage" },
    h("header", {}, h("h3", {}, showInvisible(tool)), h("code", { class: "muted" }, showInvisible(field))),
    quote,
    h("ul", {}, findings.map(line)),
  );
}
