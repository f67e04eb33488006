import { HaftError } from "../../../base/index.js";
import type { HttpServer } from "../config.js";
import type { LoginOptions } from "./authorize.js";
import { findLogin, hasOwnAuthorization, loginsFile, updateLogin } from "./logins.js";

/** What can be said of a login without its secrets. */
export interface LoginSummary {
  server: string;
  issuer: string;
  scope: string | null;
  /** Whether it has a refresh token, and so outlasts its access token. */
  renewable: boolean;
  path: string;
}

/** Logs in to a server with OAuth. From then on every connection to its URL carries the token. */
export async function loginToMcp(server: HttpServer, options: LoginOptions): Promise<LoginSummary> {
  if (hasOwnAuthorization(server)) {
    throw new HaftError("invalid_option", `MCP server "${server.name}" has an Authorization header of its own`, {
      hint: "Take it out of the entry, or a login would never be used.",
    });
  }
  const { authorization_server: issuer, tokens } = await (await import("./authorize.js")).authorize(server, options);
  const renewable = Boolean(tokens.refresh_token);
  return { server: server.name, issuer, scope: tokens.scope ?? null, renewable, path: loginsFile() };
}

/** Forgets a login, and returns whether there was one. */
export async function logoutOfMcp({ url }: HttpServer): Promise<boolean> {
  if (!(await findLogin(url))) return false;
  await updateLogin(url, async () => undefined);
  return true;
}
