import type { JsonObject } from "../../base/index.js";
import type { ListedModel } from "../../models/index.js";
import { refusal } from "../http/failure.js";

export function describeModels(models: readonly ListedModel[], anthropic: boolean): JsonObject {
  const data = models.map((model) => describe(model, anthropic));
  if (!anthropic) return { object: "list", data };
  return { data, has_more: false, first_id: models[0]?.id ?? null, last_id: models.at(-1)?.id ?? null };
}

/** `name` is as the path has it: clients differ on whether to escape the slash in a model's name. */
export function describeModel(name: string, models: readonly ListedModel[], anthropic: boolean): JsonObject {
  const decoded = new URLSearchParams(`name=${name.replace(/[+&]/g, encodeURIComponent)}`).get("name");
  const model = models.find(({ id }) => id === decoded);
  if (model) return describe(model, anthropic);
  throw refusal({ status: 404, message: `there is no model ${JSON.stringify(decoded)}` }, "See /v1/models.");
}

function describe({ id, context_window }: ListedModel, anthropic: boolean): JsonObject {
  if (!anthropic) return { id, object: "model", created: 0, owned_by: "haft", context_window };
  return { type: "model", id, display_name: id, created_at: "1970-01-01T00:00:00Z", max_input_tokens: context_window };
}
