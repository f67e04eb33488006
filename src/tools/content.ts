import { isObject } from "../base/index.js";

export interface TextPart {
  type: "text";
  text: string;
}

export interface ImagePart {
  type: "image";
  /** Such as `image/png`. */
  media_type: string;
  /** The bytes, in base64. */
  data: string;
  /** An address that the endpoint fetches the image from. `data` is then empty. */
  url?: string;
}

export type ContentPart = TextPart | ImagePart;

/** A tool's result when it is more than text or JSON. */
export interface ToolOutput {
  type: "tool_output";
  content: ContentPart[];
  /** The tool ran and reports a failure, as MCP's `isError` does. */
  is_error: boolean;
}

/** What `execute` returns to show the model an image, or to report a failure without throwing. */
export function toolOutput(
  content: readonly (ContentPart | string)[],
  options: { isError?: boolean } = {},
): ToolOutput {
  const parts = content.map((part): ContentPart => (typeof part === "string" ? { type: "text", text: part } : part));
  return { type: "tool_output", content: parts, is_error: options.isError ?? false };
}

export function isToolOutput(value: unknown): value is ToolOutput {
  return isObject(value) && value.type === "tool_output" && Array.isArray(value.content);
}
