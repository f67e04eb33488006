import { inspect } from "node:util";
import { describeError, isHaftError } from "../base/index.js";
import { isSwitchedOn } from "../system/node.js";
import { type Connections, Workspace } from "../workflow/node.js";
import { type Argument, type Command, EXIT, exitCodeOf, type Flag, type FlagValues, type Outcome } from "./command.js";
import { fetchOptions } from "./fetch-progress.js";
import type { Io } from "./io.js";
import { endpointFetch } from "./model-flags.js";

/** They may also stand before the command, as they do in tool-agents. */
export const workspaceFlags = {
  workspace: {
    type: "string",
    value: "DIR",
    help: "The workspace folder (default: the nearest .haft or .tool-agents)",
  },
  envFile: { type: "string", value: "FILE", help: "Read this in place of the workspace's .env" },
  traceback: { type: "boolean", help: "The same as --debug" },
} as const satisfies Record<string, Flag>;

/** What a workflow may touch. */
export const permissionFlags = {
  allowWrites: { type: "boolean", help: "Let sinks write files in the project and send requests" },
  allowPath: { type: "list", value: "PATH", help: "A file or folder outside the project that may be used" },
  allowHost: { type: "list", value: "HOST", help: "A host that an http sink may reach though a model chose it" },
} as const satisfies Record<string, Flag>;

export type WorkspaceFlags = Partial<FlagValues<typeof workspaceFlags>>;

export function openWorkspace({ workspace, envFile }: WorkspaceFlags, io: Io): Promise<Workspace> {
  return Workspace.discover({ folder: workspace, envFile, env: io.env });
}

/** How commands reach a workflow's models: through the proxy variables, and fetching the embedded one if need be. */
export function modelOptions(io: Io): Connections {
  const { download, onProgress } = fetchOptions(io);
  return { fetchFor: (url) => endpointFetch(url, io.env), local: { download, onProgress } };
}

/** Prints an error, and gives the exit code of tool-agents: 2 for a fault of the workspace or the flags, else 1. */
function reportFailure(error: unknown, flags: WorkspaceFlags & { debug?: boolean }, io: Io): number {
  if (exitCodeOf(error) === EXIT.interrupted) {
    io.note("interrupted");
    return EXIT.interrupted;
  }
  const showsStack = flags.traceback || flags.debug || isSwitchedOn("DEBUG", io.env);
  io.note(showsStack ? inspect(error) : `error: ${describeError(error)}`);
  return isHaftError(error) && (error.code === "usage" || error.details.setup) ? EXIT.usage : EXIT.checkFailed;
}

/** With `--json-output` a failure is a JSON document too, so that a script can always read what is printed. */
export function failureOutcome(
  error: unknown,
  flags: WorkspaceFlags & { debug?: boolean; jsonOutput?: boolean },
  io: Io,
  runId?: string,
): Outcome {
  const exitCode = reportFailure(error, flags, io);
  if (!flags.jsonOutput) return { exitCode };
  const known = isHaftError(error) ? error : undefined;
  const { code, message } =
    exitCode === EXIT.interrupted
      ? { code: "interrupted", message: "interrupted" }
      : { code: known?.code ?? "internal", message: describeError(error) };
  return { exitCode, json: { error: { code, message, where: known?.details.where ?? null }, run_id: runId ?? null } };
}

export function withWorkflowExits<Args extends Record<string, Argument>, Flags extends Record<string, Flag>>(
  command: Command<Args, Flags>,
): Command<Args, Flags> {
  return {
    ...command,
    run: (input) => command.run(input).catch((error) => failureOutcome(error, input.flags as WorkspaceFlags, input.io)),
  };
}
