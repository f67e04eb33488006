import { button } from "./controls.js";
import { fill, h } from "./dom.js";

/** From each suggestion's label to its text. */
export type Suggested = Readonly<Record<string, string>>;

/** Texts to try in a box. The box holds one of them until the user writes their own, which is then left alone. */
export function suggestions(box: HTMLInputElement | HTMLTextAreaElement, onPick: () => void) {
  const element = h("div", { class: "suggestions", role: "group", "aria-label": "Suggestions" });
  let offered: string[] = [];

  function offer(suggested: Suggested = {}): void {
    const texts = Object.values(suggested);
    const isUsersOwn = box.value !== "" && !offered.includes(box.value);
    if (!isUsersOwn && !texts.includes(box.value)) box.value = texts[0] ?? "";
    offered = texts;
    const chips = Object.entries(suggested).map(([label, text]) =>
      button(label, () => {
        box.value = text;
        onPick();
      }),
    );
    fill(element, chips.length > 0 && [h("span", {}, "Try"), chips]);
  }

  return { element, offer };
}
