import { HaftError, stringifyJson } from "../base/index.js";
import { CORE_FORMAT_IDS } from "../formats/index.js";
import type { ModelAddress } from "../jobs/node.js";
import { isRemoteModel, type Model, withDefaults } from "../models/index.js";
import type { Io } from "./io.js";
import { type ModelFlags, openEndpoint, openModel } from "./model-flags.js";

/**
 * Opens the model that an item names. The key and the headers come from `own` flags, and go only to the endpoint that
 * those flags name: an item chooses neither a variable nor where its value is sent.
 */
export async function workerModels(own: ModelFlags, io: Io): Promise<(address: ModelAddress) => Model> {
  const hasEndpoint = own.baseUrl !== undefined || own.anthropic;
  // Opening it now also finds a bad flag before any item is taken.
  const served = await openModel(hasEndpoint ? { ...own, model: own.model ?? "any" } : own, io, {
    sequences: CORE_FORMAT_IDS.length,
  });
  const endpoint = isRemoteModel(served) ? served.baseUrl : null;

  return (address) => {
    const { model, base_url: baseUrl, thinking, timeout } = address;
    const servesEndpoint = baseUrl === endpoint || (!hasEndpoint && own.model === undefined);
    const servesModel = model === served.id || (baseUrl !== null && own.model === undefined);
    if (!servesEndpoint || !servesModel) {
      const offered = describe(hasEndpoint ? (own.model ?? "any model") : served.id, endpoint);
      throw new HaftError(
        "invalid_option",
        `a worker serves ${offered}, and was asked for ${describe(model, baseUrl)}`,
        {
          hint: "Give the workers the run's --base-url and --model, or give each group of workers its own Redis database.",
        },
      );
    }
    if (baseUrl === null) return withDefaults(served, { thinking, timeoutMs: timeout && timeout * 1000 });
    const extraBody = address.extra_body && stringifyJson(address.extra_body);
    const asked = { model, thinking, timeout, extraBody, context: address.context ?? own.context };
    const place = hasEndpoint ? own : { baseUrl, anthropic: address.anthropic, apiKeyEnv: "" };
    return openEndpoint({ ...place, ...asked }, io, { streamText: false });
  };
}

function describe(model: string, baseUrl: string | null): string {
  return baseUrl === null ? `the embedded ${model}` : `${model} at ${baseUrl}`;
}
