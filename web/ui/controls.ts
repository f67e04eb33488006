import { type Attributes, type Child, h } from "./dom.js";

export function field(label: string, control: HTMLElement): HTMLElement {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

export function button(label: Child, onclick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** A box for text that is code, which the browser must not correct. */
export const VERBATIM: Attributes = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };

export function options(ids: readonly string[]): HTMLOptionElement[] {
  return ids.map((id) => h("option", { value: id }, id));
}

export function checkbox(label: string, checked: boolean, onchange: () => void) {
  const input = h("input", { type: "checkbox", checked, onchange });
  return { input, element: h("label", { class: "check" }, input, label) };
}

let groups = 0;

/** A row of radio buttons, from each value to its label. */
export function segments<Value extends string>(
  legend: string,
  labels: Record<Value, string>,
  initial: NoInfer<Value>,
  onchange: () => void,
): { value: Value; element: HTMLElement } {
  const name = `segments-${++groups}`;
  const segment = (value: Value): HTMLElement => {
    const choose = (): void => {
      control.value = value;
      onchange();
    };
    return h(
      "label",
      {},
      h("input", { type: "radio", name, checked: value === initial, onchange: choose }),
      labels[value],
    );
  };
  const values = Object.keys(labels) as Value[];
  const element = h("div", { class: "segments", role: "radiogroup", "aria-label": legend }, values.map(segment));
  const control = { value: initial as Value, element };
  return control;
}

export function copyButton(label: string, text: () => string): HTMLButtonElement {
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text());
      element.textContent = "Copied";
    } catch {
      // Over plain HTTP, only a page from localhost has a clipboard.
      element.textContent = "The browser refused";
    }
    setTimeout(() => element.replaceChildren(label), 1500);
  };
  const element = button(label, copy, { class: "quiet", "aria-live": "polite" });
  return element;
}

/** A form that stays on the page, and that Ctrl-Enter or Cmd-Enter submits from any of its fields. */
export function form(submit: () => void, ...children: Child[]): HTMLFormElement {
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    submit();
  };
  const onkeydown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    element.requestSubmit();
  };
  const element = h("form", { class: "stack", onsubmit, onkeydown }, children);
  return element;
}

/** Runs `action` once the typing has paused. */
export function debounced(action: () => void, waitMs = 200): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, waitMs);
  };
}
