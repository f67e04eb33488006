import { BoundedCache, isHaftError, isObject, tryParseJson } from "../base/index.js";
import type { ToolCallPart } from "../models/index.js";
import { getProtocol, type Protocol } from "../protocols/index.js";
import type { Tool, ToolCall } from "../tools/index.js";

const KEPT_CHARACTERS = 8_000_000;
const ENTRY_OVERHEAD = 100;

const kept = new BoundedCache<{ protocol: Protocol; text: string }>(KEPT_CHARACTERS);
const serials = new WeakMap<readonly Tool[], number>();
let lists = 0;

/**
 * Earlier calls in the protocol, or as JSON where it cannot carry them. Writing includes reading back, and all of a
 * conversation's calls come again with every request, so the text is kept for tools that cannot change.
 */
export function writtenCalls(parts: readonly ToolCallPart[], protocol: Protocol, tools: readonly Tool[]): string {
  if (!Object.isFrozen(tools)) return write(parts, protocol, tools);
  const list = serials.get(tools) ?? ++lists;
  serials.set(tools, list);
  const calls = parts.map(({ name, arguments_json: json }) => `${name.length} ${json.length} ${name}${json}`);
  const key = `${list} ${protocol.id} ${calls.join("")}`;
  const known = kept.get(key);
  if (known?.protocol === protocol) return known.text;
  const text = write(parts, protocol, tools);
  kept.set(key, { protocol, text }, key.length + text.length + ENTRY_OVERHEAD);
  return text;
}

function write(parts: readonly ToolCallPart[], protocol: Protocol, tools: readonly Tool[]): string {
  const calls = parts.map(toToolCall);
  try {
    return protocol.write(calls, tools);
  } catch (error) {
    if (!isHaftError(error)) throw error;
    return getProtocol("json_object").write(calls);
  }
}

function toToolCall({ name, arguments_json }: ToolCallPart): ToolCall {
  const parsed = tryParseJson(arguments_json);
  return { name, arguments: isObject(parsed) ? parsed : {} };
}
