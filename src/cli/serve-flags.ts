import { HaftError } from "../base/index.js";
import { type Env, setting } from "../system/node.js";
import type { Flag, FlagValues } from "./command.js";
import { modelFlags } from "./model-flags.js";
import { usageError } from "./parse-arguments.js";
import { proxyFlags } from "./proxy-flags.js";
import { redisFlag } from "./redis-flags.js";
import { telemetryFlags } from "./telemetry-flags.js";

const { baseUrl: _url, apiKeyEnv: _key, ...sharedModelFlags } = modelFlags;

export const serveFlags = {
  host: {
    type: "string",
    value: "ADDRESS",
    help: "Where to listen (default 127.0.0.1); any other needs --api-key-env",
  },
  port: { type: "integer", min: 0, max: 65_535, help: "The port (default 8765); 0 takes a free one" },
  apiKeyEnv: { type: "string", value: "NAME", help: "The variable that holds the key that clients must send" },
  cors: { type: "list", value: "ORIGIN", help: "Let this site's pages call the server; may be repeated" },
  allowedHost: { type: "list", value: "NAME", help: "Also answer to this host name; may be repeated" },
  endpoint: { type: "string", value: "URL", help: "An OpenAI-compatible endpoint, in place of the embedded model" },
  endpointModel: { type: "string", value: "ID", help: "The model's name at the endpoint" },
  endpointKeyEnv: {
    type: "string",
    value: "NAME",
    help: "The variable that holds the endpoint's key (default OPENAI_API_KEY; empty for none)",
  },
  allowClientEndpoints: { type: "boolean", help: "Let an ab-test request name its own base_url, which gets no key" },
  ...sharedModelFlags,
  sequences: {
    type: "integer",
    min: 1,
    value: "N",
    help: "Prompts that the embedded model keeps evaluated, and decodes at once (default 1)",
  },
  ...proxyFlags,
  redis: { ...redisFlag, help: "Keep jobs in this Redis, and send their samples to workers" },
  requestThreads: { type: "integer", min: 0, value: "N", help: "Threads for large and slow requests (default 2 to 4)" },
  drain: { type: "number", min: 0, default: 25, value: "SECONDS", help: "How long requests may take after SIGTERM" },
  logContent: { type: "boolean", help: "Also log the bodies of requests and answers" },
  ...telemetryFlags,
  reload: { type: "boolean", help: "Start again when Haft's own built files change, for development" },
} as const satisfies Record<string, Flag>;

export type ServeFlags = FlagValues<typeof serveFlags>;
export type ServeSettings = ServeFlags & { host: string; port: number; cors: string[]; allowedHost: string[] };

/** The flags, with the variables and the defaults for those that were not given. */
export function withVariables<Flags extends ServeFlags>(flags: Flags, env: Env): Flags & ServeSettings {
  const list = (name: string): string[] => (setting(name, env) ?? "").split(",").flatMap((item) => item.trim() || []);
  const port = read("PORT", env, (text) =>
    /^\d{1,5}$/.test(text) && Number(text) < 65_536 ? Number(text) : undefined,
  );
  const allowsClients = read("ALLOW_CLIENT_ENDPOINTS", env, readSwitch);
  const endpoint = flags.endpoint ?? setting("ENDPOINT", env);
  const endpointModel = flags.endpointModel ?? setting("ENDPOINT_MODEL", env);
  if (flags.model !== undefined && flags.endpointModel !== undefined) {
    throw usageError("--model and --endpoint-model both name the model", "Give one of them.");
  }
  return {
    ...flags,
    host: (flags.host ?? setting("HOST", env) ?? "127.0.0.1").replace(/^\[(.*)\]$/, "$1"),
    port: flags.port ?? port ?? 8765,
    apiKeyEnv: flags.apiKeyEnv ?? (env.HAFT_SERVER_KEY_ENV || undefined),
    cors: [...list("CORS"), ...(flags.cors ?? [])],
    allowedHost: [...list("ALLOWED_HOSTS"), ...(flags.allowedHost ?? [])],
    endpoint,
    endpointModel,
    // An empty value counts here: it says that the endpoint takes no key.
    endpointKeyEnv: flags.endpointKeyEnv ?? env.HAFT_ENDPOINT_KEY_ENV ?? env.TOOLFORM_ENDPOINT_KEY_ENV,
    allowClientEndpoints: flags.allowClientEndpoints || (allowsClients ?? false),
  };
}

function readSwitch(text: string): boolean | undefined {
  return /^(1|true|yes|on)$/i.test(text) ? true : /^(0|false|no|off)$/i.test(text) ? false : undefined;
}

function read<Value>(name: string, env: Env, parse: (text: string) => Value | undefined): Value | undefined {
  const text = setting(name, env)?.trim();
  const value = text ? parse(text) : undefined;
  if (!text || value !== undefined) return value;
  throw new HaftError("invalid_option", `HAFT_${name} (or TOOLFORM_${name}) cannot be ${JSON.stringify(text)}`, {
    hint: "Correct it or unset it.",
  });
}
