import { recall, remember } from "./storage.js";
import { button } from "./ui/controls.js";
import { svg } from "./ui/dom.js";

/** The page follows the system's theme until this is pressed, and again once the two agree. */
export function themeButton(): HTMLElement {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall("theme");
  const isDark = (): boolean => (chosen ? chosen === "dark" : system.matches);

  function apply(): void {
    document.documentElement.style.colorScheme = chosen ?? "";
    element.setAttribute("aria-pressed", String(isDark()));
  }

  function toggle(): void {
    const other = isDark() ? "light" : "dark";
    chosen = isDark() === system.matches ? other : null;
    remember("theme", chosen);
    apply();
  }

  const icon = svg(
    "svg",
    { viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": "true" },
    svg("circle", { cx: 8, cy: 8, r: 6.25, fill: "none", stroke: "currentColor", "stroke-width": 1.5 }),
    svg("path", { d: "M8 2a6 6 0 0 1 0 12z", fill: "currentColor" }),
  );
  const element = button(icon, toggle, { class: "quiet", "aria-label": "Dark theme", title: "Light or dark" });
  system.addEventListener("change", apply);
  apply();
  return element;
}
