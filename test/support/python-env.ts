import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { cacheFolder, withLock } from "../../src/system/node.js";

export const run = promisify(execFile);

/** A folder in Haft's cache that `install` fills once. An install that was cut short is done again. */
export async function installedOnce(name: string, recipe: string[], install: (folder: string) => Promise<unknown>) {
  const hash = createHash("sha256").update(recipe.join("\n")).digest("hex").slice(0, 10);
  const folder = join(cacheFolder(), "test-installs", `${name}-${hash}`);
  await withLock(folder, async () => {
    if (existsSync(join(folder, "installed"))) return;
    await rm(folder, { recursive: true, force: true });
    await install(folder);
    await writeFile(join(folder, "installed"), recipe.join("\n"));
  });
  return folder;
}

/** The `python` of an environment that holds `requirements`. */
async function pythonEnv(name: string, requirements: string[]): Promise<string> {
  const pythonIn = (folder: string) => join(folder, process.platform === "win32" ? "Scripts" : "bin", "python");
  const folder = await installedOnce(name, requirements, async (target) => {
    await run("python3", ["-m", "venv", target]);
    await run(pythonIn(target), ["-m", "pip", "install", "--quiet", "--no-compile", ...requirements]);
  });
  return pythonIn(folder);
}

/** A `python` with Pydantic AI, and its OpenAI, Anthropic and MCP clients. */
export const pydanticAiPython = () => pythonEnv("pydantic-ai", ["pydantic-ai-slim[openai,anthropic,mcp]==2.82.0"]);
