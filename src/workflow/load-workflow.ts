import { relative } from "node:path";
import { HaftError, nearest, stringifyJson } from "../base/index.js";
import { readText } from "../system/node.js";
import { digest } from "./digest.js";
import { allProcesses, allSteps, type Placed, type Process } from "./document/document.js";
import { Environment } from "./environment.js";
import { Confinement } from "./io/confinement.js";
import type { Layout } from "./layout.js";
import type { Connections, RunSettings } from "./options.js";
import { Plugins } from "./plugins/plugins.js";
import { readPrompts, readWorkflow, type WorkflowFile } from "./read-workflow.js";
import type { Results } from "./results.js";
import { type OpenAgent, openAgent } from "./steps/open-agent.js";
import type { Dict } from "./values/value.js";

/** Hashes of all that decides a run's results, each under the name by which a change to it is reported. */
export type Fingerprint = Record<string, string>;

/** A workflow with all that it needs at hand: its agents, keys, tools and adapters. */
export interface Workflow {
  file: WorkflowFile;
  layout: Layout;
  environment: Environment;
  confinement: Confinement;
  prompts: Map<string, string>;
  agents: Map<string, OpenAgent>;
  plugins: Plugins;
  fingerprint: Fingerprint;
  close(): Promise<void>;
}

const HAS_AGENT: Process["type"][] = ["sequential", "conditional", "loop", "map", "parallel"];

/** Checks the whole document, and starts only the tools and adapters that it uses. No model is asked. */
export async function loadWorkflow(
  layout: Layout,
  name: string,
  options: RunSettings & Connections & { mapRunner?: unknown },
  warn: (message: string) => void,
): Promise<Workflow> {
  const file = await readWorkflow(layout, name);
  const environment = await Environment.load(layout);
  const processes = allProcesses(file.processes);
  const steps = allSteps(file.processes);
  const agents = new Map<string, OpenAgent>();
  const users = [...steps, ...processes.filter(({ type }) => HAS_AGENT.includes(type))];
  // Workers have keys of their own, so only the steps that run here need one.
  const onWorkers = new Set(options.mapRunner ? allSteps(processes.filter(({ type }) => type === "map")) : []);
  const askedHere = (options.mapRunner ? steps.filter((step) => !onWorkers.has(step)) : users).map(
    ({ agent }) => agent ?? file.defaultAgent,
  );
  for (const user of users) {
    const wanted = user.agent ?? file.defaultAgent;
    if (wanted === undefined || agents.has(wanted)) continue;
    const agent = file.agents.find((each) => each.name === wanted) ?? unknownAgent(file, user, wanted);
    agents.set(
      wanted,
      await openAgent(agent, layout, environment, { ...options, isAsked: askedHere.includes(wanted) }),
    );
  }
  for (const process of processes) {
    if (process.type !== "sink" || process.sink.type !== "http") continue;
    for (const variable of Object.values(process.sink.headersFromEnv)) environment.secret(variable);
  }

  const keyFiles = [...environment.files, ...file.agents.flatMap(({ envFile }) => layout.placesOf(envFile))];
  const confinement = new Confinement(layout, options.allowPaths ?? [], keyFiles);
  const prompts = await readPrompts(layout, confinement);
  const plugins = new Plugins(layout, environment.variables, warn);
  const close = async (): Promise<void> => {
    await Promise.all([plugins.close(), ...[...agents.values()].map((agent) => agent.close())]);
  };
  try {
    await plugins.loadFor(file);
    if (steps.some((step) => step.outputSchema)) (await import("./steps/structured.js")).checkSchemas(file, warn);
    const fingerprint = await fingerprintOf(file, prompts, agents, plugins, layout);
    return { file, layout, environment, confinement, prompts, agents, plugins, fingerprint, close };
  } catch (error) {
    await close();
    throw error;
  }
}

export function startingResults<Kind extends Results>({ prompts }: Workflow, inputs: Dict, results: Kind): Kind {
  results.sections.set("inputs", new Map(inputs));
  if (prompts.size > 0) results.sections.set("prompts", new Map(prompts));
  return results;
}

/** The parts in which two fingerprints differ. */
export function changedParts(before: Fingerprint, now: Fingerprint): string[] {
  return Object.keys({ ...before, ...now }).filter((part) => before[part] !== now[part]);
}

async function fingerprintOf(
  file: WorkflowFile,
  prompts: Map<string, string>,
  agents: Map<string, OpenAgent>,
  plugins: Plugins,
  layout: Layout,
): Promise<Fingerprint> {
  const text = stringifyJson(file.json.processes ?? []);
  const fingerprint: Fingerprint = { [`workflows/${file.name}.json`]: digest(file.json.processes ?? []) };
  for (const [name, prompt] of prompts) if (text.includes(name)) fingerprint[`prompts/${name}`] = digest(prompt);
  for (const [name, { identity }] of agents) fingerprint[`the agent ${name}`] = identity;
  for (const path of plugins.filesUsed) {
    const code = (await readText(path)).replaceAll("\r\n", "\n");
    fingerprint[relative(layout.folder, path).replaceAll("\\", "/")] = digest(code);
  }
  return fingerprint;
}

function unknownAgent(file: WorkflowFile, user: Placed, wanted: string): never {
  const names = file.agents.map((agent) => agent.name);
  const meant = nearest(wanted, names);
  const path = user.agent === undefined ? "default_agent" : user.path;
  throw new HaftError(
    "invalid_workflow",
    `${file.source}: ${path} names the agent "${wanted}", which is not declared`,
    {
      hint: meant ? `Did you mean "${meant}"?` : 'Declare it under "agents", or in a file in providers/.',
      details: { file: file.source, path, known: names },
    },
  );
}
