import type { JsonObject } from "../base/index.js";
import type { ContentPart } from "../tools/index.js";

export interface ReasoningPart {
  type: "reasoning";
  text: string;
  /** What the vendor needs back untouched on the next request, such as a signed thinking block. */
  vendor?: JsonObject;
}

/** A call that the endpoint itself parsed. Its arguments stay text, so that Haft's parser reads and repairs them. */
export interface ToolCallPart {
  type: "tool_call";
  id: string;
  name: string;
  arguments_json: string;
}

export interface ToolResultPart {
  type: "tool_result";
  call_id: string;
  name: string;
  content: ContentPart[];
  is_error: boolean;
}

export type Part = (ContentPart | ReasoningPart | ToolCallPart | ToolResultPart) & {
  /** Asks Anthropic to cache the prompt up to here. Other endpoints are not sent it. */
  cache_control?: JsonObject;
};

/** Plain data. An `assistant` message holds any calls, and the `tool` message after it holds all their results. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: Part[];
}

/** A message as callers may write it: text stands for one text part. */
export interface MessageInput {
  role: Message["role"];
  content: string | readonly Part[];
}

export function toMessage({ role, content }: MessageInput): Message {
  return { role, content: typeof content === "string" ? [{ type: "text", text: content }] : [...content] };
}

/** The text parts, joined. */
export function textOf(parts: readonly Part[]): string {
  let text = "";
  for (const part of parts) if (part.type === "text") text += part.text;
  return text;
}
