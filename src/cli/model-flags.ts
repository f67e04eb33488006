import type { ProxyAgent } from "undici";
import { errorMessage, HaftError, isObject, type JsonObject, parseJson } from "../base/index.js";
import {
  anthropic,
  type Fetch,
  type Model,
  openaiCompatible,
  type RemoteModel,
  withDefaults,
} from "../models/index.js";
import { nodeFetch } from "../models/node.js";
import { type Env, proxyFor } from "../system/node.js";
import type { Flag, FlagValues } from "./command.js";
import type { Io } from "./io.js";
import { localModelFlags, openLocalModel } from "./local-model.js";
import { flagName, usageError } from "./parse-arguments.js";
import { cachedProbes } from "./probe-store.js";

/** The flags of every command that asks a model. */
export const modelFlags = {
  baseUrl: { type: "string", value: "URL", help: "An OpenAI-compatible endpoint, such as http://localhost:8000/v1" },
  model: { type: "string", value: "ID", help: "The model's name at the endpoint, or an embedded model" },
  apiKeyEnv: {
    type: "string",
    value: "NAME",
    help: "The variable that holds the key (default OPENAI_API_KEY, or ANTHROPIC_API_KEY with --anthropic)",
  },
  anthropic: { type: "boolean", help: "Use Anthropic's Messages API" },
  thinking: { type: "switch", help: "Switch reasoning on or off (default: off for self-hosted Qwen 3 and 3.5)" },
  context: { type: "integer", min: 1, value: "TOKENS", help: "The context window, in place of what the server says" },
  timeout: {
    type: "number",
    min: 0.001,
    value: "SECONDS",
    help: "The deadline for each model request (default: 600 at an endpoint)",
  },
  header: { type: "list", value: "'NAME: VALUE'", help: "A header for every request; may be repeated" },
  extraBody: { type: "string", value: "JSON", help: "Fields to merge into every request's body" },
  ...localModelFlags,
} as const satisfies Record<string, Flag>;

export type ModelFlags = Partial<FlagValues<typeof modelFlags>>;

const ANTHROPIC_URL = "https://api.anthropic.com";
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;
/** A shorter pause before another try passes without a word. */
const NOTICEABLE_WAIT_MS = 3000;

/** How a command will use its model. */
interface Use {
  /** How many different prompts an embedded model should keep evaluated. */
  sequences?: number;
  /** Whether it should keep them on disk for the next command. */
  storePrompts?: boolean;
  /** `false` if nobody reads replies as they are written. */
  streamText?: boolean;
}

/** The model that the flags name: the embedded one, unless an endpoint is named. Nothing is sent until it is used. */
export async function openModel(flags: ModelFlags, io: Io, use: Use = {}): Promise<Model> {
  if (flags.baseUrl !== undefined || flags.anthropic) {
    const model = openEndpoint(flags, io, use);
    if (model.thinking !== flags.thinking) io.note(`Thinking is off for ${model.id}. Pass --thinking to switch it on.`);
    return model;
  }
  const stray = (["apiKeyEnv", "header", "extraBody"] as const).find((key) => flags[key] !== undefined);
  if (stray) throw usageError(`--${flagName(stray)} needs an endpoint`, "Give --base-url URL, or --anthropic.");
  return withDefaults(openLocalModel(flags, io, use), {
    thinking: flags.thinking,
    timeoutMs: timeoutMs(flags),
  });
}

/** The model at `--base-url`, or at Anthropic. */
export function openEndpoint(flags: ModelFlags, io: Io, { streamText }: Use = {}): RemoteModel {
  if (!flags.model) throw usageError("--model is required with an endpoint", "Give a name that the endpoint serves.");
  const apiKeyName = flags.apiKeyEnv ?? (flags.anthropic ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY");
  if (!/^([A-Za-z_]\w*)?$/.test(apiKeyName)) {
    // It is not quoted, as it may be the key itself.
    throw usageError("--api-key-env takes the name of a variable", "Put the key in a variable, and give its name.");
  }
  const baseUrl = flags.baseUrl ?? (io.env.ANTHROPIC_BASE_URL || undefined);
  const options = {
    model: flags.model,
    apiKey: io.env[apiKeyName] ?? "",
    apiKeyName: apiKeyName || "a variable and name it with --api-key-env",
    thinking: flags.thinking,
    contextWindow: flags.context,
    timeoutMs: timeoutMs(flags),
    headers: readHeaders(flags.header ?? []),
    extraBody: flags.extraBody === undefined ? undefined : readExtraBody(flags.extraBody),
    fetch: endpointFetch(baseUrl ?? ANTHROPIC_URL, io.env),
    onRetry(error: unknown, delayMs: number): void {
      if (delayMs >= NOTICEABLE_WAIT_MS)
        io.note(`${errorMessage(error)}; trying again in ${Math.round(delayMs / 1000)} s`);
    },
  };
  if (baseUrl === undefined && options.apiKey === "" && !flags.header) {
    throw new HaftError("endpoint_unauthorized", "Anthropic needs an API key", { hint: `Set ${options.apiKeyName}.` });
  }
  if (flags.anthropic || baseUrl === undefined) return anthropic({ ...options, baseUrl });
  return openaiCompatible({ ...options, baseUrl, streamText, probeStore: cachedProbes(io.env) });
}

function timeoutMs({ timeout }: ModelFlags): number | undefined {
  return timeout === undefined ? undefined : timeout * 1000;
}

function readHeaders(lines: readonly string[]): Record<string, string> {
  const pairs = lines.map((line) => {
    const [, name, value] = /^\s*([\w-]+)\s*[:=](.*)$/.exec(line) ?? [];
    if (name === undefined) throw usageError("a --header has no name and colon", "Write it as 'Name: value'.");
    return [name, value?.trim()];
  });
  return Object.fromEntries(pairs);
}

export function readExtraBody(text: string): JsonObject {
  const hint = `Give a JSON object, such as '{"seed": 1}'.`;
  try {
    const value = parseJson(text, "--extra-body");
    if (isObject(value)) return value;
  } catch (error) {
    throw usageError(errorMessage(error), hint);
  }
  throw usageError("--extra-body is not an object", hint);
}

/** A `fetch` for an endpoint that heeds the proxy variables. A server on this machine is always reached directly. */
export function endpointFetch(baseUrl: string, env: Env): Fetch {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  const uri = url && !THIS_MACHINE.test(url.hostname) && proxyFor(url, env);
  if (!uri) return nodeFetch;
  let agent: ProxyAgent | undefined;
  return async (input, init) => {
    const undici = await import("undici");
    agent ??= new undici.ProxyAgent({ uri, headersTimeout: 0, bodyTimeout: 0 });
    return undici.fetch(input, { ...init, dispatcher: agent });
  };
}
