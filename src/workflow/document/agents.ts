import { type Json, type JsonObject, setKey } from "../../base/index.js";
import type { Prices } from "../../jobs/index.js";
import type { ModelRequest } from "../../models/index.js";
import type { Fields } from "./fields.js";

export interface Agent {
  name: string;
  type: string;
  model: string | undefined;
  envFile: string | undefined;
  /** The rest of its declaration is checked only if the agent is used, so that a shared file may hold others. */
  provider(): Provider;
  /** What decides its replies, without the address and the limits. */
  identity: Json;
}

export interface Provider {
  api: "openai" | "anthropic" | "local";
  type: string;
  model: string | undefined;
  baseUrl: string | undefined;
  keyVariable: string | undefined;
  needsKey: boolean;
  timeout: number;
  retries: number;
  request: Pick<ModelRequest, "temperature" | "maxTokens" | "thinking">;
  toolChoice: ModelRequest["toolChoice"];
  extraBody: JsonObject;
  headers: Record<string, string>;
  contextWindow: number | undefined;
  format: string | undefined;
  protocol: string | undefined;
  prices: Prices | undefined;
}

interface ProviderType {
  api?: Provider["api"];
  url?: string;
  key?: string;
  keyIsOptional?: boolean;
  /** Its settings, with the values that are sent when they are left out. */
  settings: JsonObject;
}

const SAMPLING = { temperature: 1, top_p: 1 };
const OPENAI = { ...SAMPLING, tool_choice: null, response_format: null, extra_body: null };

const PROVIDER_TYPES = new Map(
  Object.entries<ProviderType>({
    openai: { url: "https://api.openai.com/v1", key: "OPENAI_API_KEY", settings: OPENAI },
    openai_compatible: { key: "OPENAI_API_KEY", settings: OPENAI },
    openrouter: { url: "https://openrouter.ai/api/v1", key: "OPENROUTER_API_KEY", settings: OPENAI },
    together: { url: "https://api.together.xyz/v1", key: "TOGETHER_API_KEY", settings: OPENAI },
    deepseek: { url: "https://api.deepseek.com/v1", key: "DEEPSEEK_API_KEY", settings: OPENAI },
    ollama: { url: "http://localhost:11434/v1", key: "OLLAMA_API_KEY", keyIsOptional: true, settings: OPENAI },
    vllm: { url: "http://localhost:8000/v1", key: "VLLM_API_KEY", keyIsOptional: true, settings: OPENAI },
    groq: { url: "https://api.groq.com", key: "GROQ_API_KEY", settings: SAMPLING },
    mistral: { url: "https://api.mistral.ai", key: "MISTRAL_API_KEY", settings: SAMPLING },
    // Claude's defaults are these same values, and its newer models refuse a request that states both.
    anthropic: {
      api: "anthropic",
      url: "https://api.anthropic.com",
      key: "ANTHROPIC_API_KEY",
      settings: { temperature: null, top_p: null, top_k: null, max_tokens: 4096 },
    },
    local: { api: "local", settings: { temperature: 0, max_tokens: 1024 } },
  }),
);

/** What these vendors' own clients add to an address. */
const API_PATHS: Record<string, string> = { groq: "/openai/v1", mistral: "/v1" };

/** In `extra_settings`, these are options of the vendors' own clients, and no part of the body. */
const CLIENT_OPTIONS = ["extra_headers", "extra_query", "extra_body", "timeout"];

/** The `agents` and `default_agent` of a workflow or of a file in `providers`. */
export function readAgents(owner: Fields): { agents: Agent[]; defaultAgent: string | undefined } {
  const names = new Set<string>();
  const agents = owner.each("agents", (fields): Agent => {
    const name = fields.filledText("name");
    if (names.has(name)) throw fields.error("name", `repeats the agent "${name}"`, "Rename one of them.");
    names.add(name);
    const provider = fields.object("provider") ?? fields.missing("provider");
    if (Object.hasOwn(provider.raw, "api_key"))
      throw provider.error("api_key", "would put a key in a project file", "Name its variable in api_key_env.");
    const type = provider.filledText(provider.spelling("type", "provider_type"));
    const model = type === "local" ? provider.text("model") || undefined : provider.filledText("model");
    fields.any("agent_type");
    return {
      name,
      type,
      model,
      envFile: provider.text("env_file") || undefined,
      identity: [type, model ?? null, provider.any("settings") ?? null],
      provider() {
        fields.choice("agent_type", ["chat_tool_agent"]);
        return provider.readWith(() => readProvider(provider, type, model));
      },
    };
  });
  return { agents, defaultAgent: owner.text("default_agent") || undefined };
}

function readProvider(fields: Fields, type: string, model: string | undefined): Provider {
  const known = PROVIDER_TYPES.get(type);
  if (!known) throw fields.unknownChoice("type", type, [...PROVIDER_TYPES.keys()]);
  const { api = "openai" } = known;
  const keyVariable = fields.text("api_key_env")?.trim() || known.key;
  if (keyVariable && !/^[A-Za-z_]\w*$/.test(keyVariable))
    throw fields.error("api_key_env", "is not the name of a variable", "Put the key in a variable, and give its name.");
  const address = fields.text("base_url")?.trim() || known.url;
  if (!address && api !== "local") fields.missing("base_url");
  const bare = address?.replace(/\/+$/, "");
  for (const key of ["provider_identifier", "timeout"]) fields.any(key);
  const { request, toolChoice, extraBody } = readSettings(fields, known.settings);
  const extra = fields.object("extra_settings");
  const url = bare?.endsWith("/v1") || !API_PATHS[type] ? address : bare + API_PATHS[type];
  const query = String(new URLSearchParams(extra?.table("extra_query")));
  return {
    api,
    type,
    model,
    baseUrl: url && query ? `${url}${url.includes("?") ? "&" : "?"}${query}` : url,
    keyVariable,
    needsKey: keyVariable !== undefined && !known.keyIsOptional,
    timeout: extra?.number("timeout", 0.001) ?? fields.number("timeout", 0.001) ?? 600,
    retries: fields.count("max_retries", 0) ?? 2,
    request: { ...request, thinking: fields.flag("thinking") },
    toolChoice,
    extraBody,
    headers: extra?.table("extra_headers") ?? {},
    contextWindow: fields.count("context_window", 1),
    format: fields.text("format"),
    protocol: fields.text("protocol"),
    prices: fields.object("prices")?.readWith((prices) => ({
      input: prices.number("input", 0) ?? prices.missing("input"),
      output: prices.number("output", 0) ?? prices.missing("output"),
      cached_input: prices.number("cached_input", 0),
    })),
  };
}

function readSettings(provider: Fields, declared: JsonObject): Pick<Provider, "request" | "toolChoice" | "extraBody"> {
  const [settings, extra] = [provider.object("settings"), provider.object("extra_settings")];
  const body: JsonObject = {};
  for (const [name, usual] of Object.entries(declared)) {
    if (extra && Object.hasOwn(extra.raw, name)) throw extra.error(name, "is a setting", 'Move it to "settings".');
    // A null leaves the field out, for models that refuse it.
    const value = settings && Object.hasOwn(settings.raw, name) ? (settings.any(name) ?? null) : usual;
    if (value !== null && name !== "extra_body") body[name] = value;
  }
  const stray = Object.keys(settings?.raw ?? {}).find((name) => !Object.hasOwn(declared, name));
  if (settings && stray !== undefined) {
    const hint = `Its settings are ${Object.keys(declared).join(", ")}. Put other fields in "extra_settings".`;
    throw settings.error(stray, "is not a setting of this provider type", hint);
  }
  const merged = settings?.object("extra_body") ?? extra?.object("extra_body");
  for (const fields of [settings, merged]) fields?.number("temperature", 0);
  for (const [name, value] of Object.entries(extra?.raw ?? {}))
    if (!CLIENT_OPTIONS.includes(name)) setKey(body, name, value);
  for (const [name, value] of Object.entries(merged?.raw ?? {})) setKey(body, name, value);

  // The client adapts these to each server, and the limiter counts the reply's cap.
  const { temperature, tool_choice: _toolChoice, max_tokens, ...extraBody } = body;
  const maxTokens = max_tokens ?? body.max_completion_tokens ?? undefined;
  const named = settings?.raw.tool_choice instanceof Object ? settings.object("tool_choice") : undefined;
  const request = {
    temperature: temperature === undefined || temperature === null ? undefined : Number(temperature),
    maxTokens: maxTokens === undefined ? undefined : Number(maxTokens),
  };
  const toolChoice = named
    ? { name: (named.object("function") ?? named).filledText("name") }
    : settings?.choice("tool_choice", ["auto", "none", "required"]);
  // The two names for the cap may not both be sent.
  if ("max_completion_tokens" in extraBody) extraBody.max_tokens = null;
  return { request, toolChoice, extraBody };
}
