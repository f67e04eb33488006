import { asObject, asObjects, asText, isObject, type Json, type JsonObject } from "../../base/index.js";
import { joinedText, type Reading, type RecordReader, toolName } from "../reader.js";
import { toArguments } from "../trace.js";

const NAMED_CALLS = ["function_call", "custom_tool_call", "mcp_call"];
/** Built-in tools that the caller runs, each named by its item's type. */
const BUILT_IN_CALLS = ["shell_call", "local_shell_call", "computer_call", "apply_patch_call"];
/** What the provider does by itself on the way to a reply is no call of the agent's tools. */
const NOT_CALLS =
  /^(reasoning|thought|compaction|item_reference|hosted_tool_call|mcp_list_tools|mcp_approval_.+|(web_search|file_search|tool_search|code_interpreter|image_generation)_.+)$/;

/** Items of the Responses API, their stream events, and the near copies in the Agents SDK and Gemini's Interactions. */
export function responsesReader({ log, visit }: Reading): RecordReader {
  const streamed = new Map<Json | undefined, JsonObject>();

  function readOutput(items: readonly JsonObject[]): void {
    streamed.clear();
    log.startTurn();
    for (const item of items) if (item.type !== "message") visit(item);
  }

  function readEvent(type: string, event: JsonObject): void {
    const slot = event.output_index ?? event.item_id ?? asObject(event.item).id;
    const item = streamed.get(slot) ?? [...streamed.values()].find(({ id }) => id === slot);
    if (type.startsWith("response.output_item.")) streamed.set(slot, { ...asObject(event.item) });
    else if (item && /(call_arguments|tool_call_input)\.(delta|done)$/.test(type)) {
      const field = type.includes("input") ? "input" : "arguments";
      item[field] = event[field] ?? asText(item[field]) + asText(event.delta);
    } else if (/^response\.(created|completed|incomplete|failed|done)$/.test(type)) {
      // The closing event repeats every item, except from servers that leave its output empty.
      const output = asObjects(asObject(event.response).output);
      readOutput(output.length > 0 && type !== "response.created" ? output : [...streamed.values()]);
    }
  }

  function readItem(type: string, item: JsonObject): boolean {
    const id = item.call_id ?? item.callId ?? item.id;
    if (/_call_(output|result)$|^function_result$/.test(type)) {
      const output = item.output ?? item.result;
      const result = isObject(output) && output.type === "text" ? output.text : joinedText(output);
      log.answer(id, item.name, { result, failed: item.is_error === true || item.status === "failed" });
    } else if (NAMED_CALLS.includes(type)) {
      const args = type === "custom_tool_call" ? { input: item.input ?? "" } : toArguments(item.arguments ?? item.args);
      const call = log.addToTurn(id, toolName(item.name), args);
      const failed = Boolean(item.error) || item.status === "failed";
      if (failed || item.output != null) log.settle(call, { result: item.output, failed, error: item.error });
    } else if (BUILT_IN_CALLS.includes(type)) {
      log.addToTurn(id, type.replace(/_call$/, ""), toArguments(item.action ?? item.operation));
    } else return NOT_CALLS.test(type);
    return true;
  }

  return {
    read(record) {
      const type = asText(record.type);
      const output = record.output ?? record.outputs;
      if (type.startsWith("response.")) readEvent(type, record);
      else if (Array.isArray(output) && isResponse(record, output)) readOutput(asObjects(output));
      else if (isObject(record.rawItem)) {
        // A request for approval wraps a call that is already in the list.
        if (type !== "tool_approval_item" && type !== "message_output_item") visit(record.rawItem);
      } else return !("tool" in record) && readItem(type, record);
      return true;
    },
    end: () => readOutput([...streamed.values()]),
  };
}

function isResponse(record: JsonObject, output: Json[]): boolean {
  if (record.object === "response" || record.object === "interaction") return true;
  if (["type", "tool", "name", "newItems"].some((key) => key in record)) return false;
  return asObjects(output).some(({ type }) => /^(message|reasoning)$|_call$/.test(asText(type)));
}
