import { spawn } from "node:child_process";
import type { Env } from "../system/node.js";
import { splitCommand } from "./mcp-flags.js";

/** On Windows, `start` would have a shell read the address. */
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Tries `BROWSER`, or else the system's own opener. There may be none, so print the address too. */
export function openBrowser(url: URL, env: Env): void {
  const [command = "", ...args] = env.BROWSER?.trim()
    ? splitCommand(env.BROWSER)
    : (OPENERS[process.platform] ?? ["xdg-open"]);
  try {
    spawn(command, [...args, url.href], { env, stdio: "ignore", detached: true })
      .on("error", () => {})
      .unref();
  } catch {
    // Windows refuses a .cmd script, and going through its shell would let the address be read as a command.
  }
}
