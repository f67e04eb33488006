import { stringifyJson } from "../../src/base/index.js";
import type { ParsedCall, ParseResult } from "../../src/protocols/index.js";
import { describeProblems } from "../../src/tools/index.js";
import { type Child, h } from "../ui/dom.js";
import { badge } from "../ui/notices.js";
import { tint } from "../ui/tint.js";

/** The calls of a reply, accepted or not, in the order written. */
export function callCards({ calls, rejected }: ParseResult): Child {
  return h(
    "div",
    { class: "call-cards" },
    [...calls, ...rejected]
      .sort((a, b) => a.position - b.position)
      .map((call) => callCard(call, rejected.includes(call))),
  );
}

function callCard(call: ParsedCall, isRejected: boolean): HTMLElement {
  const status = isRejected ? "rejected" : call.valid ? "valid" : "invalid";
  const problems = isRejected ? [call.reason] : describeProblems(call.validation);
  const repairs = call.repairs.map((repair) => h("code", { class: "chip" }, repair));
  return h(
    "article",
    { class: "card call-card" },
    h("header", {}, h("h3", {}, call.name || "(no name)"), badge(status === "valid" ? "good" : "bad", status)),
    argumentList(call),
    problems.length > 0 &&
      h(
        "ul",
        { class: "problems" },
        problems.map((problem) => h("li", {}, problem)),
      ),
    repairs.length > 0 && h("footer", {}, h("span", { class: "muted" }, "Repairs"), repairs),
  );
}

function argumentList(call: ParsedCall): Child {
  const rows = Object.entries(call.arguments).map(([name, value]) => [
    h("dt", {}, name),
    h("dd", {}, tint(stringifyJson(value))),
  ]);
  return rows.length > 0 && h("dl", {}, rows);
}

/** A part of the reply that is not a call, if there is any. */
export function prose(title: string, text: string): Child {
  return text.trim() !== "" && h("section", { class: "prose" }, h("h3", {}, title), h("p", {}, text.trim()));
}
