import { abortable } from "../base/index.js";
import { textOf } from "../models/index.js";
import { isToolOutput, type Tool } from "../tools/index.js";
import { contentAttribute, inSpan, recordFailure, type Telemetry } from "./tracer.js";

/** The same tools, with an `execute_tool` span for each run. */
export function traceTools(tools: readonly Tool[], telemetry: Telemetry): Tool[] {
  return tools.map((tool) => (tool.execute ? traceTool(tool, telemetry) : tool));
}

function traceTool(tool: Tool, telemetry: Telemetry): Tool {
  return {
    ...tool,
    execute(args, options) {
      const attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": tool.name,
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": options.callId,
        "gen_ai.tool.call.arguments": contentAttribute(telemetry, () => args),
      };
      return inSpan(telemetry, `execute_tool ${tool.name}`, { attributes }, async (span) => {
        // A tool that hangs past its deadline must still leave a span.
        const result = await abortable(Promise.resolve(tool.execute?.(args, options)), options.signal);
        const shown = isToolOutput(result) ? textOf(result.content) : result;
        if (isToolOutput(result) && result.is_error) recordFailure(span, telemetry, "tool_error", String(shown));
        else span.setAttributes({ "gen_ai.tool.call.result": contentAttribute(telemetry, () => shown) });
        return result;
      });
    },
  };
}
