import type { JsonObject } from "../../base/index.js";
import type { Message } from "../../models/index.js";
import type { ContentPart } from "../../tools/index.js";
import type { Ask } from "../turn/ask.js";
import type { Toolsets } from "../turn/toolset.js";
import type { Api } from "./api.js";
import { Fields } from "./fields.js";
import { argumentsOf, flatName, readAnswerSchema, readContent, readEffort, readToolFields } from "./openai.js";
import { ResponsesWriter } from "./responses-reply.js";
import { ResponseStore } from "./responses-store.js";

const KEPT_BY_OPENAI = ["conversation", "prompt", "background"];
const ECHOED = ["instructions", "max_output_tokens", "metadata", "previous_response_id", "temperature", "top_p"];

/** OpenAI's Responses API. */
export function responsesApi(toolsets: Toolsets): Api {
  const store = new ResponseStore();
  return {
    read(body, model, headers) {
      const [kept] = Object.entries(body.pick(...KEPT_BY_OPENAI)).find(([, value]) => value) ?? [];
      if (kept) throw body.invalid(kept, "is not taken", "Send the conversation in `input`, and wait for the reply.");
      const previous = body.text("previous_response_id");
      const earlier = previous === undefined ? [] : store.items(previous, "previous_response_id");
      const input = readInput(body, store);
      const ask = readRequest(body, [...earlier.map((item) => new Fields(item, "input")), ...input], toolsets);
      const sent = input.map(({ json }) => json);
      const keep = (id: string, output: JsonObject[]): void => store.keep(id, previous, sent, output);
      const writer = new ResponsesWriter({
        model,
        // The toolset's copy is shared, so an open stream does not hold the request's own.
        echoed: { ...body.pick(...ECHOED), tools: ask.toolset.given },
        choice: body.pick("tool_choice", "parallel_tool_calls"),
        toolset: ask.toolset,
        keep: body.boolean("store") === false ? undefined : keep,
        isCodex: /codex/i.test(`${headers.get("originator")} ${headers.get("user-agent")}`),
      });
      return { ask, writer, callIdPrefix: "call_" };
    },
  };
}

function readInput(body: Fields, store: ResponseStore): Fields[] {
  if (typeof body.json.input === "string") return [new Fields({ role: "user", content: body.json.input }, "input")];
  return body.objects("input").flatMap((item) => {
    const isReference = (item.text("type") ?? (item.json.role ? "message" : "item_reference")) === "item_reference";
    return isReference
      ? store.items(item.requiredText("id"), item.path).map((json) => new Fields(json, item.path))
      : item;
  });
}

function readRequest(body: Fields, items: readonly Fields[], toolsets: Toolsets): Ask {
  const warnings: string[] = [];
  const instructions: Message = { role: "system", content: [{ type: "text", text: body.text("instructions") ?? "" }] };
  const { thinking, extra } = readEffort(body.object("reasoning")?.text("effort"));
  const found = items
    .filter(({ json }) => json.type === "tool_search_output" || json.type === "additional_tools")
    .flatMap((item) => item.objects("tools"));
  return {
    messages: [instructions, ...items.flatMap((item) => readItem(item, warnings) ?? [])],
    ...readToolFields(body, toolsets, found),
    thinking,
    sampling: {
      maxTokens: body.count("max_output_tokens"),
      temperature: body.number("temperature"),
      extraBody: { openai: { ...body.pick("top_p"), ...extra } },
    },
    answerSchema: readAnswerSchema(body.object("text")?.object("format")),
    warnings,
  };
}

function readItem(item: Fields, warnings: string[]): Message | undefined {
  const type = item.text("type") ?? "message";
  switch (type) {
    case "message":
      return { role: readRole(item), content: readContent(item, "content", warnings) };
    case "agent_message":
      return { role: "user", content: readContent(item, "content", warnings) };
    case "reasoning": {
      const parts = item.list("content").length > 0 ? item.objects("content") : item.objects("summary");
      const text = parts.map((part) => part.text("text") ?? "").join("\n\n");
      return text === "" ? undefined : { role: "assistant", content: [{ type: "reasoning", text }] };
    }
    case "function_call":
    case "custom_tool_call":
      return call(item, flatName(item));
    case "function_call_output":
    case "custom_tool_call_output":
      return result(item, readContent(item, "output", warnings));
    // A search that OpenAI ran itself has no call id.
    case "tool_search_call":
      return item.text("call_id") ? call(item, "tool_search") : undefined;
    case "tool_search_output": {
      const text = `These tools can now be called: ${namesOf(item.objects("tools")).join(", ") || "none"}`;
      return item.text("call_id") ? result(item, [{ type: "text", text }]) : undefined;
    }
    case "additional_tools":
      return undefined;
    default: {
      const warning = `input items of the type ${type} are left out`;
      if (!warnings.includes(warning)) warnings.push(warning);
      return undefined;
    }
  }
}

function readRole(item: Fields): Message["role"] {
  const role = item.requiredText("role");
  if (role === "user" || role === "assistant") return role;
  if (role === "system" || role === "developer") return "system";
  throw item.invalid("role", "must be system, developer, user or assistant");
}

function call(item: Fields, name: string): Message {
  const id = item.requiredText("call_id");
  return { role: "assistant", content: [{ type: "tool_call", id, name, arguments_json: argumentsOf(item) }] };
}

function result(item: Fields, content: ContentPart[]): Message {
  const call_id = item.requiredText("call_id");
  return { role: "tool", content: [{ type: "tool_result", call_id, name: "", content, is_error: false }] };
}

function namesOf(tools: readonly Fields[]): string[] {
  return tools.flatMap((tool) => {
    if (tool.text("type") !== "namespace") return tool.text("name") ?? [];
    return tool.objects("tools").map((member) => flatName(member, tool.text("name")));
  });
}
