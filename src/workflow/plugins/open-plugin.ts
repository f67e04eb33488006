import { basename } from "node:path";
import { HaftError } from "../../base/index.js";
import { closeTools, loadTools } from "../../sources/node.js";
import { type Env, readText } from "../../system/node.js";
import type { Tool } from "../../tools/index.js";
import type { Layout } from "../layout.js";
import type { AdapterModule } from "./adapters.js";
import { loadPythonModule } from "./python-module.js";
import { loadScriptAdapters } from "./script-adapters.js";

export interface OpenTools {
  tools: Tool[];
  close(): Promise<void>;
}

export interface PluginOptions {
  layout?: Layout;
  env: Env;
  warn(message: string): void;
  /** A Python tool's result reaches a model as Python prints it, as in tool-agents. `json` keeps it as data. */
  resultsAs?: "text" | "json";
}

const FOR_TOOL_AGENTS = /\bToolAgents\b|^(TOOLS\b|def create_tools\b)/m;

/** The tools of a module or of an MCP client configuration, ready to run. */
export async function openTools(path: string, options: PluginOptions): Promise<OpenTools> {
  const { layout, env, warn } = options;
  const source = layout?.shown(path) ?? path;
  // In a folder of tool-agents, a plain function is only a helper.
  const isTheirs = basename(layout?.folder ?? "") === ".tool-agents";
  if (path.endsWith(".py") && (isTheirs || FOR_TOOL_AGENTS.test(await readText(path))))
    return withTools(await loadPythonModule({ path }, options), source);
  shareVariables(options);
  const tools = await loadTools(path, { execute: true, env, onWarning: warn });
  if (tools.some((tool) => tool.execute)) return { tools, close: () => closeTools(tools) };
  throw new HaftError("invalid_tools", `${source} describes tools, but has nothing that runs them`, {
    hint: "Give each an execute, or make the file an MCP client configuration.",
  });
}

/** The tools of `module:attribute` in Python, or of a file. */
export async function openModuleTools(name: string, options: PluginOptions): Promise<OpenTools> {
  if (/^[\w.]+:[\w.]+$/.test(name)) return withTools(await loadPythonModule({ module: name }, options), name);
  if (/\.(py|json|[cm]?[jt]s)$/.test(name)) return openTools(name, options);
  throw new HaftError("invalid_option", `"${name}" is neither module:attribute nor a file of tools`, {
    hint: "Write it as my_package.tools:create_tools.",
  });
}

export async function openAdapters(
  path: string,
  options: PluginOptions & { layout: Layout },
): Promise<AdapterModule & { close?(): Promise<void> }> {
  if (path.endsWith(".py")) return loadPythonModule({ path }, options);
  shareVariables(options);
  return loadScriptAdapters(path, options.layout);
}

async function withTools(module: OpenTools, source: string): Promise<OpenTools> {
  if (module.tools.length > 0) return module;
  await module.close();
  throw new HaftError("invalid_tools", `${source} has no tools`, {
    hint: "Define TOOLS or create_tools(), or bind FunctionTool objects at its top level.",
  });
}

/** A module that runs in this process looks for its keys in `process.env`, unless the caller gave other variables. */
function shareVariables({ layout, env }: PluginOptions): void {
  if ((layout?.options.env ?? process.env) !== process.env) return;
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] ??= value;
}
