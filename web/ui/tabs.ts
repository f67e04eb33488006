import { button } from "./controls.js";
import { type Child, h } from "./dom.js";

export interface Tab {
  id: string;
  label: Child;
  content: HTMLElement;
}

/** Tabs that the arrow keys move between. The address names the open one, so it can be linked to. */
export function tabs(list: readonly Tab[], onOpen: (id: string) => void): HTMLElement {
  const buttons = list.map(({ id, label, content }, index) => {
    Object.assign(content, { id: `panel-${id}`, role: "tabpanel" }).setAttribute("aria-labelledby", `tab-${id}`);
    const onkeydown = (event: KeyboardEvent): void => {
      const target = { ArrowLeft: index - 1, ArrowRight: (index + 1) % list.length, Home: 0, End: -1 }[event.key];
      if (target === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      buttons.at(target)?.focus();
      buttons.at(target)?.click();
    };
    const onclick = (): void => {
      history.replaceState(null, "", `#${id}`);
      open(index);
    };
    return button(label, onclick, { id: `tab-${id}`, role: "tab", "aria-controls": content.id, onkeydown });
  });

  function open(chosen: number): void {
    for (const [index, { id, content }] of list.entries()) {
      const isOpen = index === chosen;
      content.hidden = !isOpen;
      buttons[index]?.setAttribute("aria-selected", String(isOpen));
      buttons[index]?.setAttribute("tabindex", isOpen ? "0" : "-1");
      if (isOpen) onOpen(id);
    }
  }

  const openFromAddress = (): void =>
    open(
      Math.max(
        0,
        list.findIndex(({ id }) => location.hash === `#${id}`),
      ),
    );
  addEventListener("hashchange", openFromAddress);
  openFromAddress();
  return h("div", { class: "tabs", role: "tablist", "aria-label": "What to do with the tools" }, buttons);
}
