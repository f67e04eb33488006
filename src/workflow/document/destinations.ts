import { allProcesses, childrenOf, type ParallelProcess, type Process } from "./document.js";

export type Destination = [section: string, key: string];

/** Every result that a process may leave behind it. */
export function destinationsOf(process: Process): Destination[] {
  const outputs = (...keys: (string | undefined)[]): Destination[] =>
    keys.flatMap((key) => (key === undefined ? [] : [["outputs", key]]));
  const inner = (): Destination[] => childrenOf(process).flatMap(destinationsOf);
  switch (process.type) {
    case "sequential":
      return outputs(...process.steps.map((step) => step.name));
    case "template":
    case "source":
      return [[process.section, process.resultKey]];
    case "conditional":
    case "sink":
      return [...outputs(process.recordAs), ...inner()];
    case "loop":
      return [...outputs(process.resultKey), ...inner()];
    case "map":
      return outputs(process.resultKey);
    case "parallel": {
      const labels = process.onConflict === "section" ? labelsOf(process) : [];
      return [...inner().filter(([section]) => section === "outputs"), ...outputs(...labels)];
    }
  }
}

export function hasSinks(processes: readonly Process[]): boolean {
  return allProcesses(processes).some(({ type }) => type === "sink");
}

/** The names under which `on_conflict: "section"` stores each branch's values. */
export function labelsOf({ branches }: ParallelProcess): string[] {
  const labels = branches.map(
    ({ name }, at) => name.replace(/[^\p{L}\p{N}_]+/gu, "_").replace(/^_+|_+$/g, "") || `branch${at}`,
  );
  return labels.map((label, at) => (labels.indexOf(label) === labels.lastIndexOf(label) ? label : `${label}_${at}`));
}
