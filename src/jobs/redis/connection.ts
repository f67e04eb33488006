import { createHash } from "node:crypto";
import type { Redis } from "ioredis";
import { atMost, errorMessage, HaftError } from "../../base/index.js";
import type { RuntimeOptions } from "../../system/node.js";
import { type RedisAddress, readRedisAddress } from "./address.js";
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

const HINTS: [RegExp, string][] = [
  [/NOAUTH|WRONGPASS/, "Check the user and password, in the URL or in HAFT_REDIS_PASSWORD."],
  [/NOPERM|can't (run|access)/, `Give the user these rights: ~${PREFIX}:* &${PREFIX}:* +@all -@dangerous +info`],
  [/READONLY/, "Give the address of the primary, not of a replica."],
  [/altnames/, "Use the host name that its certificate is for."],
  [/certificate/, "If you trust its authority, name that certificate's file in NODE_EXTRA_CA_CERTS."],
  [
    /ECONNRESET|ETIMEDOUT|SSL routines/,
    "Check the URL: it starts with rediss:// if Redis uses TLS, else with redis://.",
  ],
];

export interface Connection {
  /** Without credentials: safe to show. */
  address: string;
  /** Its commands fail at once while Redis is away, and it reconnects without end. */
  redis: Redis;
  subscriber: Redis;
  libraries: Libraries;
  /** For connections that BullMQ makes itself. */
  settings: Pick<RedisAddress, "url" | "tls"> & { retryStrategy(): number };
  close(): Promise<void>;
}

export async function connect(options: RedisOptions): Promise<Connection> {
  const { shown: address, url, tls } = readRedisAddress(options.url, options.env);
  const libraries = await loadLibraries(options);
  const settings = { url, tls, retryStrategy: () => RECONNECT_MS };
  let failure: unknown;
  const open = (): Redis =>
    new libraries.Redis(url, {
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
    await rehearse(redis);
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

/** Does once each kind of thing that the work needs. Later, a refusal would be taken for an outage and waited out. */
async function rehearse(redis: Redis): Promise<void> {
  const name = `${PREFIX}:rehearsal`;
  const script = "return redis.call('set', KEYS[1], '', 'PX', 1000)";
  await Promise.all([
    redis.info("server"),
    redis.eval(script, 1, name),
    redis.evalsha(createHash("sha1").update(script).digest("hex"), 1, name),
    redis.getdel(name),
    redis.publish(name, ""),
    redis.pubsub("NUMSUB", name),
  ]);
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
    hint: HINTS.find(([sign]) => sign.test(said))?.[1] ?? "Check that Redis is running and that the URL is right.",
  });
}
