import type { ChildProcess, SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { errorMessage, HaftError } from "../base/index.js";
import { systemErrorCode } from "./file-errors.js";
import { loadSpawn } from "./processes.js";

const PASSED_ON = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Starts a program that this one stands in for: signals are passed on, and `exitCode` is what a shell would report. */
export async function startChild(
  command: string,
  args: readonly string[],
  options: SpawnOptions,
): Promise<{ child: ChildProcess; exitCode: Promise<number> }> {
  const { signalChild } = await import("./process-tree.js");
  const child = (await loadSpawn())(command, args, options);
  const cannotStart = (cause: unknown): never => {
    const reason = systemErrorCode(cause) === "ENOENT" ? "it was not found" : errorMessage(cause);
    throw new HaftError("missing_dependency", `cannot start ${command}: ${reason}`, {
      hint: "Check the command.",
      cause,
    });
  };
  await once(child, "spawn").catch(cannotStart);
  const passOn = (signal: NodeJS.Signals): void => signalChild(child, signal);
  for (const signal of PASSED_ON) process.on(signal, passOn);
  // On Windows a shell starts first, so a missing program shows only here.
  const exitCode = once(child, "exit")
    .then(([code, signal]) => code ?? 128 + constants.signals[signal as NodeJS.Signals], cannotStart)
    .finally(() => {
      for (const name of PASSED_ON) process.off(name, passOn);
    });
  return { child, exitCode };
}
