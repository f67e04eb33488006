import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";

const IS_WINDOWS = process.platform === "win32";

/** Keeps the last list of process groups that it is sent, and ends them when its input closes. */
const REAPER = `while read -r line; do groups=$line; done
[ -z "$groups" ] && exit
kill -s TERM -- $groups; sleep 1; kill -s KILL -- $groups`;

const leaders = new Set<ChildProcess>();
let reaper: Socket | undefined;

/**
 * Ends what `child` has started when it exits, and all of them when this process does. Nothing can be run here on
 * SIGKILL, so that is left to a shell, which sees its input close. Outside Windows the child must be `detached`.
 */
export function adoptTree(child: ChildProcess): void {
  // Windows has no process groups to adopt. It ends direct children with this process, and `signalTree` the rest.
  if (IS_WINDOWS) return;
  leaders.add(child);
  tellReaper();
  child.once("exit", () => {
    signalTree(child, "SIGKILL");
    leaders.delete(child);
    tellReaper();
  });
}

/** Signals a child and whatever it has started, such as the real server behind `npx` or a shell. */
export function signalTree(child: ChildProcess, signal: NodeJS.Signals): void {
  const { pid } = child;
  // Windows soon gives the id of a process that has ended to another.
  if (pid === undefined || (IS_WINDOWS && child.exitCode !== null)) return;
  try {
    if (IS_WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
    else process.kill(-pid, signal);
  } catch {
    // They have all gone already.
  }
}

/** Signals a child that leads no group. On Windows it may be a shell in front of the real program, which must go too. */
export function signalChild(child: ChildProcess, signal: NodeJS.Signals): void {
  if (IS_WINDOWS) signalTree(child, signal);
  else child.kill(signal);
}

function tellReaper(): void {
  if (!reaper) {
    const shell = spawn("/bin/sh", ["-c", REAPER], { detached: true, stdio: ["pipe", "ignore", "ignore"], cwd: "/" });
    // An image with no shell still has the orderly ways of stopping.
    shell.on("error", () => {}).unref();
    reaper = (shell.stdin as Socket).on("error", () => {}).unref();
  }
  reaper.write(`${[...leaders].map(({ pid }) => `-${pid}`).join(" ")}\n`);
  if (leaders.size > 0) return;
  reaper.end();
  reaper = undefined;
}
