import { plural } from "../../../src/base/index.js";
import { button, checkbox, field, form, options } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { modelField } from "../model-field.js";
import type { ServerFacts } from "../panel.js";

export function settingsForm({ formats, health }: ServerFacts, onRun: (body: object) => void) {
  const boxes = new Map<string, HTMLInputElement>();
  const chosen = (): string[] => [...boxes].flatMap(([id, box]) => (box.checked ? [id] : []));
  const number = (value: number, max: number): HTMLInputElement =>
    h("input", { type: "number", min: 1, max, value, required: true, oninput: recount });
  const [requests, tools, tier, tokens] = [number(20, 1000), number(8, 256), number(3, 5), number(512, 32_768)];
  const model = modelField(health);
  const run = h("button", { class: "primary" });
  const others = formats.flatMap(({ id, core }) => (core ? [] : [id])).sort();
  const adder = h(
    "select",
    { "aria-label": "Another format" },
    h("option", { value: "" }, "Another format"),
    options(others),
  );
  // A closed list changes with each arrow key and letter, so choosing cannot be what adds.
  const more = h("span", { class: "more" }, adder, button("Add", addChosen));
  const arms = h("div", { class: "arms", role: "group", "aria-label": "Formats to measure" }, more);

  function add(id: string): void {
    const { input, element } = checkbox(id, true, recount);
    boxes.set(id, input);
    more.before(element);
  }

  function addChosen(): void {
    adder.focus();
    if (adder.value === "") return;
    add(adder.value);
    adder.selectedOptions[0]?.remove();
    adder.value = "";
    recount();
  }

  function recount(): void {
    const total = chosen().length * requests.valueAsNumber;
    run.textContent = requests.validity.valid ? `Run ${plural(total, "request")}` : "Run";
    adder.setCustomValidity(chosen().length === 0 ? "Choose at least one format." : "");
  }

  function submit(): void {
    if (run.ariaDisabled === "true") return;
    onRun({
      model: model.input.value,
      formats: chosen(),
      n_requests: requests.valueAsNumber,
      n_tools: tools.valueAsNumber,
      tier: tier.valueAsNumber,
      max_tokens: tokens.valueAsNumber,
    });
  }

  for (const { id, core } of formats) if (core) add(id);
  recount();
  const fields = [
    model.element,
    field("Tasks a format", requests),
    field("Tools", tools),
    field("Difficulty", tier),
    field("Tokens a reply", tokens),
  ];
  return {
    element: form(submit, arms, h("div", { class: "row fields" }, fields, run)),
    /** Unlike `disabled`, this leaves the keyboard's focus on the button. */
    setBusy(isBusy: boolean): void {
      run.ariaDisabled = String(isBusy);
    },
  };
}
