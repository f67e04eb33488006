import { HaftError, isObject, type JsonObject, unknownIdError } from "../base/index.js";
import type { Spend } from "../jobs/index.js";
import { toPlainData } from "../traces/index.js";
import { checkWorkflow, type WorkflowCheck } from "./check-workflow.js";
import { describeWorkflow, type WorkflowDescription } from "./describe.js";
import { Environment } from "./environment.js";
import { initWorkspace } from "./init.js";
import { listRuns, type RunDetails, type RunSummary, removeRun, showRun } from "./journal/runs.js";
import { Layout, MEMBER_KINDS, type MemberKind, setupError, type WorkspaceOptions } from "./layout.js";
import type { Failure, Inputs, RunOptions } from "./options.js";
import type { OpenTools, PluginOptions } from "./plugins/open-plugin.js";
import { readWorkflow } from "./read-workflow.js";
import { runWorkflow } from "./run-workflow.js";
import { type Dict, fromJson, toJson } from "./values/value.js";

export interface WorkflowResult {
  /** Null if the workspace cannot hold a journal. */
  run_id: string | null;
  /** `partial` if items of a map failed. Resuming the run tries only those again. */
  status: "finished" | "partial";
  outputs: JsonObject;
  /** Every section: `inputs`, `outputs`, `vars`, `prompts` and the workflow's own. */
  results: Record<string, JsonObject>;
  failures: Failure[];
  /** By this call, without what was replayed. */
  spent: Spend;
}

/** A project's `.haft` or `.tool-agents` folder. */
export class Workspace {
  /** The nearest workspace in or above the working folder, unless `folder` names one. */
  static async discover(options: WorkspaceOptions = {}): Promise<Workspace> {
    return new Workspace(new Layout(options));
  }

  /** Makes a workspace in a project's folder, or completes the one that is there. */
  static async init(project = "."): Promise<Workspace> {
    return Workspace.discover({ cwd: project, folder: (await initWorkspace(project)).folder });
  }

  private constructor(readonly layout: Layout) {}

  get folder(): string {
    return this.layout.folder;
  }

  /** The names of its members. None is read or run. */
  list(): Record<MemberKind, string[]> {
    const entries = MEMBER_KINDS.map((kind) => [kind, this.layout.members(kind).map(({ name }) => name)]);
    return Object.fromEntries(entries);
  }

  async describe(name: string): Promise<WorkflowDescription> {
    return describeWorkflow(await readWorkflow(this.layout, name));
  }

  /** Checks all that can be checked without a model. The tools and adapters that it uses are imported. */
  async check(name: string, inputs: Inputs = {}, options: RunOptions = {}): Promise<WorkflowCheck> {
    return checkWorkflow(this.layout, name, toDict(inputs), options);
  }

  /** A failure throws. Its `details.run_id`, given as `resume`, goes on from there. */
  async run(name: string, inputs: Inputs = {}, options: RunOptions = {}): Promise<WorkflowResult> {
    const { runId, results, failures, spent } = await runWorkflow(this.layout, name, toDict(inputs), options);
    const sections = toJson(results.sections) as Record<string, JsonObject>;
    const status = failures.length > 0 ? "partial" : "finished";
    return { run_id: runId, status, outputs: sections.outputs ?? {}, results: sections, failures, spent };
  }

  /** The tools of a file in `tools/`, ready to run. */
  async openTools(
    plugin: string,
    options: Partial<Pick<PluginOptions, "warn" | "resultsAs">> = {},
  ): Promise<OpenTools> {
    const { layout } = this;
    const members = layout.distinctMembers("tools");
    const member = members.find(({ name }) => name === plugin);
    const names = members.map(({ name }) => name);
    if (!member) throw unknownIdError("plugin", plugin, names, names.length > 0 ? {} : { listing: "There are none." });
    const { variables: env } = await Environment.load(layout);
    const { openTools } = await import("./plugins/open-plugin.js");
    return openTools(member.path, { warn: () => {}, ...options, layout, env }).catch((error: unknown) => {
      throw setupError(error);
    });
  }

  /** Newest first. A journal that cannot be read is left out, and `onWarning` is told. */
  runs(options: { workflow?: string; onWarning?(message: string): void } = {}): Promise<RunSummary[]> {
    return listRuns(this.layout, options.workflow, options.onWarning);
  }

  showRun(id: string): Promise<RunDetails> {
    return showRun(this.layout, id);
  }

  /** Deletes a run's journal, and gives its whole id. */
  removeRun(id: string): Promise<string> {
    return removeRun(this.layout, id);
  }
}

/** The tools of `module:attribute` in Python, or of a file anywhere. */
export async function openModuleTools(name: string, options: PluginOptions): Promise<OpenTools> {
  return (await import("./plugins/open-plugin.js")).openModuleTools(name, options);
}

function toDict(inputs: Inputs): Dict {
  if (isObject(inputs)) return fromJson(toPlainData(inputs, "the inputs")) as Dict;
  throw new HaftError("invalid_option", "the inputs are not an object", { hint: 'Pass them as { topic: "otters" }.' });
}
