import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { checkFormatVersion, getKey, HaftError, isObject, parseJson, stringifyJson } from "../../../base/index.js";
import { fileError, readTextIfExists, withLock, writeFileAtomic } from "../../../system/node.js";
import type { HttpServer } from "../config.js";

const FORMAT_VERSION = 1;

/** All that a refresh needs, so that a refresh token goes only to the server that issued it. */
export interface Login {
  authorization_server: string;
  metadata: AuthorizationServerMetadata | undefined;
  resource: string | undefined;
  client: OAuthClientInformationMixed;
  tokens: OAuthTokens;
  /** In milliseconds since 1970. */
  issued_at: number;
}

/** It is not in the cache folder, which people clear and share, and never in a project. */
export function loginsFile(): string {
  const { HAFT_CONFIG_DIR, XDG_CONFIG_HOME, APPDATA } = process.env;
  if (HAFT_CONFIG_DIR) return resolve(HAFT_CONFIG_DIR, "logins.json");
  const usual: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), "Library", "Application Support"),
    win32: APPDATA ?? join(homedir(), "AppData", "Roaming"),
  };
  return join(XDG_CONFIG_HOME || (usual[process.platform] ?? join(homedir(), ".config")), "haft", "logins.json");
}

/** A header in the server's entry comes before a login. */
export function hasOwnAuthorization({ headers = {} }: HttpServer): boolean {
  return Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
}

/** People type an address with and without its last slash, and servers take both. */
function keyOf(url: string): string {
  const address = new URL(url);
  address.pathname = address.pathname.replace(/\/$/, "");
  return address.href;
}

export async function findLogin(url: string): Promise<Login | undefined> {
  return getKey(await readLogins(), keyOf(url));
}

/** Replaces a login while no other process can, since a refresh token may be good for only one use. */
export async function updateLogin(
  url: string,
  change: (login: Login | undefined) => Promise<Login | undefined>,
): Promise<Login | undefined> {
  const path = loginsFile();
  await mkdir(dirname(path), { recursive: true, mode: 0o700 }).catch((error) => {
    throw fileError(error, "write", path);
  });
  return withLock(path, async () => {
    const logins = await readLogins();
    const key = keyOf(url);
    const login = await change(getKey(logins, key));
    if (login === getKey(logins, key)) return login;
    const content = { format_version: FORMAT_VERSION, servers: { ...logins, [key]: login } };
    await writeFileAtomic(path, `${stringifyJson(content, 2)}\n`, 0o600);
    return login;
  });
}

export async function readLogins(): Promise<Record<string, Login>> {
  const path = loginsFile();
  const text = await readTextIfExists(path);
  if (text === undefined) return {};
  const content = parseJson(text, path);
  if (isObject(content)) {
    checkFormatVersion(content.format_version, FORMAT_VERSION, path);
    const { servers } = content;
    const isLogin = (login: unknown): boolean => isObject(login) && isObject(login.tokens) && isObject(login.client);
    if (isObject(servers) && Object.values(servers).every(isLogin)) return servers as unknown as Record<string, Login>;
  }
  throw new HaftError("invalid_input", `${path} is damaged`, { hint: "Delete it, and log in again." });
}
