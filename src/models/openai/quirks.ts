import { asCount, asObject, asObjects, type Json, type JsonObject } from "../../base/index.js";
import { type Quirk, refuses, without } from "../adapter.js";

/** The most alternatives that OpenAI's smaller models report. */
const FEW_LOGPROBS = 5;

function renamed(from: string, to: string): Quirk {
  return {
    explains: (complaint, body) => from in body && refuses(complaint, from) && !/too (large|big)/i.test(complaint),
    mend(body) {
      const value = body[from];
      delete body[from];
      if (value !== undefined) body[to] = value;
    },
  };
}

/** Some chat templates have no system role. */
function foldSystemMessage(body: JsonObject): void {
  const messages = asObjects(body.messages);
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  if (system.length === 0) return;
  const text = system.join("\n\n");
  const rest = messages.filter(({ role }) => role !== "system");
  const first = rest[0]?.role === "user" ? rest.shift()?.content : "";
  const content: Json = Array.isArray(first) ? [{ type: "text", text }, ...first] : `${text}\n\n${first}`;
  body.messages = [{ role: "user", content }, ...rest];
}

function replySchema(body: JsonObject): JsonObject {
  return asObject(asObject(body.response_format).json_schema);
}

/** The first that explains a refusal is tried, so the more particular come first. */
export const QUIRKS: readonly Quirk[] = [
  {
    explains: (complaint, body) =>
      /Function tools with reasoning_effort/i.test(complaint) && body.reasoning_effort !== "none",
    mend(body) {
      if (body.tools) body.reasoning_effort = "none";
    },
  },
  renamed("max_tokens", "max_completion_tokens"),
  renamed("max_completion_tokens", "max_tokens"),
  without("temperature"),
  ...["stream_options", "parallel_tool_calls", "top_p", "top_k", "seed"].map(without),
  {
    explains: (complaint, body) => "logprobs" in body && /logprobs/i.test(complaint),
    mend(body) {
      delete body.logprobs;
      delete body.top_logprobs;
    },
  },
  {
    explains: (complaint, body) => body.stream === true && /\bstream(ing|ed|s)?\b/i.test(complaint),
    mend(body) {
      delete body.stream;
      delete body.stream_options;
    },
  },
  {
    explains: (complaint, body) => "stop" in body && /\bstop\b/.test(complaint),
    mend: (body) => delete body.stop,
  },
  without("chat_template_kwargs"),
  {
    explains: (complaint, body) => "reasoning_effort" in body && /reasoning.effort|\bthink(ing)?\b/i.test(complaint),
    mend: (body) => delete body.reasoning_effort,
  },
  {
    explains: (complaint, body) => "reasoning" in body && /\breasoning\b/i.test(complaint),
    mend: (body) => delete body.reasoning,
  },
  {
    explains: (complaint, body) => (asCount(body.top_logprobs) ?? 0) > FEW_LOGPROBS && /logprobs/.test(complaint),
    mend(body) {
      if (typeof body.top_logprobs === "number") body.top_logprobs = Math.min(body.top_logprobs, FEW_LOGPROBS);
    },
  },
  {
    // Strict mode also limits a schema's size and depth. Without it, the schema still guides the model.
    explains: (complaint, body) => replySchema(body).strict === true && /invalid schema/i.test(complaint),
    mend(body) {
      const schema = replySchema(body);
      if (schema.strict) body.response_format = { type: "json_schema", json_schema: { ...schema, strict: false } };
    },
  },
  without("tool_choice"),
  { explains: (complaint) => refuses(complaint, "system (role|messages?)"), mend: foldSystemMessage },
];
