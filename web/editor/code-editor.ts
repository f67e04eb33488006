import { VERBATIM } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { LONGEST_TINTED, tint } from "../ui/tint.js";

/**
 * A plain text area, so that undo, selection and screen readers work as they do everywhere. Its text is transparent,
 * over a copy with colours and line numbers. A long text is shown by the text area alone.
 */
export class CodeEditor {
  readonly element: HTMLElement;
  readonly #box: HTMLTextAreaElement;
  readonly #copy = h("div", { class: "editor-copy", "aria-hidden": "true" });
  #lines: string[] = [];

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

  /** Redraws only the lines that changed, so that typing stays quick in a text of thousands. */
  #paint(): void {
    const isLong = this.text.length > LONGEST_TINTED;
    const [before, after] = [this.#lines, isLong ? [] : this.text.split("\n")];
    const most = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    while (head < most && before[head] === after[head]) head++;
    while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

    const rows = [...this.#copy.children];
    const changed = after.slice(head, after.length - tail).map((line) => h("div", {}, tint(line)));
    for (const row of rows.slice(head, rows.length - tail)) row.remove();
    for (const row of changed) this.#copy.insertBefore(row, rows[rows.length - tail] ?? null);
    this.#copy.querySelector(".at-fault")?.classList.remove("at-fault");
    this.element.classList.toggle("long", isLong);
    this.#lines = after;
  }
}
