import { setMaxListeners } from "node:events";
import { errorMessage, isHaftError, type JsonObject } from "../../base/index.js";
import { checkUniqueNames, qualifySharedNames, readTools, type Tool } from "../../tools/index.js";
import { closedBy } from "../running-tools.js";
import type { LoadToolsOptions, ServerTools, ToolSource } from "../tool-source.js";
import type { McpServer } from "./config.js";
import { connectMcp } from "./connect.js";
import type { McpConnection } from "./connection.js";
import { mcpToolOutput } from "./tool-output.js";

/** Starts the servers side by side and lists them. They stay up only if `execute` is asked for. */
export async function loadServerTools(
  configured: readonly McpServer[],
  options: LoadToolsOptions,
): Promise<ToolSource> {
  const connections: McpConnection[] = [];
  const closeAll = async (): Promise<void> => void (await Promise.all(connections.map((one) => one.close())));
  const firstFailure = new AbortController();
  const signal = AbortSignal.any([firstFailure.signal, ...(options.signal ? [options.signal] : [])]);
  // Each server listens to it, and Node would call more than ten listeners a leak.
  setMaxListeners(0, signal);

  const listings = configured.map(async (server): Promise<ServerTools> => {
    // A list to scan or pin must hold all that a full client, such as the gateway, would be offered.
    const connection = await connectMcp(server, { signal, listener: options.execute ? undefined : {} });
    connections.push(connection);
    const tools = readServerTools(server.name, await connection.listTools({ signal }), options).map((tool) => ({
      ...tool,
      ...(options.execute && { execute: closedBy(closeAll, executor(connection, tool.name)) }),
    }));
    if (!options.execute || tools.length === 0) await connection.close();
    return { name: server.name, instructions: connection.instructions, tools };
  });

  try {
    const servers = await Promise.all(listings);
    const owners = servers.flatMap(({ name, tools }) => tools.map(() => name));
    const tools = qualifySharedNames(
      servers.flatMap((server) => server.tools),
      (index) => owners[index],
    );
    checkUniqueNames(tools, "the list of all servers' tools");
    return { tools, servers };
  } catch (error) {
    firstFailure.abort();
    await Promise.allSettled(listings);
    await closeAll();
    throw error;
  }
}

function executor(connection: McpConnection, name: string): NonNullable<Tool["execute"]> {
  return async (args, options) => mcpToolOutput(await connection.callTool(name, args as JsonObject, options));
}

/** A user cannot mend another's server, so when calling, one broken tool does not block the rest. */
export function readServerTools(
  server: string,
  definitions: JsonObject[],
  { execute, onWarning }: LoadToolsOptions,
): Tool[] {
  const options = { source: `MCP server "${server}"`, from: "mcp", allowEmpty: true, onWarning } as const;
  const read = (some: JsonObject[]): Tool[] =>
    readTools(some, options).map((tool) => ({
      ...tool,
      extras: { ...tool.extras, mcp_server: { name: server, tool: tool.name } },
    }));
  if (!execute) return read(definitions);
  return definitions.flatMap((definition) => {
    try {
      return read([definition]);
    } catch (error) {
      if (!isHaftError(error)) throw error;
      onWarning?.(`${errorMessage(error)}; it is left out`);
      return [];
    }
  });
}
