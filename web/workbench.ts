import type { Tools, ToolsState } from "./editor/tools-pane.js";
import type { Panel } from "./panels/panel.js";
import { fill, h } from "./ui/dom.js";
import { notice, placeholder } from "./ui/notices.js";
import { tabs } from "./ui/tabs.js";

/** The tabs, and the work of keeping each in step with the tools. */
export function workbench(panels: readonly Panel[]) {
  let state: ToolsState | undefined;
  /** The last that could be read. Text is unreadable for most of the time that it is being typed. */
  let tools: Tools | undefined;
  let openId = "";
  const given = new Map<Panel, Tools>();
  const views = panels.map((panel) => {
    const [note, body] = [h("div"), h("div", { class: `panel-body ${panel.id}` }, panel.content)];
    return { panel, note, body, id: panel.id, label: panel.label, content: h("div", { class: "panel" }, note, body) };
  });

  function refresh(): void {
    for (const { panel, note, body } of views) {
      if (!panel.update) continue;
      body.hidden = !tools;
      fill(note, explain(state, tools));
      if (!tools || given.get(panel) === tools || !(panel.eager || panel.id === openId)) continue;
      given.set(panel, tools);
      panel.update(tools);
    }
  }

  const bar = tabs(views, (id) => {
    openId = id;
    refresh();
  });
  const element = h(
    "div",
    { class: "workbench" },
    bar,
    views.map(({ content }) => content),
  );
  return {
    element,
    setTools(next: ToolsState): void {
      state = next;
      if (next !== "unreadable") tools = next === "empty" ? undefined : next;
      element.classList.toggle("no-tools", !tools);
      refresh();
    },
  };
}

function explain(state: ToolsState | undefined, tools: Tools | undefined): HTMLElement | undefined {
  if (state === "empty")
    return placeholder("Start with some tools", "Paste them into the editor, drop a file on it, or choose a sample.");
  if (state !== "unreadable") return undefined;
  if (tools) return notice("warn", "The tools could not be read, so this uses the last ones that could.");
  return placeholder("The tools could not be read", "The reason is under the editor.");
}
