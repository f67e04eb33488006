import { asObjects, asText } from "../../base/index.js";
import { type TraceReader, toolName } from "../reader.js";
import { toArguments } from "../trace.js";

/** Pydantic AI's messages, as `all_messages_json()` writes them. */
export const pydanticAi: TraceReader<"pydantic-ai"> = {
  id: "pydantic-ai",
  open: ({ log }) => ({
    read(record) {
      const parts = asObjects(record.parts);
      if (!parts.some((part) => "part_kind" in part)) return false;
      log.startTurn();
      for (const { part_kind, tool_call_id, tool_name, args, content } of parts) {
        const kind = asText(part_kind);
        const failed = kind === "retry-prompt";
        if (kind.endsWith("tool-call")) log.addToTurn(tool_call_id, toolName(tool_name), toArguments(args));
        else if (failed || kind.endsWith("tool-return"))
          log.answer(tool_call_id, tool_name, { result: content, failed });
      }
      return true;
    },
  }),
};
