import { type Finding, SEVERITIES, showInvisible } from "../../../src/guard/index.js";
import { type Child, h } from "../../ui/dom.js";

/** A field's text with its findings marked and its invisible characters spelled out. Where marks overlap, the worst shows. */
export function markedText(text: string, findings: readonly Finding[]): Child {
  // Findings count code points.
  const characters = [...text];
  const edges = [...new Set([0, ...findings.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return edges.map((from, index) => {
    const piece = showInvisible(characters.slice(from, edges[index + 1]).join(""));
    const here = findings.filter(({ start, end }) => start <= from && from < end);
    const severity = SEVERITIES.find((wanted) => here.some((finding) => finding.severity === wanted));
    return severity
      ? h("mark", { class: severity, title: here.map(({ message }) => message).join("\n") }, piece)
      : piece;
  });
}
