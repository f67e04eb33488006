import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { HaftError, limit, limitError } from "../base/index.js";
import { type Env, packageFile } from "./paths.js";

const STDERR_KEPT = 4000;
const GRACE_MS = 1000;

/** The Python 3 to run users' files with: `HAFT_PYTHON`, else the first on the PATH. */
export async function findPython(env: Env = process.env): Promise<string> {
  const { spawnSync } = await loadSpawners();
  // The installer for Windows puts only its launcher on the PATH.
  const usual = process.platform === "win32" ? ["python3", "python", "py"] : ["python3", "python"];
  const candidates = env.HAFT_PYTHON ? [env.HAFT_PYTHON] : usual;
  const found = candidates.find((name) =>
    /^Python 3/.test(spawnSync(name, ["--version"], { env, encoding: "utf8" }).stdout),
  );
  if (found) return found;
  throw new HaftError("missing_dependency", `Python 3 was not found (tried ${candidates.join(", ")})`, {
    hint: "Install it, or set HAFT_PYTHON to its path.",
  });
}

export interface LineProcessOptions {
  command: string;
  args: readonly string[];
  cwd?: string | undefined;
  /** The child's whole environment. */
  env: Env;
  /** Also ends whatever the child starts, even if this process is killed. The child then has no terminal. */
  wholeTree?: boolean | undefined;
  onLine(line: string): void;
  onStderr?: ((text: string) => void) | undefined;
  /** Called once, with words such as "exited with code 1". */
  onEnd(how: string): void;
}

/** How to ask each running child to stop. */
const running = new Map<ChildProcessWithoutNullStreams, () => void>();

function stopRunning(): void {
  // A launcher such as npx passes SIGTERM on to the real server, which SIGKILL would leave behind.
  for (const stop of running.values()) stop();
}

/** A child that is spoken to in lines. It ends when this process does, and keeps it alive only while `busy`. */
export class LineProcess {
  /** The last of what the child wrote to standard error, which usually says why it failed. */
  stderrTail = "";
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ended: Promise<void>;
  readonly #kill: (signal: NodeJS.Signals) => void;
  #failure: string | undefined;

  /** Rejects with the system's error when the program cannot be started. */
  static async start(options: LineProcessOptions): Promise<LineProcess> {
    const spawn = await loadSpawn();
    const { adoptTree, signalChild, signalTree } = await import("./process-tree.js");
    const { command, args, cwd, env, wholeTree = false } = options;
    const detached = wholeTree && process.platform !== "win32";
    const child = spawn(command, args, { cwd, env, detached, windowsHide: true });
    await once(child, "spawn");
    if (wholeTree) adoptTree(child);
    if (running.size === 0) process.on("exit", stopRunning);
    running.set(child, () => signalChild(child, "SIGTERM"));
    return new LineProcess(child, options, (signal) => (wholeTree ? signalTree : signalChild)(child, signal));
  }

  private constructor(
    child: ChildProcessWithoutNullStreams,
    options: LineProcessOptions,
    kill: (signal: NodeJS.Signals) => void,
  ) {
    this.#child = child;
    this.#kill = kill;
    // A write to a child that has gone is reported by its exit.
    child.stdin.on("error", () => {});
    child.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderrTail = (this.stderrTail + text).slice(-STDERR_KEPT);
      options.onStderr?.(text);
    });
    this.#readLines(options.onLine);
    this.#ended = this.#waitForEnd().then(options.onEnd);
    this.busy = false;
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  set busy(busy: boolean) {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, stdin as Socket, stdout as Socket, stderr as Socket]) {
      if (busy) handle.ref();
      else handle.unref();
    }
  }

  send(line: string): void {
    this.#child.stdin.write(`${line}\n`);
  }

  /** Closes the child's input, then insists with SIGTERM and SIGKILL. */
  async stop(): Promise<void> {
    this.#child.stdin.end();
    const timers = [
      setTimeout(() => this.#kill("SIGTERM"), GRACE_MS),
      setTimeout(() => this.#kill("SIGKILL"), 2 * GRACE_MS),
    ];
    this.busy = true;
    await this.#ended;
    timers.forEach(clearTimeout);
  }

  #readLines(onLine: (line: string) => void): void {
    let partial = "";
    this.#child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) onLine(line);
      if (partial.length <= limit("replyBytes")) return;
      const { message, hint } = limitError("replyBytes", "a message that");
      this.#failure = `was stopped for ${message}. ${hint.replace(/\.$/, "")}`;
      this.#child.stdout.destroy();
      this.#kill("SIGKILL");
    });
  }

  async #waitForEnd(): Promise<string> {
    const child = this.#child;
    await new Promise<void>((resolve) => {
      child.once("close", () => resolve());
      // A grandchild that holds the pipes would put off "close" for ever.
      child.once("exit", () => setTimeout(resolve, GRACE_MS / 4));
    });
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    running.delete(child);
    if (running.size === 0) process.off("exit", stopRunning);
    return (
      this.#failure ?? (child.signalCode ? `was ended by ${child.signalCode}` : `exited with code ${child.exitCode}`)
    );
  }
}

type Spawners = Pick<typeof import("node:child_process"), "spawn" | "spawnSync">;

export async function loadSpawn(): Promise<Spawners["spawn"]> {
  return (await loadSpawners()).spawn;
}

async function loadSpawners(): Promise<Spawners> {
  if (process.platform !== "win32") return import("node:child_process");
  // On Windows, npx and its like are .cmd scripts, which Node's own spawn refuses.
  const { spawn, sync } = (await import("node:module")).createRequire(packageFile("package.json"))("cross-spawn");
  return { spawn, spawnSync: sync };
}
