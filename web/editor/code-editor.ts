import { VERBATIM } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { LONGEST_TINTED, tint } from "../ui/tint.js";

/**
 * A plain text area, so that undo, selection and screen readers work as they do everywhere. Its text is transparent,
 * over a copy with colours and line numbers. A long text is shown by the text area alone.
 */
export class CodeEditor {
  readonly element: HTMLElement;
  readonly #box: HTMLTextAreaElement;
  readonly #copy = h("div", { class: "editor-copy", "aria-hidden": "true" });

  constructor(label: string, placeholder: string, onEdit: () => void) {
    const oninput = (): void => {
      this.#paint();
      onEdit();
    };
    this.#box = h("textarea", { "aria-label": label, placeholder, oninput, ...VERBATIM });
    this.element = h("div", { class: "editor" }, h("div", { class: "editor-sheet" }, this.#copy, this.#box));
  }

  get text(): string {
    return this.#box.value;
  }

  set text(text: string) {
    this.#box.value = text;
    this.#box.setSelectionRange(0, 0);
    this.#paint();
    this.element.scrollTop = 0;
  }

  /** Lines count from 1. The mark lasts until the next edit. */
  markLine(line: number): void {
    this.#copy.children[line - 1]?.classList.add("at-fault");
  }

  goToLine(line: number): void {
    const start = this.text.split("\n", line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    this.#box.setSelectionRange(start, start);
    this.#box.focus();
    this.#copy.children[line - 1]?.scrollIntoView({ block: "center" });
  }

  #paint(): void {
    const isLong = this.text.length > LONGEST_TINTED;
    this.element.classList.toggle("long", isLong);
    fill(this.#copy, !isLong && this.text.split("\n").map((line) => h("div", {}, tint(line))));
  }
}
