import type { Model } from "../models/index.js";
import { badRequest } from "./api-error.js";

/** The models that a server may ask. */
export interface ServerModels {
  /** The configured endpoint. Without one, calls use the embedded model. */
  endpoint: string | undefined;
  /** The model of a request that names none. An endpoint need not have one. */
  defaultId: string | undefined;
  /** Whether an endpoint or an embedded model was asked for. Nothing spends hours on the default one unasked. */
  isChosen: boolean;
  allowClientEndpoints: boolean;
  /** The configured key, headers and body fields must never go to `baseUrl`, which is a client's own. */
  open(request: { model: string; baseUrl?: string }): Model;
}

/** The name of the model for a request. An embedded model's name can be a path, so a request cannot choose one. */
export function modelName(models: ServerModels, asked: string | null | undefined, baseUrl?: string): string {
  const name = asked || models.defaultId;
  if (!name) throw badRequest("No model is named. Send `model`, or start the server with --endpoint-model.");
  if (models.endpoint !== undefined || baseUrl !== undefined || name === models.defaultId) return name;
  throw badRequest(`This server has only its embedded model, ${models.defaultId}. Leave \`model\` out.`);
}
