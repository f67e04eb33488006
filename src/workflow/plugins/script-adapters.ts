import { errorMessage, HaftError, type JsonObject } from "../../base/index.js";
import { runQueue } from "../../jobs/index.js";
import { importScript } from "../../sources/node.js";
import { toPlainData } from "../../traces/index.js";
import type { Layout } from "../layout.js";
import type { Results } from "../results.js";
import { fromJson, toJson, type Value } from "../values/value.js";
import type { AdapterContext, AdapterModule, SinkAdapter, SourceAdapter } from "./adapters.js";

/** The adapters that a TypeScript or JavaScript module exports, alone or in a list. */
export async function loadScriptAdapters(path: string, layout: Layout): Promise<AdapterModule> {
  const exported = Object.values(await importScript(path)).flat() as Partial<SourceAdapter & SinkAdapter>[];
  const check = async (): Promise<void> => {};
  const run = async (
    work: (context: AdapterContext) => unknown,
    config: JsonObject,
    results: Results,
    signal: AbortSignal,
  ): Promise<Value> => {
    const get: AdapterContext["get"] = (name) => {
      const value = results.find(name);
      return value === undefined ? undefined : toJson(value);
    };
    try {
      // The queue stops waiting at a deadline, even if the adapter ignores its signal.
      const context = { config, get, project: layout.project, signal };
      const [given] = await runQueue([context], async (each) => work(each), { concurrency: 1, signal });
      return fromJson(toPlainData(given, "the adapter's result"));
    } catch (cause) {
      signal.throwIfAborted();
      throw new HaftError("tool_failed", `${layout.shown(path)} failed: ${errorMessage(cause)}`, {
        hint: "Check the adapter.",
        cause,
      });
    }
  };
  return {
    sources: exported
      .filter((each): each is SourceAdapter => typeof each?.sourceType === "string" && typeof each.load === "function")
      .map((source) => [
        source.sourceType,
        { check, load: (...rest) => run((context) => source.load(context), ...rest) },
      ]),
    sinks: exported
      .filter((each): each is SinkAdapter => typeof each?.sinkType === "string" && typeof each.emit === "function")
      .map((sink) => [
        sink.sinkType,
        {
          check,
          writes: sink.writes !== false,
          emit: async (value, ...rest) => ({
            value: await run((context) => sink.emit(toJson(value), context), ...rest),
          }),
        },
      ]),
  };
}
