import { destinationsOf } from "./document/destinations.js";
import { childrenOf, type Formula, type Process } from "./document/document.js";
import { JSON_CONSTANTS } from "./expression/evaluate.js";
import type { Expression } from "./expression/parse.js";
import { pathPlaceholdersIn, placeholdersIn } from "./placeholders.js";
import type { WorkflowFile } from "./read-workflow.js";

export interface WorkflowDescription {
  name: string;
  path: string;
  schema_version: number;
  agents: { name: string; type: string; model: string | null }[];
  default_agent: string | null;
  processes: OutlineEntry[];
  /** Each input that the workflow reads and does not make itself: a name, or a path into one. Sorted. */
  inputs: string[];
  warnings: string[];
}

export interface OutlineEntry {
  /** A process type, `step`, or a conditional's `then` or `else`. */
  type: string;
  name: string;
  detail: string;
  children: OutlineEntry[];
}

const SECTIONS = ["inputs", "outputs", "vars", "prompts"];

export function describeWorkflow(file: WorkflowFile): WorkflowDescription {
  const inputs = new Set<string>();
  findInputs(file.processes, new Set(SECTIONS), inputs);
  return {
    name: file.name,
    path: file.path,
    schema_version: file.version,
    agents: file.agents.map(({ name, type, model = null }) => ({ name, type, model })),
    default_agent: file.defaultAgent ?? null,
    processes: file.processes.flatMap(outline),
    inputs: [...inputs].sort(),
    warnings: file.strayKeys.map(({ message }) => message),
  };
}

function outline(process: Process): OutlineEntry[] {
  const entry = (type: string, name: string, children: OutlineEntry[], detail = ""): OutlineEntry => ({
    type,
    name,
    detail,
    children,
  });
  const { type, name } = process;
  if (type === "conditional") {
    const sides = [
      entry("then", "", process.ifTrue.flatMap(outline)),
      entry("else", "", process.ifFalse.flatMap(outline)),
    ];
    return [
      entry(
        type,
        name,
        sides.filter(({ children }) => children.length > 0),
        detailOf(process),
      ),
    ];
  }
  if (type !== "sequential") return [entry(type, name, childrenOf(process).flatMap(outline), detailOf(process))];
  const steps = process.steps.map((step) => {
    const tools = step.tools.map(({ plugin, name: tool }) => (plugin ? `${plugin}.${tool}` : tool));
    return entry(
      "step",
      step.name,
      [],
      [step.agent, ...tools, step.outputSchema && "gives data"].filter(Boolean).join(", "),
    );
  });
  return process.isImplied ? steps : [entry(type, name, steps)];
}

function detailOf(process: Process): string {
  switch (process.type) {
    case "conditional":
      return `if ${process.condition.text}`;
    case "loop":
      return `${process.condition ? `${process.mode} ${process.condition.text}, at most ` : ""}${process.maxIterations} times`;
    case "map":
      return `each of ${process.items.text}`;
    case "template":
      return `to ${process.section}/${process.resultKey}`;
    case "source":
    case "sink": {
      const spec = process.type === "source" ? process.source : process.sink;
      const place = "path" in spec ? `${spec.type} ${spec.path}` : "name" in spec ? spec.name : spec.type;
      return process.type === "sink"
        ? `${process.from} to ${place}`
        : `${place} to ${process.section}/${process.resultKey}`;
    }
    default:
      return "";
  }
}

/** `made` holds the bare names, and the paths into `inputs`, that earlier processes provide. */
function findInputs(processes: readonly Process[], made: Set<string>, inputs: Set<string>): void {
  const read = (paths: string[], known = made): void => {
    for (const path of paths) {
      const [head = "", key] = path.split("/");
      if (head === "inputs" && key && !known.has(`inputs/${key}`)) inputs.add(path.slice("inputs/".length));
      else if (!known.has(head) && /^[\p{L}_]/u.test(head)) inputs.add(path);
    }
  };
  const make = (process: Process, known: Set<string>): Set<string> => {
    for (const [section, key] of destinationsOf(process)) {
      known.add(SECTIONS.includes(section) ? key : section);
      if (section === "inputs") known.add(`inputs/${key}`);
    }
    return known;
  };
  for (const process of processes) {
    const inner = new Set(made);
    if (process.type === "sequential") {
      for (const step of process.steps) {
        read([step.system, step.prompt].flatMap(placeholdersIn), inner);
        inner.add(step.name);
      }
    } else if (process.type === "loop")
      read(pathsInFormula(process.condition), make(process, inner).add(process.variable));
    else read(pathsReadBy(process));
    if (process.type === "map") inner.add(process.itemVariable).add(process.indexVariable);
    if (process.type === "conditional" && process.recordAs) inner.add(process.recordAs);
    const apart = process.type === "parallel" ? process.branches.map((branch) => [branch]) : [childrenOf(process)];
    for (const children of apart) findInputs(children, new Set(inner), inputs);
    make(process, made);
  }
}

function pathsReadBy(process: Process): string[] {
  if (process.type === "template") return placeholdersIn(process.template);
  if (process.type === "conditional") return pathsInFormula(process.condition);
  if (process.type === "map") return pathsInFormula(process.items);
  if (process.type !== "source" && process.type !== "sink") return [];
  const spec: Record<string, unknown> = { ...(process.type === "source" ? process.source : process.sink) };
  const texts = [spec.text, spec.path, spec.paths, spec.url, spec.prefix, Object.values(spec.config ?? {})].flat();
  const paths = texts.flatMap((text) => (typeof text === "string" ? pathPlaceholdersIn(text) : []));
  if (process.type === "source") return paths;
  // In the path of a files sink, a bare name is most often a key of the item.
  return [process.from, ...paths.filter((path) => spec.type !== "files" || path.includes("/"))];
}

function pathsInFormula(formula: Formula | undefined): string[] {
  const textOf = (node: Expression | undefined): string | undefined =>
    node?.kind === "literal" && typeof node.value === "string" ? node.value : undefined;
  const visit = (node: Expression): string[] => {
    const [first, second] = node.parts;
    if (node.kind === "name") return JSON_CONSTANTS.has(node.name) ? [] : [node.name];
    if (node.kind === "call" && node.name === "defined" && textOf(first)) return [textOf(first) ?? ""];
    if (node.kind === "index" && first?.kind === "name" && first.name === "inputs" && textOf(second))
      return [`inputs/${textOf(second)}`];
    return node.parts.flatMap(visit);
  };
  return formula ? visit(formula.root) : [];
}
