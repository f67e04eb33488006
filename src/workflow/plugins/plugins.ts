import { errorMessage, HaftError, nearest } from "../../base/index.js";
import { type Env, readText } from "../../system/node.js";
import type { Tool } from "../../tools/index.js";
import { allProcesses, allSteps, type Step, type ToolReference } from "../document/document.js";
import { type AdapterSpec, SINK_TYPES, SOURCE_TYPES } from "../document/io-specs.js";
import { type Layout, type Member, setupError } from "../layout.js";
import type { WorkflowFile } from "../read-workflow.js";
import type { LoadedSink, LoadedSource } from "./adapters.js";
import type { PluginOptions } from "./open-plugin.js";

/** The tools and adapters that one workflow uses. A module that it does not need is never run. */
export class Plugins {
  readonly filesUsed: string[] = [];
  readonly #options: PluginOptions & { layout: Layout };
  readonly #open: { close?(): Promise<void> }[] = [];
  readonly #byPlugin = new Map<string, Tool[]>();
  readonly #byStep = new Map<Step, Tool[]>();
  readonly #sources = new Map<string, LoadedSource>();
  readonly #sinks = new Map<string, LoadedSink>();

  constructor(layout: Layout, env: Env, warn: (message: string) => void) {
    this.#options = { layout, env, warn };
  }

  async loadFor(file: WorkflowFile): Promise<void> {
    for (const step of allSteps(file.processes)) {
      const tools = new Set<Tool>();
      for (const reference of step.tools) for (const tool of await this.#resolve(reference, file)) tools.add(tool);
      const names = [...tools].map(({ name }) => name);
      const twin = names.find((name, at) => names.indexOf(name) < at);
      if (twin) throw invalid(file, `${step.path}.tools`, `has two tools named ${twin}`, "Leave one out.");
      this.#byStep.set(step, [...tools]);
    }
    const unread = this.#options.layout.members("adapters");
    for (const process of allProcesses(file.processes)) {
      const spec = process.type === "source" ? process.source : process.type === "sink" ? process.sink : undefined;
      if (spec?.type !== "adapter") continue;
      const [known, builtIn] = process.type === "source" ? [this.#sources, SOURCE_TYPES] : [this.#sinks, SINK_TYPES];
      await this.#readAdapters(unread, spec.name, () => known.has(spec.name));
      const path = `${process.path}.${process.type}`;
      const adapter = known.get(spec.name);
      if (!adapter)
        throw unknown(file, `${path}.type`, `${process.type} type`, spec.name, [...builtIn, ...known.keys()]);
      await adapter.check(spec.config).catch((error: unknown) => {
        throw invalid(file, path, `was refused by its adapter: ${errorMessage(error)}`, "Correct it there.");
      });
    }
  }

  toolsOf(step: Step): Tool[] {
    return this.#byStep.get(step) ?? [];
  }

  source({ name }: AdapterSpec): LoadedSource {
    return this.#sources.get(name) as LoadedSource;
  }

  sink({ name }: AdapterSpec): LoadedSink {
    return this.#sinks.get(name) as LoadedSink;
  }

  async close(): Promise<void> {
    await Promise.all(this.#open.map((module) => module.close?.()));
  }

  async #resolve({ plugin, name, path }: ToolReference, file: WorkflowFile): Promise<Tool[]> {
    const members = this.#options.layout.distinctMembers("tools");
    const searched = members.filter((member) => plugin === undefined || member.name === plugin);
    if (plugin !== undefined && searched.length === 0) {
      const names = members.map((member) => member.name);
      throw unknown(file, path, "plugin", plugin, names);
    }
    const offered: { plugin: string; tool: Tool }[] = [];
    for (const member of searched)
      for (const tool of await this.#toolsIn(member)) offered.push({ plugin: member.name, tool });
    const found = offered.filter(({ tool }) => name === "*" || tool.name === name);
    if (found.length === 1 || (name === "*" && found.length > 0)) return found.map(({ tool }) => tool);
    const names = offered.map(({ tool }) => tool.name);
    if (found.length === 0) throw unknown(file, path, "tool", name, names);
    const choices = found.map((each) => `"${each.plugin}.${name}"`).join(" or ");
    throw invalid(file, path, `names ${name}, which several plugins have`, `Write ${choices}.`);
  }

  async #toolsIn({ name, path }: Member): Promise<Tool[]> {
    const loaded = this.#byPlugin.get(name);
    if (loaded) return loaded;
    const { tools } = await this.#start(path, (loader) => loader.openTools(path, this.#options));
    this.#byPlugin.set(name, tools);
    return tools;
  }

  /** Runs adapter files until one provides the type. Those that mention it come first. */
  async #readAdapters(unread: Member[], type: string, isFound: () => boolean): Promise<void> {
    if (isFound()) return;
    const texts = await Promise.all(unread.map(({ path }) => readText(path)));
    const likely = unread.filter((_, at) => texts[at]?.includes(`"${type}"`) || texts[at]?.includes(`'${type}'`));
    for (const member of new Set([...likely, ...unread])) {
      unread.splice(unread.indexOf(member), 1);
      const module = await this.#start(member.path, (loader) => loader.openAdapters(member.path, this.#options));
      for (const [name, source] of module.sources) this.#sources.set(name, source);
      for (const [name, sink] of module.sinks) this.#sinks.set(name, sink);
      if (isFound()) return;
    }
  }

  async #start<Module extends object>(
    path: string,
    open: (loader: typeof import("./open-plugin.js")) => Promise<Module>,
  ): Promise<Module> {
    const module = await open(await import("./open-plugin.js")).catch((error: unknown) => {
      throw setupError(error);
    });
    this.#open.push(module);
    this.filesUsed.push(path);
    return module;
  }
}

function invalid({ source }: WorkflowFile, path: string, problem: string, hint: string): HaftError {
  return new HaftError("invalid_workflow", `${source}: ${path} ${problem}`, { hint, details: { file: source, path } });
}

function unknown(file: WorkflowFile, path: string, kind: string, name: string, known: string[]): HaftError {
  const meant = nearest(name, known);
  const hint = meant ? `Did you mean "${meant}"?` : `There are: ${known.slice(0, 20).join(", ") || "none"}.`;
  return invalid(file, path, `names the unknown ${kind} "${name}"`, hint);
}
