import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { getKey, HaftError, type JsonObject } from "../../base/index.js";
import type { Env } from "../../system/node.js";

export interface Variables {
  env: Env;
  workspace: string;
  /** VS Code's `inputs`, which it would ask the user for. */
  inputs: readonly JsonObject[];
  subject: string;
  warn(message: string): void;
}

/** Fills in the `${...}` variables of Cursor, VS Code and Claude Code. */
export function expandVariables(text: string, variables: Variables): string {
  const { env, workspace, subject, warn } = variables;
  const editor: Env = {
    workspaceFolder: workspace,
    workspaceRoot: workspace,
    workspaceFolderBasename: basename(workspace),
    userHome: homedir(),
    pathSeparator: sep,
    "/": sep,
  };
  return text.replace(/\$\{(?:(env|input):(?!-))?([^{}]+?)(?::-([^{}]*))?\}/g, (whole, kind, name, fallback) => {
    if (kind === "input") return inputValue(name, variables);
    const value = (kind ? undefined : getKey(editor, name)) ?? getKey(env, name);
    if (fallback !== undefined) return value || fallback;
    if (value !== undefined) return value;
    warn(`${subject} uses ${whole}, which is not set`);
    // A bare ${NAME} may be meant for a shell that the entry starts.
    return kind ? "" : whole;
  });
}

function inputValue(id: string, { env, inputs, subject }: Variables): string {
  const variable = `HAFT_INPUT_${id.toUpperCase().replace(/[^A-Z0-9]+/g, "_")}`;
  const value = env[variable] ?? inputs.find((input) => input.id === id)?.default;
  if (typeof value === "string") return value;
  throw new HaftError("invalid_input", `${subject} needs the input "${id}", which VS Code would ask for`, {
    hint: `Set ${variable} to its value.`,
  });
}
