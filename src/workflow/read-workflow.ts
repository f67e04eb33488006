import { HaftError, isObject, type Json, type JsonObject, parseJson } from "../base/index.js";
import { readText } from "../system/node.js";
import { type Agent, readAgents } from "./document/agents.js";
import type { WorkflowDocument } from "./document/document.js";
import { Fields, type StrayKey } from "./document/fields.js";
import { readDocument } from "./document/read-document.js";
import type { Confinement } from "./io/confinement.js";
import { type Layout, setupError } from "./layout.js";
import { strip } from "./values/python-text.js";

/** A workflow's document, with the workspace's shared agents merged in. No code has been run for it. */
export interface WorkflowFile extends WorkflowDocument {
  name: string;
  path: string;
  /** How messages name the file. */
  source: string;
  json: JsonObject;
  strayKeys: StrayKey[];
}

export async function readWorkflow(layout: Layout, wanted: string): Promise<WorkflowFile> {
  const { name, path } = layout.workflow(wanted);
  const source = layout.shown(path);
  const json = await readJson(path, source);
  if (!isObject(json)) throw wrongShape(source, 'an object, with its processes under "processes"');
  const strayKeys: StrayKey[] = [];
  const shared = await readProviders(layout, strayKeys);
  const own = readDocument(json, { source, strayKeys });
  const inherited = shared.agents.filter((agent) => !own.agents.some((other) => other.name === agent.name));
  return {
    ...own,
    agents: [...own.agents, ...inherited],
    defaultAgent: own.defaultAgent ?? shared.defaultAgent,
    ...{ name, path, source, json, strayKeys },
  };
}

export async function readPrompts(layout: Layout, confinement: Confinement): Promise<Map<string, string>> {
  const read = async (path: string): Promise<string> => strip(await readText(path)).replace(/\r\n?/g, "\n");
  const members = layout.distinctMembers("prompts");
  for (const { path } of members) confinement.checkMember(path);
  return new Map(await Promise.all(members.map(async ({ name, path }) => [name, await read(path)] as const)));
}

async function readProviders(layout: Layout, strayKeys: StrayKey[]): Promise<ReturnType<typeof readAgents>> {
  const agents: Agent[] = [];
  const declaredIn = new Map<Json | undefined, string>();
  let defaultAgent: string | undefined;
  for (const { path } of layout.members("providers")) {
    const source = layout.shown(path);
    const json = await readJson(path, source);
    const content = Array.isArray(json) ? { agents: json } : json;
    if (!isObject(content)) throw wrongShape(source, 'a list of agents, or an object with "agents"');
    for (const { name } of [content.agents ?? []].flat().filter(isObject)) {
      const earlier = name !== undefined && declaredIn.get(name);
      const problem = `the agent "${name}" is declared in ${earlier} and again in ${source}`;
      if (earlier) throw setupError(new HaftError("invalid_input", problem, { hint: "Rename or delete one." }));
      declaredIn.set(name, source);
    }
    const file = new Fields(content, "", { source, strayKeys }).readWith(readAgents);
    agents.push(...file.agents);
    defaultAgent ??= file.defaultAgent;
  }
  return { agents, defaultAgent };
}

async function readJson(path: string, source: string): Promise<Json> {
  try {
    return parseJson(await readText(path), source);
  } catch (error) {
    throw setupError(error);
  }
}

function wrongShape(source: string, shape: string): HaftError {
  return setupError(
    new HaftError("invalid_input", `${source} does not hold what it should`, { hint: `Make it ${shape}.` }),
  );
}
