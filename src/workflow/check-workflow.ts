import { describeError } from "../base/index.js";
import { allSteps } from "./document/document.js";
import type { Layout } from "./layout.js";
import { loadWorkflow } from "./load-workflow.js";
import type { RunOptions } from "./options.js";
import { missingValueWarning } from "./placeholders.js";
import { rehearse } from "./rehearse.js";
import { checkPrices } from "./run-workflow.js";
import type { Dict } from "./values/value.js";

export interface WorkflowCheck {
  workflow: string;
  ok: boolean;
  /** What will fail, or is all but sure to be a mistake. */
  problems: string[];
  warnings: string[];
  steps: number;
  agents: string[];
}

/** All that can be checked without a model. A document that cannot be loaded throws, as it does for a run. */
export async function checkWorkflow(
  layout: Layout,
  name: string,
  inputs: Dict,
  options: RunOptions,
): Promise<WorkflowCheck> {
  const warnings: string[] = [];
  const workflow = await loadWorkflow(layout, name, options, (message) => warnings.push(message));
  try {
    checkPrices(workflow, options);
    const { file } = workflow;
    const { failure, risks, missing } = await rehearse(workflow, inputs, options);
    const problems = failure ? [describeError(failure)] : [];
    for (const { message, isMisspelt } of file.strayKeys) (isMisspelt ? problems : warnings).push(message);
    // A bare name may be left out on purpose, to drop its line.
    for (const path of missing) (path.includes("/") ? problems : warnings).push(missingValueWarning(path));
    warnings.push(...risks.map((risk) => `if it is reached, ${describeError(risk)}`));
    const counts = { steps: allSteps(file.processes).length, agents: [...workflow.agents.keys()] };
    return { workflow: file.name, ok: problems.length === 0, problems, warnings, ...counts };
  } finally {
    await workflow.close();
  }
}
