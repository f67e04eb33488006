import { errorMessage, HaftError, type Json, type JsonObject } from "../../base/index.js";
import { startPython } from "../../sources/node.js";
import { type Env, readText } from "../../system/node.js";
import type { Tool } from "../../tools/index.js";
import type { Layout } from "../layout.js";
import type { Results } from "../results.js";
import { readValue, writeValue } from "../values/json-text.js";
import type { Value } from "../values/value.js";
import type { AdapterModule } from "./adapters.js";
import { SentResults } from "./sent-results.js";

/** What assets/python/workspace_module.py says of a file. */
interface Description {
  tools: { name: string; description: string; schema: JsonObject; confirm: boolean }[];
  sources: string[];
  sinks: Record<string, { writes: boolean }>;
}

export interface PythonModule extends AdapterModule {
  tools: Tool[];
  close(): Promise<void>;
}

/** A file of the workspace, or `module:attribute` of the Python installation. */
export type PythonTarget = { path: string } | { module: string };

/** Imports a file written for tool-agents in a Python process of its own. */
export async function loadPythonModule(
  target: PythonTarget,
  options: { layout?: Layout; env: Env; resultsAs?: "text" | "json" },
): Promise<PythonModule> {
  const { layout, env, resultsAs = "text" } = options;
  const path = "path" in target ? target.path : "-";
  const source = "path" in target ? (layout?.shown(path) ?? path) : target.module;
  const text = "path" in target ? await readText(path) : "";
  const load = { workspace: true, ...("module" in target && target) };
  const runner = await startPython({ path, source, text, options: { env } }, { cwd: layout?.project, load });
  const ask = (action: string, args: JsonObject, signal?: AbortSignal): Promise<Json> =>
    runner.call({ function: action, args, context: [] }, signal);
  // Each process of the workflow has its own `config` object, and so its own adapter in Python.
  const slots = new Map<JsonObject, number>();
  const sent = new SentResults();
  const askAdapter = async (
    action: string,
    args: JsonObject & { config: JsonObject },
    results?: Results,
    signal?: AbortSignal,
  ): Promise<Value> => {
    const slot = slots.get(args.config) ?? slots.size;
    slots.set(args.config, slot);
    const send = (isWhole: boolean): Promise<Json> =>
      ask(action, { ...args, slot, ...(results && { results: sent.messageFor(results, isWhole) }) }, signal);
    try {
      // Python lacks an earlier message if it was restarted, or if this call overtook another.
      return readValue(String((await send(false)) ?? (await send(true))));
    } catch (cause) {
      signal?.throwIfAborted();
      throw new HaftError("tool_failed", `${source} failed: ${errorMessage(cause)}`, {
        hint: "Check the adapter.",
        cause,
      });
    }
  };
  const check = (kind: string) => async (config: JsonObject) => void (await askAdapter("check", { kind, config }));
  const found = (await ask("describe", {})) as unknown as Description;
  return {
    tools: found.tools.map(({ name, description, schema, confirm }) => ({
      ...{ name, description, inputSchema: schema, needsApproval: confirm },
      execute: (args, how) => ask("run_tool", { name, args: args as JsonObject, form: resultsAs }, how?.signal),
    })),
    sources: found.sources.map((type) => [
      type,
      {
        check: check("source"),
        load: (config, results, signal) => askAdapter("load_source", { config }, results, signal),
      },
    ]),
    sinks: Object.entries(found.sinks).map(([type, { writes }]) => [
      type,
      {
        writes,
        check: check("sink"),
        async emit(given, config, results, signal) {
          const answer = await askAdapter("emit", { config, value: writeValue(given) }, results, signal);
          const [value, printed] = answer as [Value, string];
          return { value, printed };
        },
      },
    ]),
    close: () => runner.close(),
  };
}
