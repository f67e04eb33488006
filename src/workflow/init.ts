import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileError, packageFile, readText, readTextIfExists } from "../system/node.js";
import { Layout, SUBFOLDERS, workspaceIn } from "./layout.js";

const IGNORED = [".env", "runs/"];
const SCHEMA = "workflow.schema.json";

export interface InitResult {
  folder: string;
  folders: string[];
  /** The files that were written. One that was there is kept. */
  files: string[];
}

/** Makes a workspace in `project`, or completes the one that is there. */
export async function initWorkspace(project = "."): Promise<InitResult> {
  const folder = workspaceIn(resolve(project)) ?? resolve(project, ".haft");
  const files: string[] = [];
  const copy = async (asset: string, name: string): Promise<void> => {
    if ((await readTextIfExists(join(folder, name))) !== undefined) return;
    await writeFile(join(folder, name), await readText(packageFile(asset)));
    files.push(name);
  };
  try {
    for (const name of SUBFOLDERS) await mkdir(join(folder, name), { recursive: true });
    const ignoreFile = (await readTextIfExists(join(folder, ".gitignore"))) ?? "";
    const lacking = IGNORED.filter((line) => !ignoreFile.split(/\r?\n/).includes(line));
    if (lacking.length > 0) {
      await appendFile(join(folder, ".gitignore"), `${/[^\n]$/.test(ignoreFile) ? "\n" : ""}${lacking.join("\n")}\n`);
      files.push(".gitignore");
    }
    if (new Layout({ folder }).members("workflows").length === 0) {
      await copy(`assets/${SCHEMA}`, SCHEMA);
      await copy("assets/templates/hello.json", "workflows/hello.json");
    }
  } catch (error) {
    throw fileError(error, "write", folder);
  }
  return { folder, folders: SUBFOLDERS, files };
}
