import { HaftError } from "../base/index.js";
import type { ByteSource, Env } from "../system/node.js";
import type { Tool } from "../tools/index.js";
import type { SourceKind } from "./detect-kind.js";

export interface LoadToolsOptions {
  /** What the file holds. The default, `auto`, detects it. */
  from?: SourceKind | undefined;
  /** Gives functions in source files, and the tools of MCP servers, an `execute`. End them with `closeTools`. */
  execute?: boolean | undefined;
  /** With `false`, a file whose tools can only be read by importing it or starting its servers is refused. */
  trustCode?: boolean | undefined;
  /** Returns an empty list where there are no tools, in place of an error. */
  allowEmpty?: boolean | undefined;
  /** Told of whatever was skipped or could not be read faithfully. */
  onWarning?: ((message: string) => void) | undefined;
  /** What the path `-` reads. The default is standard input. */
  stdin?: ByteSource | undefined;
  /** The variables for MCP configurations and child processes. The default is this process's. */
  env?: Env | undefined;
  signal?: AbortSignal | undefined;
}

export interface ServerTools {
  /** Its key in the configuration. */
  name: string;
  /** What the server asks a model to be told. */
  instructions: string | undefined;
  /** Under the server's own names for them, which another server may share. */
  tools: Tool[];
}

export interface ToolSource {
  /** A name that two servers share is `server__name` here. A server's tool has `extras.mcp_server`: `{name, tool}`. */
  tools: Tool[];
  /** Empty unless the file is an MCP client configuration. */
  servers: ServerTools[];
}

/** A file that has been read, with the options it is loaded under. */
export interface SourceFile {
  path: string;
  /** How messages name it. */
  source: string;
  text: string;
  options: LoadToolsOptions;
  /** The text came from a stranger, so no file that it imports or refers to is looked at. */
  isolated?: boolean;
}

/** Comes before anything in `file` is run. `action` says what would be done. */
export function requireTrust({ source, options }: SourceFile, action: string): void {
  if (options.trustCode !== false) return;
  throw new HaftError("untrusted_code", `reading the tools of ${source} would ${action}`, {
    hint: "Pass --trust-code if you trust it, or give a JSON file of its tools.",
  });
}
