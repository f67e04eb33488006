import * as z from "zod";
import { describeError, isHaftError, type Json, parseJsonRecords } from "../base/index.js";
import { detectNotation, readTypeScriptText, withoutFence } from "../sources/node.js";
import { detectShape, readTools, SOURCE_SHAPES, type SourceShape, type Tool } from "../tools/index.js";
import { ApiError, badRequest } from "./api-error.js";
import { checkText, type ServerLimits, tooLarge } from "./limits.js";

const SOURCES = ["auto", ...SOURCE_SHAPES, "typescript"] as const;
const PLACE = "tools.payload";

export const toolsField = z
  .preprocess(
    (value) => (Array.isArray(value) ? { payload: value } : value),
    z.strictObject({
      source: z.string().default("auto").meta({ enum: SOURCES }),
      payload: z
        .unknown()
        .refine((value) => value !== undefined)
        .describe("Definitions in any vendor's shape, their JSON text, or TypeScript source. Never a path."),
    }),
  )
  .meta({ id: "Tools" });

export type ToolsField = z.output<typeof toolsField>;

export interface RequestTools {
  list: readonly Tool[];
  kind: SourceShape | "typescript";
  warnings: string[];
  /** Set once the tools are cached, so that what is made from them can be too. */
  cacheId?: number;
}

/** Whether reading them needs the TypeScript compiler. */
export function isSourceCode({ source, payload }: ToolsField): boolean {
  if (typeof payload !== "string") return false;
  return source === "typescript" || (source === "auto" && !isJsonText(payload));
}

export async function loadRequestTools(field: ToolsField, limits: ServerLimits): Promise<RequestTools> {
  checkField(field);
  checkText(limits, field.payload, PLACE);
  const tools = await read(field).catch((error: unknown) => {
    if (!isHaftError(error)) throw error;
    const { line } = error.details;
    throw new ApiError(422, "loader_error", describeError(error), typeof line === "number" ? { line } : {});
  });
  if (tools.list.length > limits.tools) throw tooLarge(limits, "tools", "The list of tools");
  return tools;
}

async function read(field: ToolsField): Promise<RequestTools> {
  const warnings = new Set<string>();
  const options = { source: PLACE, onWarning: (message: string): void => void warnings.add(message) };
  const payload = typeof field.payload === "string" ? cleanText(field.payload) : field.payload;
  if (isSourceCode(field)) {
    const list = await readTypeScriptText(String(payload), options);
    return { list: Object.freeze(list), kind: "typescript", warnings: [...warnings] };
  }
  const definitions = typeof payload === "string" ? readJsonText(payload) : payload;
  const from = SOURCE_SHAPES.find((shape) => shape === field.source);
  const list = readTools(definitions, { ...options, from });
  return { list: Object.freeze(list), kind: detectShape(definitions) ?? from ?? "openai", warnings: [...warnings] };
}

function checkField({ source, payload }: ToolsField): void {
  if (source === "python") {
    throw badRequest("Python tools are not taken over HTTP. Send the output of `haft convert FILE --to openai`.");
  }
  if (!SOURCES.some((known) => known === source)) throw badRequest(`tools.source is one of: ${SOURCES.join(", ")}.`);
  if (typeof payload === "string") {
    if (source === "auto" || source === "typescript" || isJsonText(payload)) return;
    throw badRequest(`${PLACE} must be JSON when the source is ${source}.`);
  }
  if (source === "typescript") throw badRequest(`${PLACE} must be text when the source is typescript.`);
  if (typeof payload !== "object" || payload === null) throw badRequest(`${PLACE} must be an object, a list or text.`);
}

function cleanText(text: string): string {
  return withoutFence(text.replace(/^\uFEFF/, ""));
}

function isJsonText(text: string): boolean {
  return detectNotation("", cleanText(text), "openai") === "json";
}

function readJsonText(text: string): Json {
  const values = parseJsonRecords(text, PLACE).map(({ value }) => value);
  return values.length === 1 ? (values[0] ?? null) : values;
}
