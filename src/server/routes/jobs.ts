import * as z from "zod";
import { truncate } from "../../base/index.js";
import { MEASURED_REGIMES, READINGS } from "../../measure/index.js";
import type { AbTestJob } from "../../measure/node.js";
import { isRemoteModel } from "../../models/index.js";
import { RULES } from "../../protocols/index.js";
import { ApiError, badRequest, tooMany } from "../api-error.js";
import { count, numeric, yesNo } from "../fields.js";
import { toolsField } from "../request-tools.js";
import { served } from "../route.js";
import { modelName } from "../server-models.js";

const RETRY_AFTER_SECONDS = 10;

const fields = z.strictObject({
  model: z.string().max(1000).nullish().describe("The default is the server's."),
  base_url: z.string().max(2000).nullish().describe("It counts only under --allow-client-endpoints, and gets no key."),
  formats: z.array(z.string()).max(16).nullish().describe("Each is ID, ID+PROTOCOL or native."),
  n_requests: count(1000).default(50),
  n_tools: count(256).default(8),
  tier: count(5).default(3),
  seed: numeric(z.int()).default(0),
  rule: z.enum(RULES).default("symmetric"),
  regime: z.enum(MEASURED_REGIMES).optional(),
  rank_by: z.enum(READINGS).optional(),
  adaptive: yesNo.default(false),
  max_requests: count().nullish(),
  tools: toolsField.nullish(),
  examples: z
    .array(z.looseObject({ request: z.string() }))
    .nullish()
    .describe("Each is {request, calls: [{name, arguments}]}. They go with `tools`."),
  concurrency: count(32).default(4),
  max_tokens: count(32_768).default(512),
  thinking: yesNo.nullish(),
});

function found(job: AbTestJob | undefined, id: string): AbTestJob {
  if (job) return job;
  throw new ApiError(404, "job_not_found", `There is no job ${JSON.stringify(truncate(id, 80))}.`);
}

export const jobRoutes = [
  served({
    id: "startAbTest",
    method: "POST",
    path: "/ab-test",
    summary: "Start measuring formats on a model",
    status: 202,
    fields,
    example: { formats: ["xml_schema", "typescript"], n_requests: 10 },
    async serve(input, { services: { models, jobs } }) {
      const warnings: string[] = [];
      const isOther = input.base_url && input.base_url.replace(/\/+$/, "") !== models.endpoint?.replace(/\/+$/, "");
      if (isOther && !models.allowClientEndpoints) {
        warnings.push("base_url was ignored, as the server was not started with --allow-client-endpoints");
      }
      const baseUrl = (isOther && models.allowClientEndpoints && input.base_url) || undefined;
      if (!models.isChosen && baseUrl === undefined) {
        const detail =
          "There is no model to measure. Start the server with --endpoint and --endpoint-model, or --model.";
        throw new ApiError(409, "no_endpoint", detail);
      }
      if (input.examples && !input.tools) throw badRequest("`examples` need the `tools` that they call.");
      if (input.tools && !input.examples) {
        warnings.push("`tools` were ignored and generated ones measured, as there are no `examples` for them");
      }

      const { tier, seed, rule, regime, adaptive, concurrency } = input;
      const model = modelName(models, input.model, baseUrl);
      const opened = models.open({ model, baseUrl });
      if (typeof input.thinking !== "boolean" && isRemoteModel(opened) && opened.thinking === false) {
        warnings.push("thinking is off for this model; send `thinking: true` to switch it on");
      }
      const accepted = await jobs.submit({
        ...{ tier, seed, rule, regime, adaptive, concurrency, baseUrl },
        ...(input.examples ? { tools: input.tools?.list, examples: input.examples } : { nRequests: input.n_requests }),
        model,
        formats: input.formats?.length ? input.formats : undefined,
        nTools: input.n_tools,
        rankBy: input.rank_by,
        maxRequests: input.max_requests ?? undefined,
        maxTokens: input.max_tokens,
        thinking: input.thinking ?? undefined,
      });
      if (!accepted) throw tooMany("too_many_jobs", "The queue of jobs is full.", RETRY_AFTER_SECONDS);
      const { id, status, total } = accepted.job;
      return { job_id: id, status, total, warnings: [...warnings, ...accepted.warnings] };
    },
  }),
  served({
    id: "listAbTests",
    method: "GET",
    path: "/ab-test",
    summary: "List the jobs, newest first",
    serve: async (_, { services }) => ({ jobs: await services.jobs.list() }),
  }),
  served({
    id: "getAbTest",
    method: "GET",
    path: "/ab-test/{id}",
    summary: "Give a job's progress and its report",
    serve: async (_, { services, parameter }) => found(await services.jobs.get(parameter), parameter),
  }),
  served({
    id: "cancelAbTest",
    method: "DELETE",
    path: "/ab-test/{id}",
    summary: "Cancel a job, and keep what it measured",
    serve: async (_, { services, parameter }) => found(await services.jobs.cancel(parameter), parameter),
  }),
];
