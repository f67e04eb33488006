import { asObject, isObject, type Json, type JsonObject, setKey } from "../../base/index.js";
import { type TraceReader, toolName } from "../reader.js";
import { failureText, type TraceCall, toArguments } from "../trace.js";

const NAME = ["tool", "name", "function", "tool_name", "toolName"];
const ARGS = ["args", "arguments", "input", "tool_input", "tool_args", "params", "parameters"];
const RESULT = ["result", "output"];
const TIMESTAMP = ["timestamp", "time"];
const DURATION = ["duration", "elapsed", "duration_s"];
const OTHERS = ["id", "turn", "cost", "error", "is_error", "metadata"];
const KNOWN = new Set([NAME, ARGS, RESULT, TIMESTAMP, DURATION, OTHERS].flat());

/** Things that have a name and are no call: a message, a tool's definition, a span, a named list of calls. */
const NOT_A_CALL = ["role", "inputSchema", "input_schema", "attributes", "calls", "tool_calls", "messages"];

/** Calls as people write them down: `{tool, args, result}` and its usual spellings. */
export const custom: TraceReader<"custom"> = {
  id: "custom",
  open: ({ log, named }) => ({
    owns: (record) => typeof record.tool === "string" && record.tool !== "" && "args" in record,
    read(record) {
      if (typeof firstOf(record, NAME) !== "string") return false;
      const isMarked = "tool" in record || ARGS.some((key) => key in record);
      if (isDefinition(record)) return false;
      if (!isMarked && !isBareCall(record, named)) return false;
      log.add(readPlainCall(record));
      return true;
    },
  }),
};

/** A tool's definition has `parameters` too. */
function isDefinition(record: JsonObject): boolean {
  const { parameters } = record;
  if ("tool" in record || !isObject(parameters) || "args" in record || "arguments" in record) return false;
  return "description" in record || parameters.type === "object" || isObject(parameters.properties);
}

/** A `name` alone is on too many things, such as a package.json, to make a call of anything that has one. */
function isBareCall(record: JsonObject, named: boolean): boolean {
  if (NOT_A_CALL.some((key) => key in record)) return false;
  return named || RESULT.some((key) => key in record) || Object.keys(record).every((key) => KNOWN.has(key));
}

/** A call that is a tool and its arguments and no more, which needs no reading. */
export function isReadyCall(value: Json): value is Pick<TraceCall, "tool" | "args"> {
  if (!isObject(value) || typeof value.tool !== "string" || value.tool === "") return false;
  return isObject(value.args) && Object.keys(value).length === 2;
}

export function readPlainCall(record: JsonObject): TraceCall {
  const call: TraceCall = {
    tool: toolName(firstOf(record, NAME)),
    args: toArguments(firstOf(record, ARGS), "value"),
  };
  const metadata = { ...asObject(record.metadata) };
  for (const key of Object.keys(record)) if (!KNOWN.has(key)) setKey(metadata, key, record[key] ?? null);
  const [result, timestamp, duration] = [RESULT, TIMESTAMP, DURATION].map((keys) => firstOf(record, keys));
  const error = record.error ?? metadata.error;

  if (typeof record.id === "string" || typeof record.id === "number") call.id = String(record.id);
  if (result !== undefined) call.result = result;
  if (error && !isEmpty(error)) call.error = failureText(error);
  else if ((record.is_error ?? metadata.is_error ?? metadata.isError) === true) call.error = failureText(result);
  if (typeof record.turn === "number") call.turn = record.turn;
  if (typeof timestamp === "number" || typeof timestamp === "string") call.timestamp = timestamp;
  if (isNumeric(duration)) call.duration = Number(duration);
  if (isNumeric(record.cost)) call.cost = Number(record.cost);
  if (!isEmpty(metadata)) call.metadata = metadata;
  return call;
}

/** The first value that holds something, else the first that is there at all: an empty result is still a result. */
function firstOf(record: JsonObject, keys: readonly string[]): Json | undefined {
  let empty: Json | undefined;
  for (const key of keys) {
    const value = record[key];
    if (value === undefined || value === null) continue;
    if (!isEmpty(value)) return value;
    empty ??= value;
  }
  return empty;
}

function isNumeric(value: Json | undefined): boolean {
  return typeof value === "number" || (typeof value === "string" && /^\d+(\.\d+)?$/.test(value));
}

function isEmpty(value: Json): boolean {
  return value === "" || (Array.isArray(value) ? value.length === 0 : isObject(value) && !Object.keys(value).length);
}
