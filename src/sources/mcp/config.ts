import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import {
  describeError,
  HaftError,
  isObject,
  type Json,
  type JsonObject,
  parseJson,
  unknownIdError,
} from "../../base/index.js";
import { type Env, parseEnvFile, type ReadOptions, readText, sourceName } from "../../system/node.js";
import { expandVariables, type Variables } from "./variables.js";

export interface StdioServer {
  name: string;
  command: string;
  args?: readonly string[];
  /** Added to the few safe variables (PATH, HOME) that every server gets. */
  env?: Env;
  cwd?: string;
}

export interface HttpServer {
  name: string;
  url: string;
  headers?: Record<string, string>;
  /** Without it, Streamable HTTP is tried first and then the older SSE transport. */
  type?: "http" | "sse";
}

export type McpServer = StdioServer | HttpServer;

export interface McpConfigOptions extends ReadOptions {
  /** Reads this server alone, even if it is disabled. */
  server?: string | undefined;
  env?: Env | undefined;
  /** An entry that cannot be read is warned of and left out, unless no other can be read either. */
  skipsBroken?: boolean | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

const EXAMPLE = 'Each server needs a "command" or a "url", as in {"mcpServers": {"files": {"command": "npx"}}}.';

/** The servers of a Claude, Cursor, VS Code or portable configuration file, with their variables filled in. */
export async function loadMcpConfig(path: string, options: McpConfigOptions = {}): Promise<McpServer[]> {
  return readMcpConfig(parseJson(await readText(path, options), sourceName(path)), path, options);
}

export async function readMcpConfig(document: Json, path: string, options: McpConfigOptions): Promise<McpServer[]> {
  const { server, env = process.env, onWarning: warn = () => {} } = options;
  const source = sourceName(path);
  const entries = serverEntries(document);
  if (!entries || !isObject(document)) throw invalid(`${source} is not an MCP client configuration`);
  if (server !== undefined && !Object.hasOwn(entries, server)) {
    throw unknownIdError("MCP server", server, Object.keys(entries));
  }
  const { inputs } = isObject(document.mcp) ? document.mcp : document;
  const shared = { env, warn, workspace: workspaceOf(path), inputs: [inputs].flat().filter(isObject) };
  const chosen = Object.entries(entries).filter(([name, entry]) => (server ? name === server : !isDisabled(entry)));
  const outcomes = await Promise.allSettled(
    chosen.map(([name, entry]) => readServer(name, entry, { ...shared, subject: `${source}: server "${name}"` })),
  );
  const maySkip = options.skipsBroken && outcomes.some(({ status }) => status === "fulfilled");
  return outcomes.flatMap((outcome) => {
    if (outcome.status === "fulfilled") return [outcome.value];
    if (!maySkip) throw outcome.reason;
    warn(`a server is left out: ${describeError(outcome.reason)}`);
    return [];
  });
}

/** The servers of an MCP client configuration, by name; `undefined` for any other document. */
export function serverEntries(document: Json | undefined): JsonObject | undefined {
  if (!isObject(document)) return undefined;
  const { mcpServers, servers, mcp, context_servers } = document;
  const named = [mcpServers, servers, isObject(mcp) ? mcp.servers : undefined, context_servers].find(isObject);
  if (named) return named;
  // A plugin's .mcp.json has no wrapper.
  const entries = Object.values(document);
  const isServer = (entry: Json): boolean =>
    isObject(entry) && (typeof entry.command === "string" || (typeof entry.url === "string" && "type" in entry));
  return entries.length > 0 && entries.every(isServer) ? document : undefined;
}

function isDisabled(entry: Json): boolean {
  return isObject(entry) && (entry.disabled === true || entry.enabled === false);
}

/** The project that a configuration belongs to. One in the home folder serves whichever project is open. */
function workspaceOf(path: string): string {
  if (path === "-") return process.cwd();
  const folder = dirname(resolve(path));
  if (![".vscode", ".cursor"].includes(basename(folder))) return folder;
  return dirname(folder) === homedir() ? process.cwd() : dirname(folder);
}

async function readServer(name: string, entry: Json, variables: Variables): Promise<McpServer> {
  const { subject, workspace } = variables;
  if (!isObject(entry)) throw invalid(`${subject} is not an object`);
  const expand = (value: Json): string => expandVariables(String(value), variables);
  const expandAll = (field: "env" | "headers"): Record<string, string> => {
    const values = entry[field] ?? {};
    if (!isObject(values))
      throw invalid(`${subject} has a "${field}" that is not an object`, "Write it as names and values.");
    return Object.fromEntries(
      Object.entries(values).flatMap(([key, value]) => (value === null ? [] : [[key, expand(value)]])),
    );
  };

  if (typeof entry.command !== "string" || entry.command === "") {
    return { name, ...readAddress(entry, expand, subject), headers: expandAll("headers") };
  }
  if (!Array.isArray(entry.args ?? []))
    throw invalid(`${subject} has "args" that are not a list`, "Give each word as an item.");
  const command = expand(entry.command);
  const args = ((entry.args ?? []) as Json[]).map(expand);
  const fromFile = entry.envFile ? await parseEnvFile(await readText(resolve(workspace, expand(entry.envFile)))) : {};
  const cwd = entry.cwd ? resolve(workspace, expand(entry.cwd)) : startingFolder([command, ...args], workspace);
  return { name, command, args, cwd, env: { ...fromFile, ...expandAll("env") } };
}

function readAddress(entry: JsonObject, expand: (value: Json) => string, subject: string): Omit<HttpServer, "name"> {
  const given = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if (typeof given !== "string") throw invalid(`${subject} has no command and no url`);
  const url = expand(given);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw invalid(`${subject} has a url that is not an HTTP address`, "Start it with https:// or http://.");
  }
  return entry.type === "sse" ? { url, type: "sse" } : { url };
}

/** Editors start servers in the project's folder, but other clients start them in the current one. */
function startingFolder(words: readonly string[], workspace: string): string {
  const isOnlyHere = (word: string): boolean =>
    /[./]/.test(word) && existsSync(word) && !existsSync(resolve(workspace, word));
  return words.some(isOnlyHere) ? process.cwd() : workspace;
}

function invalid(message: string, hint = EXAMPLE): HaftError {
  return new HaftError("invalid_input", message, { hint });
}
