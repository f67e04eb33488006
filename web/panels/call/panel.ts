import type { Tools } from "../../editor/tools-pane.js";
import { button, field, form, options } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { notice, placeholder } from "../../ui/notices.js";
import { Outlet } from "../../ui/outlet.js";
import { suggestions } from "../../ui/suggestions.js";
import { modelField } from "../model-field.js";
import type { Panel, ServerFacts } from "../panel.js";
import { runCall } from "./run.js";

export function callPanel({ health, formats, protocols }: ServerFacts): Panel {
  let tools: Tools | undefined;
  const request = h("textarea", { rows: 2, required: true, placeholder: "What the user asks" });
  const choice = (ids: readonly string[]): HTMLSelectElement =>
    h("select", {}, h("option", { value: "" }, "Let Haft choose"), options(ids));
  const format = choice(formats.map(({ id }) => id).sort());
  const protocol = choice(protocols);
  const model = modelField(health);
  const suggested = suggestions(request, () => request.focus());
  const outlet = new Outlet();
  const send = h("button", { class: "primary", title: "Ctrl-Enter or Cmd-Enter" }, "Send");

  function ask(): void {
    const body = {
      tools: tools?.input,
      request: request.value,
      model: model.input.value,
      format: format.value || undefined,
      protocol: protocol.value || undefined,
    };
    outlet.load((signal) => {
      const stop = button("Stop", () => {
        outlet.show(notice("plain", "Stopped."));
        send.focus();
      });
      return runCall({ path: "call", body, signal }, outlet.element, stop);
    });
  }

  outlet.show(placeholder("Send a request", "The model's call is repaired, checked and shown."));
  return {
    id: "call",
    label: "Call",
    content: [
      h(
        "p",
        { class: "intro" },
        "Ask a model with your tools. It is a dry run: no tool is run.",
        !health.endpoint_configured && " The embedded model is downloaded on its first use.",
      ),
      form(
        ask,
        field("Request", request),
        suggested.element,
        h(
          "div",
          { class: "row fields" },
          model.element,
          field("Format", format),
          field("Protocol", protocol),

          send,
        ),
      ),
      outlet.element,
    ],
    update(next) {
      tools = next;
      suggested.offer(next.sample?.requests);
    },
  };
}
