import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { HaftError } from "../../base/index.js";
import type { Prices } from "../../jobs/index.js";
import { anthropic, type Model, openaiCompatible, withDefaults } from "../../models/index.js";
import { localModel, nodeFetch } from "../../models/node.js";
import { digest } from "../digest.js";
import type { Agent, Provider } from "../document/agents.js";
import type { Environment } from "../environment.js";
import type { Layout } from "../layout.js";
import type { Connections, RunSettings } from "../options.js";

export interface OpenAgent {
  name: string;
  identity: string;
  provider: Provider;
  model: Model;
  prices: Prices | undefined;
  close(): Promise<void>;
}

/** Finds the agent's key and makes its client. Nothing is sent or loaded until a step asks it. */
export async function openAgent(
  agent: Agent,
  layout: Layout,
  environment: Environment,
  options: RunSettings & Connections & { isAsked: boolean },
): Promise<OpenAgent> {
  const provider = agent.provider();
  const { name } = agent;
  const opened = { name, identity: digest(agent.identity), provider, prices: provider.prices ?? options.prices };
  const close = async (): Promise<void> => {};
  if (provider.format !== undefined || provider.protocol !== undefined)
    (await import("./with-tools.js")).checkNotation(provider);
  const given = options.models?.[name];
  if (given) return { ...opened, model: given, close };

  const { contextWindow, baseUrl = "", model = "" } = provider;
  const timeoutMs = provider.timeout * 1000;
  if (provider.api === "local") {
    const file = model && resolve(layout.project, model);
    const reference = existsSync(file) ? file : provider.model;
    const local = localModel({ env: environment.variables, ...options.local, model: reference, contextWindow });
    const prices = provider.prices ?? { input: 0, output: 0 };
    return { ...opened, prices, model: withDefaults(local, { timeoutMs }), close: () => local.close() };
  }
  const remote = {
    ...{ model, baseUrl, contextWindow, timeoutMs },
    apiKey: options.isAsked ? await findKey(agent, provider, layout, environment) : "",
    apiKeyName: provider.keyVariable,
    retries: provider.retries,
    extraBody: provider.extraBody,
    headers: provider.headers,
    fetch: options.fetchFor?.(baseUrl) ?? nodeFetch,
  };
  const client = provider.api === "anthropic" ? anthropic(remote) : openaiCompatible({ ...remote, streamText: false });
  return { ...opened, model: client, close };
}

async function findKey(
  { name, envFile }: Agent,
  provider: Provider,
  layout: Layout,
  environment: Environment,
): Promise<string> {
  const { keyVariable = "", needsKey } = provider;
  const places = layout.placesOf(envFile);
  const path = places.find((each) => existsSync(each)) ?? places[0];
  if (path && environment.secret(keyVariable) === undefined) await environment.read(path);
  const key = environment.secret(keyVariable);
  if (key !== undefined || !needsKey) return key ?? "";
  throw new HaftError("endpoint_unauthorized", `the agent "${name}" needs a key, and ${keyVariable} is not set`, {
    hint: `Set it, or put it in ${layout.shown(resolve(layout.folder, ".env"))}.`,
  });
}
