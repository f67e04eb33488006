import type { Health } from "../../src/server/routes/about.js";
import { field, VERBATIM } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** An endpoint may have many models. The embedded one cannot be changed by a request. */
export function modelField({ model, endpoint_configured }: Health) {
  const input = h("input", { value: model, title: model, required: true, readonly: !endpoint_configured, ...VERBATIM });
  return { input, element: h("div", { class: "model" }, field("Model", input)) };
}
