import { asObject, asObjects, asText, isObject, type Json, type JsonObject } from "../../base/index.js";
import type { CallLog } from "../call-log.js";
import { joinedText, type TraceReader, toolName } from "../reader.js";
import { toArguments } from "../trace.js";

const USE = /^(mcp_)?tool_use$/;
const RESULT = /(^|_)tool_result$/;
const EVENT = /^(message_(start|delta|stop)|content_block_(start|delta|stop)|ping)$/;
/** What the provider runs by itself, such as a web search, is no call of the agent's tools. */
const NOT_CALLS = ["text", "thinking", "redacted_thinking", "server_tool_use"];

/** Anthropic's messages, whole or streamed, and Amazon Bedrock's Converse, which has the same blocks in camelCase. */
export const anthropic: TraceReader<"anthropic"> = {
  id: "anthropic",
  open({ log }) {
    const streamed = new Map<Json | undefined, { block: JsonObject; text: string; started?: true }>();
    let lastMessage: Json | undefined;

    function flush(): void {
      const blocks = [...streamed.values()];
      streamed.clear();
      for (const { block, text } of blocks) readBlock(text === "" ? block : { ...block, input: text }, log, "streamed");
    }

    function readMessage(message: JsonObject): void {
      // Agent logs write one reply as several messages with one id.
      if (message.id === undefined || message.id !== lastMessage) log.startTurn();
      lastMessage = message.id;
      for (const block of asObjects(message.content)) readBlock(block, log);
    }

    function readEvent({ type, index, message, content_block, delta }: JsonObject): void {
      const open = streamed.get(index);
      if (type === "message_start" || type === "message_stop") flush();
      if (type === "message_start") {
        log.startTurn();
        // The SDK's stream helper fills this message in afterwards, so its blocks may come again as events.
        for (const [at, block] of asObjects(asObject(message).content).entries()) streamed.set(at, { block, text: "" });
      }
      if (type === "content_block_start") {
        if (open?.started) flush();
        streamed.set(index, { block: asObject(content_block), text: "", started: true });
      }
      if (type !== "content_block_delta" || asObject(delta).type !== "input_json_delta") return;
      if (open) open.text += asText(asObject(delta).partial_json);
      // Its start is lost, and with it the name.
      else toolName(undefined);
    }

    return {
      read(record) {
        const type = asText(record.type);
        const isReply = type === "message" && "stop_reason" in record;
        if (EVENT.test(type)) readEvent(record);
        else if (isReply || (!isToolBlock(record) && asObjects(record.content).some(isToolBlock))) readMessage(record);
        else if (isToolBlock(record)) readBlock(record, log);
        else return NOT_CALLS.includes(type) && !("tool" in record);
        return true;
      },
      end: flush,
    };
  },
};

function isToolBlock(block: JsonObject): boolean {
  const type = asText(block.type);
  if ("tool" in block) return false;
  return (
    type.endsWith("tool_use") ||
    (RESULT.test(type) && "tool_use_id" in block) ||
    isObject(block.toolUse ?? block.toolResult)
  );
}

function readBlock(block: JsonObject, log: CallLog, form?: "streamed"): void {
  const type = asText(block.type);
  const use = USE.test(type) ? block : block.toolUse;
  const answer = RESULT.test(type) ? block : block.toolResult;
  if (isObject(use)) log.addToTurn(use.id ?? use.toolUseId, toolName(use.name), toArguments(use.input), form);
  if (!isObject(answer)) return;
  const failed = answer.is_error === true || answer.status === "error";
  log.answer(answer.tool_use_id ?? answer.toolUseId, undefined, { result: joinedText(answer.content), failed });
}
