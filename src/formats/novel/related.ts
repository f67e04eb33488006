import { groupBy } from "../../base/index.js";
import type { Field } from "../../tools/index.js";
import type { ToolView } from "../format.js";
import { requiredOf } from "../shared/fields.js";
import { note } from "../shared/notes.js";
import { limitedType, signature, typedName } from "../shared/signatures.js";
import { spell } from "../shared/spell.js";
import { BARE } from "../shared/spellings.js";
import { block, firstSentence, indent, join, lines, oneLine, paragraphs, wrap } from "../shared/text.js";

// These formats describe each tool by how it stands to the others.

const SAME_DOMAIN_BONUS = 0.5;

function byDomain(tools: readonly ToolView[]): Map<string, ToolView[]> {
  return groupBy(tools, (tool) => tool.domain);
}

function usesOf(tools: readonly ToolView[]): { tool: ToolView; field: Field }[] {
  return tools.flatMap((tool) => tool.fields.map((field) => ({ tool, field })));
}

function names(fields: readonly Field[]): string {
  return fields.map((field) => field.name).join(", ");
}

/** A function from a tool to the other that shares most of its parameter names, by Jaccard's index. */
function nearestAmong(tools: readonly ToolView[]): (tool: ToolView) => ToolView | undefined {
  const uses = groupBy(usesOf(tools), ({ field }) => field.name);
  const domains = byDomain(tools);
  return (tool) => {
    const shared = new Map((domains.get(tool.domain) ?? []).slice(0, 2).map((other) => [other, 0]));
    for (const { tool: other } of tool.fields.flatMap((field) => uses.get(field.name) ?? [])) {
      shared.set(other, (shared.get(other) ?? 0) + 1);
    }
    shared.delete(tool);
    let best: { other: ToolView; score: number } | undefined;
    for (const [other, count] of shared) {
      const overlap = count / Math.max(1, tool.fields.length + other.fields.length - count);
      const score = overlap + (other.domain === tool.domain ? SAME_DOMAIN_BONUS : 0);
      if (!best || score > best.score) best = { other, score };
    }
    return best?.other;
  };
}

export function contrastive(tools: readonly ToolView[]): string {
  const nearest = nearestAmong(tools);
  const contrast = (tool: ToolView, other: ToolView): string => {
    const extra = requiredOf(other.fields).filter((field) => !tool.fields.some(({ name }) => name === field.name));
    return `Not to be confused with ${other.name}${wrap(" (", firstSentence(other.description), ")")}${wrap(", which needs ", names(extra))}.`;
  };
  const renderTool = (tool: ToolView): string => {
    const other = nearest(tool);
    return lines(signature(tool), indent(lines(oneLine(tool.description), other && contrast(tool, other))));
  };
  return paragraphs(tools.map(renderTool));
}

export function negativeSpace(tools: readonly ToolView[]): string {
  const domains = byDomain(tools);
  const renderTool = (tool: ToolView): string => {
    const others = (domains.get(tool.domain) ?? [])
      .slice(0, 3)
      .filter((other) => other !== tool)
      .slice(0, 2);
    const elsewhere = others.map((other) => wrap("", firstSentence(other.description), ` (use ${other.name})`));
    const whenNot = join("; ", elsewhere, "a request that needs no tool");
    return lines(signature(tool), wrap("  Use for: ", oneLine(tool.description)), `  Not for: ${whenNot}`);
  };
  return paragraphs(tools.map(renderTool));
}

export function namespaced(tools: readonly ToolView[]): string {
  const member = (tool: ToolView): string => {
    const short = tool.name.startsWith(tool.domain)
      ? /^[_./:-]+(.+)/.exec(tool.name.slice(tool.domain.length))?.[1]
      : undefined;
    const line = signature({ name: short ?? tool.name, fields: tool.fields }) + wrap(" // ", oneLine(tool.description));
    return lines(line, short && `  call it as ${tool.name}`);
  };
  return lines([...byDomain(tools)].map(([domain, members]) => block(`${domain} {`, members.map(member))));
}

export function decisionTree(tools: readonly ToolView[]): string {
  const branch = ({ name, description, fields }: ToolView): string => {
    const slots = fields.map((field) => `${field.name}=${limitedType(field)}${field.required ? "" : " (optional)"}`);
    return lines(
      `IF the goal is: ${firstSentence(description) || name}`,
      `  THEN call ${name}${wrap(" with ", slots.join(", "))}`,
    );
  };
  const domains = [...byDomain(tools)].map(([domain, members]) => {
    const condition = domain === "tools" ? "needs a tool" : `is about ${domain}`;
    return `IF the request ${condition}:\n${indent(lines(members.map(branch)))}`;
  });
  return lines(domains, "ELSE call nothing");
}

function fieldLine(field: Field): string {
  return `${field.required ? "!" : "?"}${field.name}: ${spell(field.type, BARE)}${wrap(" # ", note(field))}`;
}

function difference(tool: ToolView, base: ToolView): string {
  const before = new Map(base.fields.map((field) => [field.name, fieldLine(field)]));
  const changes = tool.fields.map((field) => {
    const line = fieldLine(field);
    return line !== before.get(field.name) && `  ${before.has(field.name) ? "~" : "+"} ${line}`;
  });
  const removed = base.fields.filter((field) => !tool.fields.some(({ name }) => name === field.name));
  return lines(
    `${tool.name} = ${base.name} with changes${wrap(" # ", oneLine(tool.description))}`,
    changes,
    wrap("  - ", names(removed)),
  );
}

export function differences(tools: readonly ToolView[]): string {
  const renderDomain = ([base, ...others]: ToolView[]): string | undefined =>
    base &&
    lines(
      `BASE ${base.name}${wrap(" # ", oneLine(base.description))}`,
      indent(lines(base.fields.map(fieldLine))),
      others.map((tool) => difference(tool, base)),
    );
  return paragraphs(
    "! required, ? optional; + added, ~ changed, - removed",
    [...byDomain(tools).values()].map(renderDomain),
  );
}

export function typeIndexed(tools: readonly ToolView[]): string {
  const index = [...groupBy(usesOf(tools), ({ field }) => typedName(field))].map(([parameter, uses]) => {
    return `${parameter} -> ${uses.map(({ tool, field }) => tool.name + (field.required ? "" : " (optional)")).join(", ")}`;
  });
  const summary = (tool: ToolView): string =>
    join(" ", `${tool.name}:`, names(requiredOf(tool.fields)), wrap("// ", oneLine(tool.description)));
  return paragraphs(lines("PARAMETERS", index), lines("TOOLS, with what they require", tools.map(summary)));
}

/** Past this many columns a grid is mostly dots and grows as the square of the list, so it is split. */
const MOST_COLUMNS = 40;

function grid(tools: readonly ToolView[]): string {
  const columns = [...new Set(usesOf(tools).map(({ field }) => field.name))];
  const width = tools.reduce((most, tool) => Math.max(most, tool.name.length), 0);
  const row = ({ name, fields }: ToolView): string => {
    const marks = new Map(fields.map((field) => [field.name, field.required ? "R" : "o"]));
    return [name.padEnd(width), ...columns.map((column) => (marks.get(column) ?? ".").padEnd(column.length))]
      .join(" ")
      .trimEnd();
  };
  return lines(["".padEnd(width), ...columns].join(" ").trimEnd(), tools.map(row));
}

export function capabilityMatrix(tools: readonly ToolView[]): string {
  const grids: ToolView[][] = [];
  let columns = new Set<string>();
  for (const tool of tools) {
    const own = tool.fields.map((field) => field.name);
    columns = new Set([...columns, ...own]);
    const last = grids.at(-1);
    if (last && columns.size <= MOST_COLUMNS) last.push(tool);
    else {
      grids.push([tool]);
      columns = new Set(own);
    }
  }
  const types = [...groupBy(usesOf(tools), ({ field }) => field.name)].flatMap(([name, uses]) => {
    const byType = [...groupBy(uses, ({ field }) => limitedType(field))];
    return byType.map(
      ([type, users]) =>
        `${name}=${type}${byType.length > 1 ? ` in ${users.map(({ tool }) => tool.name).join(", ")}` : ""}`,
    );
  });
  const descriptions = tools.map((tool) => wrap(`${tool.name}: `, oneLine(tool.description)));
  return paragraphs("R required, o optional, . not taken", grids.map(grid), lines(types), lines(descriptions));
}
