import { plural } from "../../src/base/index.js";
import type { ParseResult } from "../../src/protocols/index.js";
import { request } from "../api/client.js";
import { curlButton } from "../api/curl.js";
import type { Tools } from "../editor/tools-pane.js";
import { debounced, field, options, segments, VERBATIM } from "../ui/controls.js";
import { type Child, h } from "../ui/dom.js";
import { badge, placeholder } from "../ui/notices.js";
import { Outlet } from "../ui/outlet.js";
import { suggestions } from "../ui/suggestions.js";
import type { Panel, ServerFacts } from "./panel.js";
import { callCards, prose } from "./reply.js";

export function parsePanel({ protocols }: ServerFacts): Panel {
  let tools: Tools | undefined;
  const reply = h("textarea", {
    class: "mono",
    rows: 7,
    placeholder: "Paste what a model wrote",
    oninput: debounced(parse),
    ...VERBATIM,
  });
  const protocol = h("select", { onchange: parse }, options(protocols));
  protocol.value = "tool_call_tags";
  const mode = segments("Reading", { lenient: "Lenient", strict: "Strict" }, "lenient", parse);
  const suggested = suggestions(reply, parse);
  const outlet = new Outlet();

  function parse(): void {
    if (reply.value.trim() === "") {
      outlet.show(placeholder("Paste a reply", "Its calls, and every repair that they need, appear here."));
      return;
    }
    const body = {
      tools: tools?.input,
      text: reply.value,
      protocol: protocol.value,
      lenient: mode.value === "lenient",
    };
    outlet.load(async (signal) => {
      const call = { path: "parse", body, signal };
      const result = await request<ParseResult>(call);
      return [
        h("div", { class: "row" }, verdict(result), h("span", { class: "spacer" }), curlButton(call)),
        result.calls.length + result.rejected.length === 0 && result.note && h("p", { class: "muted" }, result.note),
        callCards(result),
        prose("Reasoning", result.reasoning),
        prose("Text", result.text),
      ];
    });
  }

  return {
    id: "parse",
    label: "Parse",
    content: [
      h(
        "p",
        { class: "intro" },
        "Strict reads only the protocol that was asked for. Lenient reads any model's syntax, and lists each repair.",
      ),
      h("div", { class: "row fields" }, field("Protocol asked for", protocol), mode.element),
      field("Reply", reply),
      suggested.element,
      outlet.element,
    ],
    update(next) {
      tools = next;
      suggested.offer(next.sample?.replies);
      parse();
    },
  };
}

function verdict({ ok, calls, rejected, cut_off, matched_syntax, no_call_declared }: ParseResult): Child {
  const valid = calls.filter((call) => call.valid).length;
  const counts = [
    calls.length + rejected.length === 0 ? "No call" : plural(valid, "valid call"),
    calls.length > valid && `${calls.length - valid} invalid`,
    rejected.length > 0 && `${rejected.length} rejected`,
  ];
  return [
    h("h2", {}, counts.filter(Boolean).join(", ")),
    badge(ok ? "good" : "bad", ok ? "ok" : "not ok"),
    cut_off && badge("warn", "cut off"),
    matched_syntax && badge("plain", no_call_declared ? "says that no tool fits" : `written as ${matched_syntax}`),
  ];
}
