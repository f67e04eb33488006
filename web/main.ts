import { toolsPane } from "./editor/tools-pane.js";
import { abTestPanel } from "./panels/ab-test/panel.js";
import { callPanel } from "./panels/call/panel.js";
import { formatsPanel } from "./panels/formats/panel.js";
import { guardPanel } from "./panels/guard/panel.js";
import { askServer, type ServerFacts } from "./panels/panel.js";
import { parsePanel } from "./panels/parse.js";
import { searchPanel } from "./panels/search.js";
import { POISONED_SAMPLE } from "./samples/index.js";
import { themeButton } from "./theme.js";
import { h } from "./ui/dom.js";
import { announcer, Outlet } from "./ui/outlet.js";
import { workbench } from "./workbench.js";

function playground(server: ServerFacts): HTMLElement {
  const tools = toolsPane((state) => bench.setTools(state));
  const bench = workbench([
    formatsPanel(),
    guardPanel(() => tools.show(POISONED_SAMPLE)),
    searchPanel(),
    parsePanel(server),
    callPanel(server),
    abTestPanel(server),
  ]);
  tools.start();
  return h("main", {}, tools.element, bench.element);
}

const version = h("span", { class: "muted version" });
const page = new Outlet("page");
document.body.append(
  h(
    "header",
    { class: "masthead" },
    h("img", { src: "playground/icon.svg", alt: "", width: 26, height: 26 }),
    h("h1", {}, "Haft ", h("span", {}, "playground")),
    version,
    h("a", { href: "docs" }, "API"),
    themeButton(),
  ),
  page.element,
  announcer,
);
page.load(async () => {
  const server = await askServer();
  version.textContent = `v${server.health.version}`;
  return playground(server);
});
