import { createHash } from "node:crypto";
import * as z from "zod";
import { toolsTier } from "../../advisor/index.js";
import { canonicalJson, isObject, type Json, type JsonObject } from "../../base/index.js";
import { convertTools, TARGET_SHAPES } from "../../tools/index.js";
import { type RequestTools, toolsField } from "../request-tools.js";
import { computed } from "../route.js";
import { tools } from "./examples.js";

export interface LoadedTools {
  /** In the `ir` shape. */
  tools: JsonObject[];
  summary: {
    n_tools: number;
    names: string[];
    source: string;
    tier_estimate: number;
    /** How many lists and objects the deepest argument nests. */
    max_depth: number;
    /** The characters of the tools' and their arguments' descriptions. */
    desc_chars: number;
    fingerprint: string;
    warnings: string[];
  };
  kind: string;
  warnings: string[];
}

function describeTools({ list, kind, warnings }: RequestTools): LoadedTools {
  const written = convertTools(list, "ir").tools;
  const params = written.flatMap((tool) => tool.params as JsonObject[]);
  const descriptions = [...written, ...params].map(({ description }) => description ?? "").join("");
  const identity = list.map(({ name, description, inputSchema }) => [name, description, inputSchema]);
  const summary = {
    n_tools: list.length,
    names: list.map(({ name }) => name),
    source: kind,
    tier_estimate: toolsTier(list),
    max_depth: deepest(params.map(({ type }) => type)),
    desc_chars: [...descriptions].length,
    fingerprint: createHash("sha256").update(canonicalJson(identity)).digest("hex").slice(0, 16),
    warnings,
  };
  return { tools: written, summary, kind, warnings };
}

/** The nesting of the deepest of some types in the `ir` shape. */
function deepest(types: readonly (Json | undefined)[]): number {
  return types.filter(isObject).reduce((most, { kind, item, fields = [], union_of = [] }) => {
    const inner = [item, ...(fields as JsonObject[]).map(({ type }) => type), ...(union_of as Json[])];
    return Math.max(most, Number(kind === "array" || kind === "object") + deepest(inner));
  }, 0);
}

export const toolRoutes = [
  computed({
    id: "loadTools",
    path: "/tools/load",
    summary: "Read tools, and say what was understood",
    fields: z.strictObject({ tools: toolsField }),
    example: { tools },
    quick: true,
    compute: (input) => describeTools(input.tools),
  }),
  computed({
    id: "exportTools",
    path: "/tools/export",
    summary: "Write tools in another vendor's shape",
    fields: z.strictObject({ tools: toolsField, to: z.enum(TARGET_SHAPES) }),
    example: { tools, to: "anthropic" },
    quick: true,
    compute({ tools: given, to }) {
      const warnings = [...given.warnings];
      return { to, payload: convertTools(given.list, to, { onWarning: (text) => warnings.push(text) }), warnings };
    },
  }),
];
