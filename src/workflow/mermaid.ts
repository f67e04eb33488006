import { truncate } from "../base/index.js";
import type { OutlineEntry, WorkflowDescription } from "./describe.js";

/** An arrow that still needs its far end. */
interface Exit {
  from: string;
  label?: string;
}

const SHAPES: Record<string, [open: string, close: string]> = {
  step: ["(", ")"],
  conditional: ["{", "}"],
  loop: ["{{", "}}"],
  map: ["{{", "}}"],
  parallel: ["[[", "]]"],
  source: ["[/", "/]"],
  sink: ["[\\", "\\]"],
};

/** The flow of a workflow as a Mermaid flowchart. */
export function toMermaid({ processes, inputs }: WorkflowDescription): string {
  const lines = ["flowchart TD"];
  let count = 0;
  const link = (exits: Exit[], to: string): void => {
    for (const { from, label } of exits) lines.push(`  ${from} -->${label ? `|${label}|` : ""} ${to}`);
  };
  const node = (texts: string[], [open, close]: [string, string], exits: Exit[]): string => {
    const id = `n${count++}`;
    lines.push(`  ${id}${open}"${texts.filter(Boolean).map(escaped).join("<br>") || " "}"${close}`);
    link(exits, id);
    return id;
  };
  const chain = (entries: OutlineEntry[], exits: Exit[]): Exit[] =>
    entries.reduce((open, entry) => draw(entry, open), exits);
  const draw = ({ type, name, detail, children }: OutlineEntry, exits: Exit[]): Exit[] => {
    if (type === "sequential") return chain(children, exits);
    const from = node([name, detail], SHAPES[type] ?? ["[", "]"], exits);
    if (type === "parallel" && children.length > 0) return children.flatMap((branch) => draw(branch, [{ from }]));
    if (type === "conditional") {
      const side = (wanted: string): OutlineEntry[] => children.find((child) => child.type === wanted)?.children ?? [];
      return [...chain(side("then"), [{ from, label: "yes" }]), ...chain(side("else"), [{ from, label: "no" }])];
    }
    if (type !== "loop" && type !== "map") return [{ from }];
    link(chain(children, [{ from, label: type === "map" ? "item" : "round" }]), from);
    return [{ from, label: "done" }];
  };
  const start = node(["inputs", inputs.join(", ")], ["([", "])"], []);
  node(["outputs"], ["([", "])"], chain(processes, [{ from: start }]));
  return lines.join("\n");
}

/** Mermaid reads HTML, Markdown and its own entities inside a label. */
function escaped(text: string): string {
  return truncate(text.replace(/\s+/g, " "), 80).replace(
    /["#&<>`%\\*$]|\p{Cc}/gu,
    (char) => `#${char.codePointAt(0)};`,
  );
}
