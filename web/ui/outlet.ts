import { button } from "./controls.js";
import { type Child, fill, h } from "./dom.js";
import { errorNotice } from "./notices.js";

/** Screen readers speak changes only to a region that was already on the page. */
export const announcer = h("div", { class: "unseen", role: "status" });

/** A place for the result of a request. Only the latest request counts, and its failure is shown in its place. */
export class Outlet {
  readonly element: HTMLElement;
  #pending: AbortController | undefined;

  constructor(className = "stack") {
    this.element = h("div", { class: `outlet ${className}` });
  }

  /** Shows this at once, and gives up any request under way. */
  show(content: Child): void {
    this.#pending?.abort();
    this.element.removeAttribute("aria-busy");
    fill(this.element, content);
  }

  /** The old result stays until the new one is ready, so that typing does not make the page flicker. */
  async load(produce: (signal: AbortSignal) => Promise<Child>): Promise<void> {
    this.#pending?.abort();
    this.#pending = new AbortController();
    const { signal } = this.#pending;
    this.element.setAttribute("aria-busy", "true");
    const content = await produce(signal).catch((error) =>
      errorNotice(
        error,
        button("Try again", () => this.load(produce)),
      ),
    );
    if (signal.aborted) return;
    this.show(content);
    const headline = this.element.querySelector(":scope > .row > h2, :scope > .placeholder > strong");
    if (headline?.checkVisibility()) announcer.textContent = headline.textContent;
  }
}
