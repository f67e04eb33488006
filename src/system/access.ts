import { createHash, timingSafeEqual } from "node:crypto";
import { HaftError, truncate } from "../base/index.js";
import type { Env } from "./paths.js";

export interface AccessOptions {
  /** The address that the server binds. Any but a loopback one needs `apiKey`. */
  host: string;
  /** Names that `Host` may carry, besides loopback and the bound address. `*` allows all. */
  allowedHosts?: readonly string[];
  /** Origins whose pages may call, besides the server's own. `*` allows all. */
  allowedOrigins?: readonly string[];
  apiKey?: string;
}

export interface Refusal {
  status: 401 | 403 | 421;
  code: "unauthorized" | "origin_not_allowed" | "misdirected_request";
  message: string;
  headers: Record<string, string>;
}

/** The headers of `node:http`, under lower-case names. For web headers, pass `Object.fromEntries(headers)`. */
type RequestHeaders = Readonly<Record<string, string | string[] | undefined>>;

export interface AccessRules {
  /** Refuses a `Host` that is not ours, which stops DNS rebinding, and a page of another site. */
  checkSource(headers: RequestHeaders): Refusal | undefined;
  /** Takes the key as `Authorization: Bearer` or as `x-api-key`. */
  checkKey(headers: RequestHeaders): Refusal | undefined;
}

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"];
const EVERY_ADDRESS = ["0.0.0.0", "::"];

export function isLoopback(host: string): boolean {
  return /^(localhost|::1|(::ffff:)?127(\.\d{1,3}){3})$/.test(hostName(host));
}

/** Who may talk to a server. Throws if the options would open it to the network without a key. */
export function accessRules({ host, allowedHosts = [], allowedOrigins = [], apiKey }: AccessOptions): AccessRules {
  if (!apiKey && !isLoopback(host)) {
    throw new HaftError("invalid_option", `binding ${JSON.stringify(host)} needs a key, as other machines could call`, {
      hint: "Put a long random key in a variable and name it with --api-key-env, or bind 127.0.0.1.",
    });
  }
  const bound = EVERY_ADDRESS.includes(hostName(host)) ? [] : [host];
  const hosts = new Set([...LOOPBACK_NAMES, ...bound, ...allowedHosts].map(hostName));
  const origins = new Set(allowedOrigins.map(readOrigin));
  const keyDigest = apiKey ? digest(apiKey) : undefined;

  return {
    checkSource(headers) {
      const asked = String(headers.host ?? "");
      if (!hosts.has(hostName(asked)) && !hosts.has("*")) {
        const message = `The host ${quote(asked)} is not this server's. Allow it with --allowed-host.`;
        return { status: 421, code: "misdirected_request", message, headers: {} };
      }
      if (headers.origin === undefined) return undefined;
      const origin = String(headers.origin).toLowerCase();
      const isOwn = origin.replace(/^https?:\/\//, "") === asked.toLowerCase();
      if (isOwn || origins.has(origin) || origins.has("*")) return undefined;
      const message = `Pages at ${quote(origin)} may not call this server.`;
      return { status: 403, code: "origin_not_allowed", message, headers: {} };
    },
    checkKey(headers) {
      if (!keyDigest) return undefined;
      const offered = [/^bearer +(.+)$/i.exec(String(headers.authorization))?.[1], headers["x-api-key"]];
      if (offered.some((key) => key && timingSafeEqual(digest(String(key)), keyDigest))) return undefined;
      const problem = offered.some(Boolean) ? "The API key is wrong." : "This server needs an API key.";
      const message = `${problem} Send it as "Authorization: Bearer KEY" or "x-api-key: KEY".`;
      return { status: 401, code: "unauthorized", message, headers: { "www-authenticate": "Bearer" } };
    },
  };
}

/** The key in the variable that `--api-key-env` names. A variable that is not set must not leave a server open. */
export function serverKey(variable: string | undefined, env: Env): string | undefined {
  if (variable === undefined) return undefined;
  const key = env[variable]?.trim();
  if (key) return key;
  // The name is not quoted, as it may be the key itself.
  throw new HaftError("invalid_option", "the variable that --api-key-env names is not set", {
    hint: "Put the key in a variable, and give the variable's name.",
  });
}

/** Lower case, with no port and no brackets. */
function hostName(host: string): string {
  const [, bracketed, plain] = /^\[(.*)\](?::\d*)?$|^([^:]*):\d*$/.exec(host) ?? [];
  return (bracketed ?? plain ?? host).toLowerCase();
}

function readOrigin(text: string): string {
  if (text === "*") return text;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.host) return `${url.protocol}//${url.host}`.toLowerCase();
  throw new HaftError("invalid_option", `${quote(text)} is not an origin`, {
    hint: "Give a scheme and a host, such as http://localhost:5173.",
  });
}

/** Digests have one length, so comparing them says nothing of the key's. */
function digest(key: string): Buffer {
  return createHash("sha256").update(key).digest();
}

function quote(text: string): string {
  return JSON.stringify(truncate(text, 100));
}
