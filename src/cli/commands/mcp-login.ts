import { existsSync } from "node:fs";
import { printable } from "../../base/index.js";
import { type HttpServer, loginToMcp, logoutOfMcp } from "../../sources/node.js";
import { defineCommand } from "../command.js";
import type { Io } from "../io.js";
import { chooseServer } from "../mcp-flags.js";
import { openBrowser } from "../open-browser.js";
import { usageError } from "../parse-arguments.js";
import { refuseStray } from "../search-flags.js";

const USUAL_CONFIGS = [".mcp.json", "mcp.json", ".cursor/mcp.json", ".vscode/mcp.json"];

export const command = defineCommand({
  details: "The tokens go in a file that only you can read. Every command that connects to that URL then uses them.",
  examples: ["haft mcp login https://mcp.example.com/mcp", "haft mcp login tracker --config servers.json"],
  args: { server: { help: "The server's URL, or its name in --config" } },
  flags: {
    config: {
      type: "string",
      value: "FILE",
      help: `An MCP client's configuration (default ${USUAL_CONFIGS.join(", ")})`,
    },
    scope: { type: "list", commas: true, help: "The scopes to ask for, in place of the server's choice" },
    clientId: { type: "string", value: "ID", help: "A client that you registered, if the server needs one" },
    clientSecretEnv: { type: "string", value: "NAME", help: "The variable that holds that client's secret" },
    port: {
      type: "integer",
      min: 0,
      max: 65_535,
      help: "The port of http://127.0.0.1:PORT/callback (default a free one)",
    },
    browser: { type: "switch", help: "With --no-browser, only print the address to open" },
    timeout: {
      type: "number",
      value: "SECONDS",
      min: 0.001,
      max: 86_400,
      default: 300,
      help: "How long to wait for the browser",
    },
    logout: { type: "boolean", help: "Forget the login" },
  },
  async run({ args, flags, io }) {
    const server = await findServer(args.server, flags.config, io);
    const name = printable(server.name);
    if (flags.logout) {
      const removed = await logoutOfMcp(server);
      return {
        json: { server: server.name, removed },
        text: removed ? `Logged out of ${name}.` : `There was no login to ${name}.`,
      };
    }
    if (flags.clientId === undefined) refuseStray(flags, ["clientSecretEnv"], "--client-id");
    const clientSecret = flags.clientSecretEnv && io.env[flags.clientSecretEnv];
    if (flags.clientSecretEnv !== undefined && !clientSecret) {
      throw usageError("the variable that --client-secret-env names is not set", "Put the secret in it.");
    }
    const login = await loginToMcp(server, {
      scope: flags.scope?.join(" "),
      clientId: flags.clientId,
      clientSecret,
      port: flags.port,
      timeoutMs: flags.timeout * 1000,
      signal: io.interruption(),
      open(url) {
        io.note(`To log in to ${name}, open:\n${url.href}`);
        if (flags.browser !== false) openBrowser(url, io.env);
      },
    });
    const lasting = login.renewable ? "" : " The server gave no refresh token, so log in again when it expires.";
    return { json: login, text: `Logged in to ${name}. The tokens are in ${login.path}.${lasting}` };
  },
});

async function findServer(word: string, given: string | undefined, io: Io): Promise<HttpServer> {
  const isUrl = /^https?:\/\//i.test(word);
  const config = isUrl ? undefined : (given ?? USUAL_CONFIGS.find(existsSync));
  if (!isUrl && config === undefined) {
    throw usageError(`"${word}" is not a URL`, "Give one, or name the file that has this server with --config.");
  }
  const server = await chooseServer(
    isUrl ? [word] : [],
    { config, server: isUrl ? undefined : word, header: undefined },
    io,
  );
  if ("url" in server) return server;
  throw usageError(`MCP server "${word}" runs on this machine, and has no login`, 'Give it its keys under "env".');
}
