import { isIP } from "node:net";
import { HaftError } from "../../base/index.js";
import { type Env, setting } from "../../system/node.js";

export interface RedisAddress {
  /** Without credentials: safe to show. */
  shown: string;
  /** With the password, from wherever it was given. */
  url: string;
  tls: { servername: string } | undefined;
}

/** Its errors never quote the text, which may hold a password. */
export function readRedisAddress(text: string, env: Env | undefined): RedisAddress {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^rediss?:$/.test(url.protocol) || !url.hostname || !/^(\/\d*)?$/.test(url.pathname) || isCut(url)) {
    throw new HaftError("invalid_option", "the address of Redis is not a redis:// or rediss:// URL", {
      hint: text.includes("@")
        ? "Write it as redis://USER:PASSWORD@HOST:PORT. Percent-encode the password, or put it in HAFT_REDIS_PASSWORD."
        : "Write it as redis://HOST:PORT, with /NUMBER after it for another database.",
    });
  }
  // Given apart, the password would lose to the empty one of a URL that names a user.
  url.password ||= encodeURIComponent(url.searchParams.get("password") ?? setting("REDIS_PASSWORD", env) ?? "");
  // Hosted services tell their customers apart by the name in the handshake, which ioredis leaves out.
  const isNamed = url.protocol === "rediss:" && isIP(url.hostname.replace(/^\[|\]$/g, "")) === 0;
  return {
    shown: `${url.protocol}//${url.host}${url.pathname}`,
    url: url.href,
    tls: isNamed ? { servername: url.hostname } : undefined,
  };
}

/** Whether the password holds a bare `%`, or a character that made its start read as a host and port. */
function isCut({ username, password, search, hash }: URL): boolean {
  try {
    decodeURIComponent(username + password);
  } catch {
    return true;
  }
  return hash !== "" || /^\?[^=]*@/.test(search);
}
