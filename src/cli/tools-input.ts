import {
  type LoadToolsOptions,
  loadToolSource,
  SOURCE_KINDS,
  type SourceKind,
  type ToolSource,
} from "../sources/node.js";
import type { Tool } from "../tools/index.js";
import type { Argument, Flag } from "./command.js";
import type { Io } from "./io.js";

const MOST_WARNINGS = 10;

export const toolsArgument = {
  help: "Tool definitions (JSON, JSON Lines, YAML), a .ts or .py file, an MCP client configuration, or - for stdin",
} as const satisfies Argument;

/** Use it as `from: fromFlag`. */
export const fromFlag = {
  type: "string",
  value: "KIND",
  choices: SOURCE_KINDS,
  default: "auto",
  help: "What the tool file holds",
} as const satisfies Flag;

type ToolFlags = { from?: SourceKind | undefined };
type OpenOptions = Omit<LoadToolsOptions, "from" | "onWarning" | "stdin" | "env">;

/** Loads a command's TOOLS and prints the loader's warnings. After `execute`, end them with `closeTools`. */
export async function openTools(path: string, flags: ToolFlags, io: Io, options: OpenOptions = {}): Promise<Tool[]> {
  return (await openToolSource(path, flags, io, options)).tools;
}

/** As `openTools`, with each MCP server's instructions and its tools under their own names. */
async function openToolSource(path: string, flags: ToolFlags, io: Io, options: OpenOptions = {}): Promise<ToolSource> {
  const warnings: string[] = [];
  try {
    return await loadToolSource(path, {
      ...options,
      from: flags.from,
      env: io.env,
      stdin: path === "-" ? io.stdin : undefined,
      onWarning: (message) => warnings.push(message),
    });
  } finally {
    printWarnings(warnings, io);
  }
}

function printWarnings(warnings: readonly string[], io: Io): void {
  const distinct = [...new Set(warnings)];
  for (const warning of distinct.slice(0, MOST_WARNINGS)) io.warn(warning);
  if (distinct.length > MOST_WARNINGS) io.warn(`and ${distinct.length - MOST_WARNINGS} more about the same file`);
}
