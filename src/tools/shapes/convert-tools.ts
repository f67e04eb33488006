import { type Json, type JsonObject, plural, unknownIdError } from "../../base/index.js";
import { standardize } from "../dialects.js";
import type { Tool } from "../tool.js";
import { schemasFromMcp, type Warn } from "./shape.js";
import { type Lose, writeIrTool } from "./write-ir.js";

export const TARGET_SHAPES = ["openai", "anthropic", "mcp", "ir"] as const;
export type TargetShape = (typeof TARGET_SHAPES)[number];

interface Target {
  write(tool: Tool, lose: Lose): JsonObject;
  /** Whether it has a place for a title, annotations and an output schema. */
  holdsMetadata: boolean;
  names?: { pattern: RegExp; rule: string };
  refusesRootUnion?: boolean;
}

const TARGETS: Record<TargetShape, Target> = {
  openai: {
    write: (tool) => ({
      type: "function",
      function: {
        ...heading(tool),
        parameters: portableSchema(tool.inputSchema),
        ...pick(tool.extras?.anthropic, "strict"),
        ...tool.extras?.openai,
      },
      ...tool.extras?.openai_wrapper,
    }),
    holdsMetadata: false,
    names: { pattern: /^[\w-]{1,64}$/, rule: "up to 64 letters, digits, _ and -" },
    refusesRootUnion: true,
  },
  anthropic: {
    write: (tool) => ({
      ...heading(tool),
      input_schema: portableSchema(tool.inputSchema),
      ...pick(tool.extras?.openai, "strict"),
      ...pick(tool.extras?.openai_wrapper, "cache_control"),
      ...pick(tool.extras?.responses, "defer_loading"),
      ...tool.extras?.anthropic,
    }),
    holdsMetadata: false,
    names: { pattern: /^[\w-]{1,128}$/, rule: "up to 128 letters, digits, _ and -" },
    refusesRootUnion: true,
  },
  mcp: {
    write: (tool) => ({
      name: tool.name,
      ...(tool.title !== undefined && { title: tool.title }),
      description: tool.description,
      inputSchema: schemasFromMcp.has(tool.inputSchema) ? tool.inputSchema : portableSchema(tool.inputSchema),
      ...(tool.outputSchema && {
        outputSchema: schemasFromMcp.has(tool.inputSchema) ? tool.outputSchema : standardize(tool.outputSchema).schema,
      }),
      ...(tool.annotations && { annotations: tool.annotations }),
      ...tool.extras?.mcp,
    }),
    holdsMetadata: true,
    names: { pattern: /^[\w.-]{1,128}$/, rule: "up to 128 letters, digits, _, . and -" },
  },
  ir: { write: writeIrTool, holdsMetadata: true },
};

export type ConvertOptions = {
  /** Told what the target has no place for, and what it would refuse. */
  onWarning?: Warn;
};

/** Tools as another system's definitions. Names are never changed, as calls come back under them. */
export function convertTools(
  tools: readonly Tool[],
  shape: "openai" | "anthropic",
  options?: ConvertOptions,
): JsonObject[];
export function convertTools(
  tools: readonly Tool[],
  shape: "mcp" | "ir",
  options?: ConvertOptions,
): JsonObject & { tools: JsonObject[] };
export function convertTools(tools: readonly Tool[], shape: TargetShape, options?: ConvertOptions): Json;
export function convertTools(tools: readonly Tool[], shape: TargetShape, options: ConvertOptions = {}): Json {
  if (!TARGET_SHAPES.includes(shape)) throw unknownIdError("shape", shape, TARGET_SHAPES);
  const target = TARGETS[shape];
  const problems = new Map<string, Set<string>>();
  const written = tools.map((tool) => {
    const note = (problem: string): void =>
      void problems.set(problem, (problems.get(problem) ?? new Set()).add(tool.name));
    const lose = (what: string): void => note(`has no place for ${what}`);
    if (target.names && !target.names.pattern.test(tool.name)) note(`refuses a name that is not ${target.names.rule}`);
    if (target.refusesRootUnion && ["oneOf", "anyOf", "allOf"].some((keyword) => keyword in tool.inputSchema)) {
      note("refuses oneOf, anyOf or allOf at the root of a schema");
    }
    if (!target.holdsMetadata) {
      for (const field of ["title", "annotations", "outputSchema"] as const) if (tool[field]) lose(field);
    }
    return target.write(tool, lose);
  });
  for (const [problem, names] of problems) options.onWarning?.(`${shape} ${problem}: ${someOf([...names])}`);
  if (shape === "mcp") return { tools: written };
  if (shape !== "ir") return written;
  return { universe_id: "universe", seed: null, meta: {}, ...tools[0]?.extras?.ir_universe, tools: written };
}

function heading({ name, description }: Tool): JsonObject {
  return description === "" ? { name } : { name, description };
}

/** Standard JSON Schema that says it is an object, as every vendor asks. */
function portableSchema(given: JsonObject): JsonObject {
  const { schema } = standardize(given);
  return schema.type === undefined ? { type: "object", ...schema } : schema;
}

function pick(fields: JsonObject | undefined, key: string): JsonObject {
  const value = fields?.[key];
  return value === undefined || value === null ? {} : { [key]: value };
}

function someOf(names: readonly string[]): string {
  const shown = names.slice(0, 3).join(", ");
  return names.length > 3 ? `${shown} and ${plural(names.length - 3, "more tool")}` : shown;
}
