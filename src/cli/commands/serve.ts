import { setFlagsFromString } from "node:v8";
import { findProfile } from "../../advisor/node.js";
import { stringifyJson } from "../../base/index.js";
import { type RunningServer, readLimits, type ServerLimits, startServer } from "../../server/node.js";
import { isLoopback, isSwitchedOn, serverKey, startChild, untilStopped } from "../../system/node.js";
import { defineCommand, type Outcome } from "../command.js";
import type { Io } from "../io.js";
import { openProxy } from "../proxy-flags.js";
import { modelSettings } from "../redis-flags.js";
import { type ServeSettings, serveFlags, withVariables } from "../serve-flags.js";
import { openServeLog } from "../serve-log.js";
import { openServedModels, type ServedModels } from "../serve-models.js";
import { telemetryFrom } from "../telemetry-flags.js";

export const command = defineCommand({
  details:
    "With no endpoint, calls use the embedded model, which is loaded on first use.\nThe log is JSON lines on standard error. SIGTERM or Ctrl-C lets the requests in flight finish.",
  examples: [
    "haft serve",
    "haft serve --endpoint http://localhost:11434/v1 --endpoint-model qwen3:8b",
    "haft serve --host 0.0.0.0 --api-key-env HAFT_KEY --allowed-host haft.internal",
  ],
  flags: serveFlags,
  async run({ flags, io: terminal }) {
    if (flags.reload) return runWatched();
    // On a large machine V8 lets garbage grow to four times what is live, which a burst of streams turns into hundreds of megabytes.
    setFlagsFromString("--heap-growing-percent=50");
    const { env } = terminal;
    const settings = withVariables(flags, env);
    const { host, port, cors: allowedOrigins, allowedHost: allowedHosts, logContent } = settings;
    const limits = readLimits(env);
    const apiKey = serverKey(settings.apiKeyEnv, env);
    const endpointKeys = [env[settings.endpointKeyEnv ?? ""], env.OPENAI_API_KEY, env.ANTHROPIC_API_KEY];
    const { log, io, flush } = openServeLog(terminal, [apiKey, ...endpointKeys]);
    try {
      const models = await openServedModels(settings, io);
      const { standard, openAlias } = models;
      const telemetry = await telemetryFrom(settings, io);
      const server = await startServer({
        ...{ host, port, allowedOrigins, allowedHosts, apiKey, limits, models, log, logContent, telemetry },
        profile: standard && !flags.noProfile ? (await findProfile(standard.id))?.profile : undefined,
        openProxy: (watch) =>
          openProxy(flags, { model: standard && watch(standard), open: (name) => watch(openAlias(name)) }, io.warn),
        jobs: { redis: flags.redis, modelSettings: modelSettings(flags), env, onWarning: io.warn },
        threads: settings.requestThreads,
        debug: isSwitchedOn("DEBUG", env) || (flags as { debug?: boolean }).debug,
      });
      const stopped = untilStopped(io.interruption());
      if (!isLoopback(host))
        io.warn(`${host} is open to other machines, and the key travels in clear without TLS in front`);
      const facts = describeServer(server, settings, models, limits);
      terminal.stdout.write(`${flags.json ? stringifyJson(facts, 2) : banner(server, models, terminal)}\n`);
      log("info", "listening", { url: server.url, model: models.defaultId });

      await stopped;
      await server.close(settings.drain * 1000);
      await telemetry?.flush();
      return {};
    } finally {
      flush();
    }
  },
});

async function runWatched(): Promise<Outcome> {
  const words = process.argv.slice(1).filter((word) => word !== "--reload");
  const { exitCode } = await startChild(process.execPath, ["--watch", "--watch-preserve-output", ...words], {
    stdio: "inherit",
  });
  return { exitCode: await exitCode };
}

function banner({ url }: RunningServer, { defaultId, endpoint }: ServedModels, io: Io): string {
  const model = endpoint
    ? `${defaultId ?? "named by each request"} at ${endpoint}`
    : `${defaultId}, loaded on first use`;
  return [
    `Haft is on ${io.style("bold", url)} (playground at /, docs at /docs, OpenAPI at /openapi.json)`,
    `OpenAI clients take ${url}/v1 as their base URL, and Anthropic clients ${url}`,
    `Model: ${model}`,
  ].join("\n");
}

function describeServer(
  { url, port }: RunningServer,
  settings: ServeSettings,
  models: ServedModels,
  limits: ServerLimits,
): object {
  return {
    url,
    docs: `${url}/docs`,
    openapi: `${url}/openapi.json`,
    settings: {
      host: settings.host,
      port,
      cors_origins: settings.cors,
      allowed_hosts: settings.allowedHost,
      key_required: settings.apiKeyEnv !== undefined,
      endpoint: models.endpoint ?? null,
      endpoint_model: (models.endpoint && models.defaultId) ?? null,
      endpoint_api_key_env: models.keyVariable || null,
      model: models.defaultId ?? null,
      allow_client_endpoints: models.allowClientEndpoints,
      max_tools: limits.tools,
      max_text_chars: limits.textChars,
      max_body_bytes: limits.bodyBytes,
      max_jobs: limits.jobs,
      max_ab_requests: limits.abRequests,
      max_calls: limits.calls,
      max_compute_seconds: limits.computeSeconds,
    },
  };
}
