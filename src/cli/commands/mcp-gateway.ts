import { existsSync } from "node:fs";
import { HaftError, plural } from "../../base/index.js";
import { STRICTNESSES } from "../../guard/index.js";
import { runGateway } from "../../mcp/node.js";
import { accessRules, serverKey, setting, untilStopped } from "../../system/node.js";
import { defineCommand, type FlagValues } from "../command.js";
import { gatewayLock, gatewayServers } from "../gateway-config.js";
import type { Io } from "../io.js";
import { usageError } from "../parse-arguments.js";
import { checkOutputs } from "../score-flags.js";
import { openSearch, refuseStray, retrieverFlags } from "../search-flags.js";

const DEFAULT_PORT = 8808;
const pattern = { type: "list", commas: true, value: "PATTERN" } as const;

const httpFlags = {
  host: { type: "string", help: "The address to bind (default 127.0.0.1); any other needs a key" },
  port: { type: "integer", min: 0, max: 65_535, help: `The port (default ${DEFAULT_PORT}); 0 takes a free one` },
  apiKeyEnv: { type: "string", value: "NAME", help: "The variable that holds the key that clients must send" },
  allowedHost: { type: "list", commas: true, value: "NAME", help: "Another name by which clients reach it" },
  cors: { type: "list", commas: true, value: "ORIGIN", help: "Let this site's pages call the gateway" },
} as const;

export const command = defineCommand({
  details:
    "Give this command to an MCP client in place of its servers. A PATTERN is a tool's name or SERVER__NAME, with * for any text.",
  examples: [
    "haft mcp gateway --config servers.json",
    "haft mcp gateway --config servers.json --deny 'delete_*' --expose read_file --record session.json",
    "haft mcp gateway --config servers.json --method hybrid --http --port 8808",
  ],
  flags: {
    config: { type: "string", value: "FILE", required: true, help: "The servers, as an MCP client's configuration" },
    allow: { ...pattern, help: "Offer only these tools" },
    deny: { ...pattern, help: "Never offer these tools" },
    expose: { ...pattern, help: "Also put these tools in the gateway's own list" },
    strictness: {
      type: "string",
      choices: STRICTNESSES,
      default: "standard",
      help: "strict also removes the guard's medium findings",
    },
    lockFile: { type: "string", value: "PATH", help: "Use this file in place of the nearest haft.lock" },
    record: { type: "string", value: "FILE", help: "Keep the calls as a trace for eval" },
    timeout: {
      type: "number",
      value: "SECONDS",
      min: 0.001,
      max: 86_400,
      default: 600,
      help: "How long a server may be silent on a call",
    },
    verbose: { type: "boolean", help: "Copy the servers' standard error to the gateway's" },
    ...retrieverFlags,
    method: {
      ...retrieverFlags.method,
      choices: ["lexical", "dense", "hybrid"],
      help: "Search by keywords, by meaning, or by both",
    },
    http: { type: "boolean", help: "Serve Streamable HTTP at /mcp, in place of stdio" },
    ...httpFlags,
  },
  async run({ flags, io }) {
    if (!flags.http) refuseStray(flags, Object.keys(httpFlags) as (keyof typeof httpFlags)[], "--http");
    if (!flags.http && flags.config === "-")
      throw usageError("standard input is for the client", "Give --config a file.");
    const http = flags.http ? httpOptions(flags, io) : undefined;
    const servers = await gatewayServers(flags.config, http?.port, io);
    const lock = gatewayLock(flags.config, flags.lockFile);
    if (flags.lockFile !== undefined && !existsSync(lock.path)) {
      throw new HaftError("file_not_found", `there is no lock file at ${lock.path}`, {
        hint: "Pin the tools first, with `haft mcp accept`.",
      });
    }
    await checkOutputs([flags.record], [flags.config, lock.path]);
    const { method, fusion, minSimilarity, embedder, embedderUrl, embedderKeyEnv } = flags;
    const { retriever } = await openSearch(
      { method, fusion, minSimilarity, embedder, embedderUrl, embedderKeyEnv },
      io,
    );
    io.note(`Starting ${plural(servers.length, "server")}${existsSync(lock.path) ? `, held to ${lock.path}` : ""}`);

    const { calls } = await runGateway({
      ...(http ? { http } : { stdio: { input: io.stdin, output: io.stdout } }),
      servers,
      lock,
      allow: flags.allow,
      deny: flags.deny,
      expose: flags.expose,
      strictness: flags.strictness,
      record: flags.record,
      retriever: retriever ?? undefined,
      timeoutMs: flags.timeout * 1000,
      onWarning: io.warn,
      onStderr: flags.verbose
        ? (server, text) => io.note(text.trimEnd().replace(/^/gm, () => `[${server}] `))
        : undefined,
      stopped: untilStopped(io.interruption()),
    });
    if (flags.record !== undefined) io.note(`Recorded ${plural(calls, "call")} in ${flags.record}`);
    return {};
  },
});

/** The rules are those of `haft serve`, and so are the variables that set them. */
function httpOptions(flags: FlagValues<typeof httpFlags>, io: Io) {
  const { host = "127.0.0.1", port = DEFAULT_PORT, allowedHost = [], cors = [] } = flags;
  const list = (name: string): string[] => setting(name, io.env)?.match(/[^\s,]+/g) ?? [];
  const access = accessRules({
    host,
    allowedHosts: [...list("ALLOWED_HOSTS"), ...allowedHost],
    allowedOrigins: [...list("CORS"), ...cors],
    apiKey: serverKey(flags.apiKeyEnv ?? (io.env.HAFT_SERVER_KEY_ENV || undefined), io.env),
  });
  return { host, port, access, onListening: (url: string) => io.note(`Listening on ${url}`) };
}
