import { asObject, isObject, type JsonObject, stringifyJson } from "../../base/index.js";
import { joinedText, type TraceReader, toolName } from "../reader.js";
import { type TraceCall, toArguments } from "../trace.js";

/** JSON-RPC traffic of the Model Context Protocol. Only `tools/call` requests are calls. */
export const mcp: TraceReader<"mcp"> = {
  id: "mcp",
  open({ log, visit }) {
    /** By the id's JSON text, since 1 is not "1". */
    const inFlight = new Map<string, TraceCall>();
    /** A call for which the server wants more input is sent again, and is still one call. */
    const paused = new Map<string, TraceCall>();
    /** Both sides number their own requests, so the reply to another request may have a call's id. */
    const others = new Set<string>();

    function readRequest(id: string, { method, params }: JsonObject): void {
      if (method !== "tools/call") return void others.add(id);
      others.delete(id);
      const { name, arguments: args, inputResponses, requestState } = asObject(params);
      const tool = toolName(name);
      const resumed = (inputResponses ?? requestState) === undefined ? undefined : paused.get(tool);
      if (resumed) paused.delete(tool);
      inFlight.set(id, resumed ?? log.addToTurn(undefined, tool, toArguments(args)));
    }

    function readReply(id: string, { result, error, duration }: JsonObject): void {
      const call = inFlight.get(id);
      if (others.delete(id) || !call) return;
      inFlight.delete(id);
      log.startTurn();
      const { content, structuredContent, isError, resultType } = asObject(result);
      if (resultType === "input_required") return void paused.set(call.tool, call);
      log.settle(call, {
        result: structuredContent ?? joinedText(content) ?? result,
        failed: isError === true || Boolean(error),
        error: error ?? joinedText(content),
        duration: typeof duration === "number" ? duration : undefined,
      });
    }

    return {
      read(record) {
        const id = stringifyJson(record.id);
        const answersCall = inFlight.has(id) && ("result" in record || "error" in record);
        if (Array.isArray(record.messages) && (record.format === "mcp" || "jsonrpc" in record)) visit(record.messages);
        else if (!("jsonrpc" in record) && record.method !== "tools/call" && !answersCall) return false;
        else if ("method" in record) readRequest(id, record);
        else if (isObject(record.error) || "result" in record) readReply(id, record);
        else return false;
        return true;
      },
    };
  },
};
