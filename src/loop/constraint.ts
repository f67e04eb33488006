import { isRemoteModel, type Model, type ModelRequest } from "../models/index.js";
import { compileGrammar, compileReplySchema, type Protocol } from "../protocols/index.js";
import type { TurnOptions, TurnPlan } from "./plan.js";
import { remembered } from "./remembered.js";

/** The one protocol that a JSON Schema can describe. */
export const SCHEMA_PROTOCOL = "json_reply";
/** These enforce a schema only in its strict form. */
const STRICT_HOSTS = /^https:\/\/([\w-]+\.)*(openai\.com|openai\.azure\.com|openrouter\.ai)\//;

/** What keeps a reply's calls valid as they are written. */
export type Constraint = "grammar" | "json_schema" | null;

/** Whether the model takes a JSON Schema and no grammar, so that `SCHEMA_PROTOCOL` is the way to constrain it. */
export async function takesOnlySchema(options: TurnOptions): Promise<boolean> {
  const { model, signal } = options;
  if (!mayConstrain(options) || (await model.supports("grammar", { signal }))) return false;
  return model.supports("json_schema", { signal });
}

export async function chooseConstraint(options: TurnOptions, protocol: Protocol): Promise<Constraint> {
  const { model, signal } = options;
  if (!mayConstrain(options)) return null;
  if (protocol.grammar && (await model.supports("grammar", { signal }))) return "grammar";
  return protocol.id === SCHEMA_PROTOCOL && (await model.supports("json_schema", { signal })) ? "json_schema" : null;
}

export function constraintFields({
  choice,
  protocol,
  options,
}: TurnPlan): Pick<ModelRequest, "grammar" | "jsonSchema"> {
  const { model, tools, toolChoice, parallelCalls, thinking } = options;
  if (choice.constraint === null || tools.length === 0) return {};
  const key = [choice.constraint, protocol.id, JSON.stringify(toolChoice), parallelCalls];
  if (choice.constraint === "json_schema") {
    const strict = needsStrictSchema(model);
    const compile = (): ModelRequest["jsonSchema"] => compileReplySchema(tools, { toolChoice, parallelCalls, strict });
    return { jsonSchema: remembered(tools, [...key, strict], compile) };
  }
  const reasoning = thinking === false ? "none" : "optional";
  const compile = (): string | undefined => compileGrammar(tools, { protocol, toolChoice, parallelCalls, reasoning });
  return { grammar: remembered(tools, [...key, reasoning], compile) };
}

function mayConstrain({ tools, without, sampling }: TurnOptions): boolean {
  // A reply can follow one schema only, and the caller's comes first.
  return tools.length > 0 && !without?.includes("grammar") && sampling?.jsonSchema === undefined;
}

function needsStrictSchema(model: Model): boolean {
  return isRemoteModel(model) && STRICT_HOSTS.test(`${model.baseUrl}/`);
}
