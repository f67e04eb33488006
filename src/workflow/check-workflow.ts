import { describeError, type HaftError } from "../base/index.js";
import { allProcesses, allSteps } from "./document/document.js";
import { checkUnchanged, findResumable } from "./journal/open-journal.js";
import { openRun } from "./journal/runs.js";
import type { Layout } from "./layout.js";
import { loadWorkflow } from "./load-workflow.js";
import { missingValueWarning } from "./placeholders.js";
import { rehearse } from "./rehearse.js";
import { checkPrices, type EngineOptions } from "./run-workflow.js";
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
  given: Dict,
  options: EngineOptions,
): Promise<WorkflowCheck> {
  const warnings: string[] = [];
  const workflow = await loadWorkflow(layout, name, options, (message) => warnings.push(message));
  try {
    checkPrices(workflow, options);
    const { file } = workflow;
    const earlier = options.resume ? await findResumable(workflow, given, options.resume) : undefined;
    if (earlier && !options.allowChanges) checkUnchanged(workflow, await openRun(layout, earlier.runId));
    const { failure, risks, missing } = await rehearse(workflow, earlier?.inputs ?? given, options);
    // A run passes over a bad splitter that it does not reach, as tool-agents does. Other inputs may reach it.
    const faults = allProcesses(file.processes).flatMap((each) =>
      each.type === "source" && each.splitter instanceof Error ? each.splitter : [],
    );
    const isOther = (error: HaftError): boolean => !faults.some((fault) => fault === error.cause);
    const problems = [...faults, ...(failure && isOther(failure) ? [failure] : [])].map((each) => describeError(each));
    for (const { message, isMisspelt } of file.strayKeys) (isMisspelt ? problems : warnings).push(message);
    // A bare name may be left out on purpose, to drop its line.
    for (const path of missing) (path.includes("/") ? problems : warnings).push(missingValueWarning(path));
    warnings.push(...risks.filter(isOther).map((risk) => `if it is reached, ${describeError(risk)}`));
    const counts = { steps: allSteps(file.processes).length, agents: [...workflow.agents.keys()] };
    return { workflow: file.name, ok: problems.length === 0, problems, warnings, ...counts };
  } finally {
    await workflow.close();
  }
}
