import { isObject, type JsonObject } from "../../base/index.js";
import type { Message, Part } from "../../models/index.js";
import type { Ask } from "../turn/ask.js";
import type { Toolsets } from "../turn/toolset.js";
import type { Api } from "./api.js";
import { ChatWriter } from "./chat-reply.js";
import type { Fields } from "./fields.js";
import { argumentsOf, inner, readAnswerSchema, readContent, readEffort, readToolFields } from "./openai.js";

/** The fields that Haft acts on, or that are about OpenAI's own service. Any other goes on to the upstream. */
const READ_HERE =
  /^(model|messages|tools|tool_choice|parallel_tool_calls|stream|stream_options|n|max_(completion_)?tokens|temperature|stop|response_format|reasoning_effort|(top_)?logprobs|store|metadata|web_search_options)$/;

/** OpenAI's chat completions. */
export function chatApi(toolsets: Toolsets): Api {
  return {
    upstream: "openai",
    holdsCalls: (body) => body.list("messages").some((message) => isObject(message) && message.role === "tool"),
    read(body, model) {
      const ask = readRequest(body, toolsets);
      const sendsUsage = body.object("stream_options")?.boolean("include_usage") ?? false;
      return { ask, writer: new ChatWriter(model, ask.toolset, sendsUsage), callIdPrefix: "call_" };
    },
  };
}

function readRequest(body: Fields, toolsets: Toolsets): Ask {
  if ((body.count("n") ?? 1) > 1) throw body.invalid("n", "must be 1", "Send one request for each reply.");
  if (body.list("functions").length > 0) throw body.invalid("functions", "is not taken", "Send them as `tools`.");
  const warnings = body.json.logprobs ? ["logprobs are left out"] : [];
  const { thinking, extra } = readEffort(body.text("reasoning_effort"));
  const others = Object.entries(body.json).filter(([key, value]) => value !== null && !READ_HERE.test(key));
  const openai: JsonObject = { ...Object.fromEntries(others), ...extra };
  return {
    messages: body.objects("messages").map((message) => readMessage(message, warnings)),
    ...readToolFields(body, toolsets),
    thinking,
    sampling: {
      maxTokens: body.count("max_completion_tokens") ?? body.count("max_tokens"),
      temperature: body.number("temperature"),
      stop: body.texts("stop"),
      extraBody: { openai },
    },
    answerSchema: readAnswerSchema(body.object("response_format")),
    warnings,
  };
}

function readMessage(message: Fields, warnings: string[]): Message {
  const role = message.requiredText("role");
  const content = readContent(message, "content", warnings);
  switch (role) {
    case "system":
    case "developer":
      return { role: "system", content };
    case "user":
      return { role, content };
    case "tool": {
      const call_id = message.requiredText("tool_call_id");
      return { role, content: [{ type: "tool_result", call_id, name: "", content, is_error: false }] };
    }
    case "assistant":
      return { role, content: [...readReasoning(message), ...content, ...message.objects("tool_calls").map(readCall)] };
    default:
      throw message.invalid("role", "must be system, developer, user, assistant or tool");
  }
}

function readReasoning({ json }: Fields): Part[] {
  const field = typeof json.reasoning_content === "string" ? "reasoning_content" : "reasoning";
  const text = json[field];
  return typeof text === "string" && text !== "" ? [{ type: "reasoning", text, vendor: { openai: { field } } }] : [];
}

function readCall(call: Fields): Part {
  const fields = inner(call);
  const [id, name] = [call.requiredText("id"), fields.requiredText("name")];
  return { type: "tool_call", id, name, arguments_json: argumentsOf(fields) };
}
