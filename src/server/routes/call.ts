import * as z from "zod";
import type { Json } from "../../base/index.js";
import { getFormat } from "../../formats/index.js";
import type { CallEvent, CallResult } from "../../loop/index.js";
import { getProtocol, RULES } from "../../protocols/index.js";
import { traceStream } from "../../telemetry/index.js";
import { ApiError, failureFor } from "../api-error.js";
import { count, numeric, yesNo } from "../fields.js";
import { toolsField } from "../request-tools.js";
import { served } from "../route.js";
import { modelName } from "../server-models.js";
import { request, tools } from "./examples.js";

/** The prompt is written on the main thread, so its size is bounded. */
const MOST_SHOWN = 256;

const textPart = z.strictObject({ type: z.literal("text"), text: z.string() });
const imagePart = z.strictObject({ type: z.literal("image"), media_type: z.string(), data: z.string() });
const part = z.discriminatedUnion("type", [
  textPart,
  imagePart,
  z.strictObject({
    type: z.literal("reasoning"),
    text: z.string(),
    vendor: z.record(z.string(), z.custom<Json>()).optional(),
  }),
  z.strictObject({ type: z.literal("tool_call"), id: z.string(), name: z.string(), arguments_json: z.string() }),
  z.strictObject({
    type: z.literal("tool_result"),
    call_id: z.string(),
    name: z.string(),
    content: z.array(z.discriminatedUnion("type", [textPart, imagePart])),
    is_error: z.boolean().default(false),
  }),
]);
const message = z.strictObject({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.union([z.string(), z.array(part)]),
});

export const callRoute = served({
  id: "call",
  method: "POST",
  path: "/call",
  summary: "Ask the server's model for a call. No tool is ever run",
  fields: z.strictObject({
    tools: toolsField,
    request: z.string().nullish(),
    messages: z.array(message).default([]).describe("The conversation before `request`, as an earlier answer gave it."),
    system: z.string().nullish(),
    model: z.string().max(1000).nullish().describe("Another model of the server's endpoint."),
    format: z.string().nullish(),
    protocol: z.string().nullish(),
    rule: z.enum(RULES).default("main"),
    strict: yesNo.default(false),
    max_tokens: count(32_768).default(1024),
    temperature: numeric(z.number().min(0).max(2)).default(0),
    retries: numeric(z.int().min(0).max(7)).default(2),
    max_tools: count(MOST_SHOWN)
      .default(32)
      .describe("A longer list is searched, and the model sees the best matches."),
    thinking: yesNo.nullish(),
    stream: yesNo.default(false).describe("Answer with server-sent events. The last is `done`, with the result."),
  }),
  example: { tools, request },
  asksModel: true,
  serve(input, { services: { models, profile, telemetry }, signal }) {
    const { rule, temperature, retries, max_tokens: maxTokens, max_tools: maxTools, system } = input;
    // A stream's status is sent before the prompt is planned.
    if (input.format && input.format !== "auto") getFormat(input.format);
    if (input.protocol && input.protocol !== "native") getProtocol(input.protocol);
    const model = modelName(models, input.model);
    const options = {
      ...{ rule, temperature, retries, maxTokens, maxTools },
      model: models.open({ model }),
      tools: input.tools.list,
      request: input.request ?? undefined,
      messages: system ? [{ role: "system" as const, content: system }, ...input.messages] : input.messages,
      format: input.format || undefined,
      protocol: input.protocol || undefined,
      profile: model === models.defaultId ? profile : undefined,
      strict: input.strict || undefined,
      thinking: input.thinking ?? undefined,
      execute: false,
      signal: signal(),
    };
    const events = traceStream(options, telemetry);
    return input.stream ? events : resultOf(events);
  },
});

async function resultOf(events: AsyncIterable<CallEvent>): Promise<CallResult> {
  for await (const event of events) {
    if (event.type !== "done") continue;
    if (!event.result.error_code) return event.result;
    const { status, error, detail } = failureFor(event.result.error_code, event.result.error);
    throw new ApiError(status, error, detail);
  }
  throw new Error("the run ended without a result");
}
