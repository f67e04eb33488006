import * as z from "zod";
import type { Json } from "../../base/index.js";
import { type GuardReport, guardTools, SEVERITIES, STRICTNESSES } from "../../guard/index.js";
import { convertTools, TARGET_SHAPES, type TargetShape } from "../../tools/index.js";
import { toolsField } from "../request-tools.js";
import { computed } from "../route.js";
import { tools } from "./examples.js";

export interface Guarded extends GuardReport {
  /** The cleaned tools in the input's shape, or OpenAI's where that cannot be written. */
  cleaned: { kind: TargetShape; payload: Json };
  /** The whole text of each flagged field, in which its findings' `start` and `end` count. */
  passages: { tool: string; field: string; text: string; finding_ids: string[] }[];
}

export const guardRoute = computed({
  id: "guard",
  path: "/guard",
  summary: "Scan tools for hidden instructions, and clean them",
  fields: z.strictObject({
    tools: toolsField,
    strictness: z.enum(STRICTNESSES).default("standard"),
    action: z.enum(["report", "strip", "drop_descriptions", "drop-descriptions"]).default("report"),
    strip_at: z.enum(SEVERITIES).default("high"),
    scope: z.enum(["flagged", "all"]).default("flagged"),
  }),
  example: { tools, action: "strip" },
  compute({ tools: given, strictness, action: spelled, strip_at: stripAt, scope }): Guarded {
    const action = spelled === "drop-descriptions" ? "drop_descriptions" : spelled;
    const result = guardTools(given.list, { strictness, action, stripAt, scope });
    const kind = TARGET_SHAPES.find((shape) => shape === given.kind) ?? "openai";
    const passages = result.scanned.flatMap(({ name, fields }) =>
      fields
        .filter(({ hits }) => hits.length > 0)
        .map(({ field, text, hits }) => ({ tool: name, field, text, finding_ids: hits.map((hit) => hit.finding.id) })),
    );
    return { ...result.report, cleaned: { kind, payload: convertTools(result.tools, kind) }, passages };
  },
});
