import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { HaftError } from "../base/index.js";
import { lockPath } from "../guard/node.js";
import { loadMcpConfig, type McpServer } from "../sources/node.js";
import { isLoopback } from "../system/node.js";
import type { Io } from "./io.js";

/** Names the configurations of the gateways above this process. */
const CHAIN = "HAFT_GATEWAY_CHAIN";

/** The servers of a configuration, which may well be the client's own and so hold the gateway too. */
export async function gatewayServers(config: string, port: number | undefined, io: Io): Promise<McpServer[]> {
  const all = await loadMcpConfig(config, { env: io.env, onWarning: io.warn, skipsBroken: true });
  const path = realPath(config);
  const mark = createHash("sha256").update(path).digest("hex").slice(0, 12);
  const chain = io.env[CHAIN] ?? "";
  // This catches what `isSelf` cannot see, such as a script that runs the gateway.
  if (chain.includes(mark)) {
    throw new HaftError("invalid_input", `${config} starts a gateway on itself`, { hint: "Remove that entry." });
  }
  const isSelf = (server: McpServer): boolean => {
    if ("url" in server) return isLoopback(new URL(server.url).host) && new URL(server.url).port === String(port);
    const { args = [], cwd = "." } = server;
    return (
      args.includes("gateway") && args.some((word) => realPath(resolve(cwd, word.replace(/^--config=/, ""))) === path)
    );
  };
  const servers = all.filter((server) => !isSelf(server));
  if (servers.length === 0) {
    throw new HaftError("invalid_input", `${config} has no enabled server to put behind the gateway`, {
      hint: 'Add one, as in {"mcpServers": {"files": {"command": "npx", "args": [...]}}}.',
    });
  }
  return servers.map((server) =>
    "url" in server ? server : { ...server, env: { ...server.env, [CHAIN]: `${chain}:${mark}` } },
  );
}

/** A client may start the gateway in any folder, so the lock file is first looked for from the configuration's. */
export function gatewayLock(config: string, lockFile: string | undefined): { path: string; source: string } {
  const beside = lockPath(dirname(config));
  const path = lockFile ?? [beside, lockPath()].find(existsSync) ?? beside;
  return { path, source: relative(dirname(path), config).replaceAll(sep, "/") };
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}
