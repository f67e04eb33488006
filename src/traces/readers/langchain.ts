import { asObject, asObjects, asText, isObject, type Json, type JsonObject } from "../../base/index.js";
import type { CallLog } from "../call-log.js";
import { joinedText, type TraceReader, toolName } from "../reader.js";
import { toArguments } from "../trace.js";

const MESSAGE_TYPE = /^(ai|human|system|tool|function)(Message(Chunk)?)?$/i;

/** LangChain's messages in each of their serialisations, its streamed chunks, and its agent actions. */
export const langchain: TraceReader<"langchain"> = {
  id: "langchain",
  open({ log, named }) {
    const streamed = new Map<Json | undefined, { id: string; name: string; text: string }>();
    let streamedMessage: Json | undefined;

    function flush(): void {
      if (streamed.size > 0) log.startTurn();
      for (const { id, name, text } of streamed.values())
        log.addToTurn(id, toolName(name), toArguments(text), "streamed");
      streamed.clear();
    }

    function readChunk(message: JsonObject): void {
      if (message.id && streamedMessage && message.id !== streamedMessage) flush();
      streamedMessage = message.id ?? streamedMessage;
      for (const { index, id, name, args } of asObjects(message.tool_call_chunks)) {
        const slot = index ?? id;
        const known = streamed.get(slot);
        if (id && known?.id && id !== known.id) flush();
        const draft = streamed.get(slot) ?? { id: "", name: "", text: "" };
        streamed.set(slot, {
          id: draft.id || asText(id),
          name: draft.name || asText(name),
          text: draft.text + asText(args),
        });
      }
    }

    return {
      read(record) {
        const [type, message] = openMessage(record);
        if (type === "") return readAction(record, log, named);
        if (asObjects(message.tool_call_chunks).length > 0) readChunk(message);
        else {
          const isWordChunk = "tool_call_chunks" in message && asObjects(message.tool_calls).length === 0;
          if (!isWordChunk) flush();
          readMessage(type, message, log);
        }
        return true;
      },
      end: flush,
    };
  },
};

/** A message's type in lower case, and its fields. The type is empty for anything that is no message. */
function openMessage(record: JsonObject): [type: string, fields: JsonObject] {
  const isConstructor = record.lc === 1 && Array.isArray(record.id);
  const written = isConstructor ? (record.id as Json[]).at(-1) : record.type;
  const fields = asObject(record.kwargs ?? record.data ?? record);
  const type = MESSAGE_TYPE.exec(asText(written))?.[1]?.toLowerCase() ?? "";
  const isMessage = isConstructor || ["content", "tool_calls", "tool_call_chunks"].some((key) => key in fields);
  if (type !== "" && isMessage && !("tool" in fields)) return [type, fields];
  const ownCalls = asObjects(record.tool_calls).some((call) => "name" in call && "args" in call);
  return [ownCalls && ("content" in record || "role" in record) ? "ai" : "", record];
}

function readMessage(type: string, message: JsonObject, log: CallLog): void {
  if (type === "tool" || type === "function") {
    const outcome = { result: joinedText(message.content), failed: message.status === "error" };
    return void log.answer(message.tool_call_id, message.name, outcome);
  }
  log.startTurn();
  const invalid = asObjects(message.invalid_tool_calls);
  const parsed = asObjects(message.tool_calls);
  // The provider's own form repeats the calls, and is all that older versions have.
  const { tool_calls, function_call } = asObject(message.additional_kwargs);
  const blocks = asObjects(message.content).filter((block) => block.type === "tool_use" || block.type === "tool_call");
  const raw = tool_calls ? asObjects(tool_calls) : isObject(function_call) ? [function_call] : blocks;
  const valid = parsed.length + invalid.length > 0 ? parsed : raw;
  for (const call of valid) {
    const { name, args, arguments: text, input } = asObject(call.function ?? call);
    log.addToTurn(call.id, toolName(name), toArguments(args ?? text ?? input));
  }
  for (const { id, name, args, error } of invalid) {
    const call = log.addToTurn(id, toolName(name), toArguments(args));
    log.settle(call, { failed: true, error: error ?? "the arguments could not be read" });
  }
}

/** An agent's action, by itself or with what it observed, or an item of `tool_calls`. */
function readAction(record: JsonObject, log: CallLog, named: boolean): boolean {
  const action = isObject(record.action) ? record.action : asObject(record.kwargs ?? record);
  const inputKey = ["tool_input", "toolInput", "action_input"].find((key) => key in action);
  const name = action.tool ?? action.action ?? action.name;
  if (typeof name !== "string" || !(inputKey || named || (action.type === "tool_call" && "args" in action)))
    return false;
  // The ReAct prompt has the model give its answer as one more action.
  if (name === "Final Answer") return true;
  const id = action.toolCallId ?? action.tool_call_id ?? action.id;
  const args = toArguments(action[inputKey ?? "args"], "input");
  const call = log.add({ ...(typeof id === "string" && { id }), tool: toolName(name), args });
  const { observation, result, output, error } = record;
  log.settle(call, { result: observation ?? result ?? output, failed: Boolean(error), error });
  return true;
}
