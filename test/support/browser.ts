import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Browser, chromium } from "playwright-core";

const PROGRAM = fileURLToPath(new URL("../../dist/cli/bin.js", import.meta.url));
const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];

/** The browser that `HAFT_CHROMIUM` names, or else the one on PATH. Playwright downloads none. */
export function launchChromium(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const executablePath = process.env.HAFT_CHROMIUM || onPath;
  if (!executablePath) throw new Error("Install Chromium, or set HAFT_CHROMIUM to its path.");
  return chromium.launch({ executablePath });
}

/** The built `haft serve` on a free port, with none of the user's settings or keys. */
export async function startServe(flags: string[] = [], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [PROGRAM, "serve", "--port", "0", "--json", ...flags], { env });
  const exited = once(child, "exit");
  const printed = { stdout: "", stderr: "" };
  child.stderr.on("data", (text) => (printed.stderr += text));
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", (text) => {
      printed.stdout += text;
      const [, found] = /"url": ?"(.+?)"/.exec(printed.stdout) ?? [];
      if (found) resolve(found);
    });
    exited.then(() => reject(new Error(`haft serve ended: ${printed.stderr}`)), reject);
  });
  async function stop(): Promise<void> {
    child.kill("SIGKILL");
    await exited;
  }
  return { url, stop };
}
