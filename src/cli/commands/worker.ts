import { isHaftError } from "../../base/index.js";
import { type Handler, MODEL_ITEMS, modelHandler, startWorker } from "../../jobs/node.js";
import { jsonLog, untilStopped } from "../../system/node.js";
import { MAP_ITEMS, serveMaps } from "../../workflow/node.js";
import { defineCommand } from "../command.js";
import { containTools } from "../contain-tools.js";
import { fetchOptions } from "../fetch-progress.js";
import type { Io } from "../io.js";
import { modelFlags } from "../model-flags.js";
import { workerModels } from "../worker-models.js";
import { modelOptions, openWorkspace, workspaceFlags } from "../workflow-flags.js";

const { baseUrl, model, apiKeyEnv, anthropic, header, context, threads, gpu } = modelFlags;

export const command = defineCommand({
  details:
    "It serves `ab-test`, `run` and `serve` when they are given the same --redis. Its key goes only to its own " +
    "--base-url; with none, it asks the endpoint that a sample names, with no key. It logs JSON lines to standard error.",
  examples: [
    "haft worker --redis redis://localhost:6379",
    "haft worker --redis redis://queue:6379 --base-url https://api.openai.com/v1 --concurrency 16",
  ],
  flags: {
    redis: { type: "string", value: "URL", required: true, help: "The Redis to take work from" },
    concurrency: { type: "integer", min: 1, default: 4, value: "N", help: "Samples, and map items, under way at once" },
    grace: {
      type: "number",
      min: 0,
      max: 86_400,
      default: 25,
      value: "SECONDS",
      help: "How long items may go on after SIGTERM, before they are handed back",
    },
    baseUrl: { ...baseUrl, help: "Serve only this endpoint, with the key" },
    model: { ...model, help: "Serve only this model" },
    ...{ apiKeyEnv, anthropic, header, context, threads, gpu },
    workspace: workspaceFlags.workspace,
    envFile: workspaceFlags.envFile,
    allowWrites: { type: "boolean", help: "Let map items write on this machine, if their run allows it too" },
    allowPath: { type: "list", value: "PATH", help: "A file or folder outside the project that map items may use" },
    allowHost: { type: "list", value: "HOST", help: "A host for http sinks that the workflow itself does not name" },
  },
  async run({ flags, io: plain }) {
    const log = jsonLog((line) => plain.stderr.write(line));
    const io: Io = Object.assign(Object.create(plain), {
      stderr: { write: (text: string) => log("info", "notice", { message: text.trim() }) },
      note: (message: string) => log("info", "notice", { message }),
      warn: (message: string) => log("warn", "notice", { message }),
    });
    const handlers: Record<string, Handler> = { [MODEL_ITEMS]: modelHandler(await workerModels(flags, io)) };
    const workspace = await openWorkspace(flags, io).catch((error: unknown) => {
      if (flags.workspace !== undefined || !isHaftError(error) || error.code !== "file_not_found") throw error;
      io.note("There is no workspace here, so this worker takes no map items");
    });
    const grants = { allowWrites: flags.allowWrites, allowPaths: flags.allowPath, allowHosts: flags.allowHost };
    const maps = workspace && serveMaps(workspace, grants, modelOptions(io));
    if (maps) handlers[MAP_ITEMS] = maps.handle;

    const stopped = untilStopped(io.interruption());
    const { redis: url, concurrency } = flags;
    const worker = await startWorker({ ...fetchOptions(io), url, concurrency, handlers, log });
    const release = containTools(io);
    try {
      await stopped;
      await worker.drain(flags.grace * 1000);
      await maps?.close();
      return {};
    } finally {
      release();
    }
  },
});
