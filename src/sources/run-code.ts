import { readText } from "../system/node.js";
import type { PythonRunner, PythonSetup } from "./python/runner.js";
import type { SourceFile } from "./tool-source.js";

/** Imports a Python file in a process of its own. */
export async function startPython(file: SourceFile, setup: PythonSetup): Promise<PythonRunner> {
  return (await import("./python/runner.js")).PythonRunner.start(file, setup);
}

/** Runs a TypeScript or JavaScript file, and returns its exports. */
export async function importScript(path: string): Promise<Record<string, unknown>> {
  const { importModule } = await import("./typescript/import-module.js");
  return importModule({ path, source: path, text: await readText(path), options: {} });
}
