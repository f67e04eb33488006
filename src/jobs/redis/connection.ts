import type { Redis } from "ioredis";
import { atMost, errorMessage, HaftError } from "../../base/index.js";
import { type RuntimeOptions, setting } from "../../system/node.js";
import { type Libraries, loadLibraries } from "./libraries.js";

export interface RedisOptions extends RuntimeOptions {
  /** `redis://` or `rediss://`. The password may come from `HAFT_REDIS_PASSWORD` instead. */
  url: string;
  /** Told when Redis is lost, and when it is back. */
  onConnection?(up: boolean): void;
}

/** Starts every key and channel. Its number changes with what they hold, so two versions never read each other's. */
export const PREFIX = "haft:v1";

const RECONNECT_MS = 250;
const COMMAND_TIMEOUT_MS = 20_000;
const CLOSING_MS = 1000;

export interface Connection {
  /** Without credentials: safe to show. */
  address: string;
  /** Its commands fail at once while Redis is away, and it reconnects without end. */
  redis: Redis;
  subscriber: Redis;
  libraries: Libraries;
  /** For connections that BullMQ makes itself. */
  settings: { url: string; password: string | undefined; retryStrategy(): number };
  close(): Promise<void>;
}

export async function connect(options: RedisOptions): Promise<Connection> {
  const url = parseRedisUrl(options.url);
  const address = `${url.protocol}//${url.host}${url.pathname}`;
  const libraries = await loadLibraries(options);
  const settings = {
    url: url.href,
    password: setting("REDIS_PASSWORD", options.env),
    retryStrategy: () => RECONNECT_MS,
  };
  let failure: unknown;
  const open = (): Redis =>
    new libraries.Redis(url.href, {
      ...settings,
      lazyConnect: true,
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      commandTimeout: COMMAND_TIMEOUT_MS,
    }).on("error", (error: unknown) => {
      failure ??= error;
    });
  const [redis, subscriber] = [open(), open()];
  let closed = false;
  const disconnect = (): void => {
    closed = true;
    for (const client of [redis, subscriber]) client.disconnect();
  };
  try {
    await Promise.all([redis.connect(), subscriber.connect()]);
    // A database that does not exist is only reported, and the client goes on in the first one.
    if (failure) throw failure;
  } catch (error) {
    disconnect();
    throw unavailableError(address, failure ?? error);
  }

  let up = true;
  const note = (now: boolean): void => {
    if (now !== up && !closed) options.onConnection?.(now);
    up = now;
  };
  redis.on("close", () => note(false)).on("ready", () => note(true));
  return {
    address,
    redis,
    subscriber,
    libraries,
    settings,
    async close() {
      // Its answer shows that the commands before it have arrived.
      await briefly(redis.ping());
      disconnect();
    },
  };
}

/** Waits for a step of closing down, but not for a Redis that does not answer. */
export async function briefly(step: Promise<unknown>): Promise<void> {
  await atMost(CLOSING_MS, step).catch(() => {});
}

export function unavailableError(address: string, cause: unknown): HaftError {
  const said = errorMessage(cause) || String((cause as { code?: unknown }).code);
  const reason = /enableOfflineQueue|maxRetriesPerRequest/.test(said) ? "the connection is lost" : said;
  // The cause is not kept, as a failed AUTH command holds the password.
  return new HaftError("queue_unavailable", `cannot use Redis at ${address}: ${reason}`, {
    hint: /NOAUTH|WRONGPASS|NOPERM/.test(said)
      ? "Check the user and password, in the URL or in HAFT_REDIS_PASSWORD."
      : "Check that Redis is running and that the URL is right.",
  });
}

function parseRedisUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^rediss?:$/.test(url.protocol) && url.hostname && /^(\/\d*)?$/.test(url.pathname)) return url;
  // It is not quoted, as it may hold a password.
  throw new HaftError("invalid_option", "the address of Redis is not a redis:// or rediss:// URL", {
    hint: "Write it as redis://HOST:PORT, with /NUMBER after it for another database.",
  });
}
