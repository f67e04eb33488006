import type { EndpointOptions } from "../models/index.js";
import {
  type ChoiceDeciderOptions,
  DETAILS,
  type Decider,
  type DecisionApiOptions,
  denseRetriever,
  type Embedder,
  hybridRetriever,
  JEV_SERVERS,
  type JevServer,
  type JevServerId,
  jevDecider,
  lexicalRetriever,
  localDecider,
  logprobDecider,
  OPENAI_DECISIONS,
  openaiDecider,
  openaiEmbedder,
  type Retriever,
  structuredDecider,
} from "../search/index.js";
import { cachedEmbedder, DEFAULT_EMBEDDER, localEmbedder } from "../search/node.js";
import type { Flag, FlagValues } from "./command.js";
import { fetchOptions } from "./fetch-progress.js";
import type { Io } from "./io.js";
import { endpointFetch, type ModelFlags, modelFlags, openModel, readExtraBody } from "./model-flags.js";
import { flagName, usageError } from "./parse-arguments.js";
import { createProgress, type Progress } from "./progress.js";

export const retrieverFlags = {
  method: {
    type: "string",
    choices: ["lexical", "dense", "hybrid", "none"],
    default: "lexical",
    help: "By keywords, by meaning, by both, or not at all: the decider then reads every tool",
  },
  fusion: { type: "string", choices: ["scores", "rrf"], help: "How hybrid search mixes the two (default scores)" },
  minSimilarity: {
    type: "number",
    min: 0,
    max: 1,
    value: "COSINE",
    help: "The least that is a match by meaning (default 0.1)",
  },
  embedder: {
    type: "string",
    value: "MODEL",
    help: `A folder, a hub name, or a model at --embedder-url (default ${DEFAULT_EMBEDDER})`,
  },
  embedderUrl: { type: "string", value: "URL", help: "An OpenAI-compatible endpoint to embed with" },
  embedderKeyEnv: { type: "string", value: "NAME", help: "The variable that holds its key (default OPENAI_API_KEY)" },
} as const satisfies Record<string, Flag>;

export const deciderFlags = {
  decider: {
    type: "string",
    value: "ID",
    choices: ["local", "logprobs", "structured", "openai", ...(Object.keys(JEV_SERVERS) as JevServerId[])],
    help: "What picks among the candidates",
  },
  maxDetail: { type: "string", choices: DETAILS, help: "The most that a decider sees of a tool (default full)" },
  minDetail: { type: "string", choices: DETAILS, help: "The least, before it takes two rounds (default name)" },
  maxOptions: {
    type: "integer",
    min: 2,
    value: "N",
    help: "The options in one question, in place of the declared limit",
  },
  ...modelFlags,
} as const satisfies Record<string, Flag>;

const ASKING_FLAGS = [
  "baseUrl",
  "model",
  "apiKeyEnv",
  "anthropic",
  "header",
  "extraBody",
  "context",
  "maxOptions",
  "maxDetail",
  "minDetail",
] as const;

type SearchFlags = Partial<FlagValues<typeof retrieverFlags & typeof deciderFlags>>;

/** The retriever and the decider that the flags name. They share one embedder, loaded only if one of them needs it. */
export async function openSearch(
  flags: SearchFlags,
  io: Io,
): Promise<{ retriever: Retriever | null; decider?: Decider }> {
  const { method = "lexical", decider: id } = flags;
  const byMeaning = method === "dense" || method === "hybrid";
  if (method === "none" && !id) throw usageError("--method none needs a decider", "Add --decider.");
  if (method !== "hybrid") refuseStray(flags, ["fusion"], "--method hybrid");
  if (!byMeaning) refuseStray(flags, ["minSimilarity"], "--method dense or hybrid");
  if (!byMeaning && id !== "local") refuseStray(flags, ["embedder", "embedderUrl"], "--method dense or hybrid");
  if (flags.embedderUrl === undefined) refuseStray(flags, ["embedderKeyEnv"], "--embedder-url");
  if (!id || id === "local") refuseStray(flags, ASKING_FLAGS, "a --decider that asks a model");

  const asking = id && id !== "local" ? await openAskingDecider(id, flags, io) : undefined;
  const retriever = method === "none" ? null : lexicalRetriever();
  if (!byMeaning && id !== "local") return { retriever, decider: asking };
  const embedder = await openEmbedder(flags, io);
  return {
    retriever: byMeaning ? (method === "dense" ? denseRetriever : hybridRetriever)(embedder, flags) : retriever,
    decider: id === "local" ? localDecider(embedder) : asking,
  };
}

export function refuseStray<Flags>(flags: Flags, keys: readonly (keyof Flags & string)[], needed: string): void {
  const stray = keys.find((key) => flags[key] !== undefined && flags[key] !== false);
  if (stray) throw usageError(`--${flagName(stray)} needs ${needed}`, "Add that, or leave it out.");
}

async function openEmbedder(flags: SearchFlags, io: Io): Promise<Embedder> {
  const { embedder: model, embedderUrl: baseUrl, embedderKeyEnv = "OPENAI_API_KEY" } = flags;
  const embedder =
    baseUrl === undefined
      ? await localEmbedder({ model, threads: flags.threads, ...fetchOptions(io) })
      : openaiEmbedder({ ...connection(baseUrl, embedderKeyEnv, flags, io), model });
  let bar: Progress | undefined;
  const onProgress = (done: number, total: number): void => {
    // A few tools take no time worth a bar.
    if (total < 100) return;
    if (done === 0) bar = createProgress(io.stderr, "Embedding tools");
    bar?.update(done, total);
    if (done === total) bar?.finish();
  };
  return cachedEmbedder(embedder, { env: io.env, onProgress, onWarning: io.warn });
}

async function openAskingDecider(
  id: "logprobs" | "structured" | "openai" | JevServerId,
  flags: SearchFlags,
  io: Io,
): Promise<Decider> {
  const options: ChoiceDeciderOptions = {
    maxDetail: flags.maxDetail,
    minDetail: flags.minDetail,
    limits: {
      ...(flags.maxOptions && { options: flags.maxOptions }),
      ...(flags.context && { requestTokens: flags.context }),
    },
  };
  if (id === "logprobs") return logprobDecider(await openModel(flags, io), options);
  if (id === "structured") return structuredDecider(await openModel(flags, io), options);
  if (id === "openai") return openaiDecider({ ...options, ...decisionApi(id, OPENAI_DECISIONS, flags, io) });
  return jevDecider({ ...options, server: id, ...decisionApi(id, JEV_SERVERS[id], flags, io) });
}

function decisionApi(id: string, server: JevServer, flags: ModelFlags, io: Io): DecisionApiOptions {
  refuseStray(flags, ["anthropic", "header"], "--decider logprobs or structured");
  // TypeSafe's own variable leaves out the version.
  const ambient = id === "jev" && io.env.TYPESAFE_BASE_URL && `${io.env.TYPESAFE_BASE_URL.replace(/\/+$/, "")}/v1`;
  const baseUrl = flags.baseUrl ?? (ambient || server.baseUrl);
  if (!baseUrl) throw usageError(`--decider ${id} needs --base-url`, "Give the server's address.");
  const extraBody = readExtraBody(flags.extraBody ?? "{}");
  const keyVariable = flags.apiKeyEnv ?? server.keyVariable ?? "";
  return { ...connection(baseUrl, keyVariable, flags, io), model: flags.model, extraBody };
}

function connection(baseUrl: string, variable: string, { timeout }: ModelFlags, io: Io): EndpointOptions {
  // It is not quoted, as it may be the key itself.
  if (!/^\w*$/.test(variable)) throw usageError("a key is named by its variable", "Put it in one, and give that name.");
  return {
    baseUrl,
    fetch: endpointFetch(baseUrl, io.env),
    apiKey: io.env[variable] ?? "",
    apiKeyName: variable || "a variable and name it with --api-key-env",
    timeoutMs: timeout && timeout * 1000,
  };
}
