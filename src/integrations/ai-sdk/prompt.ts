import { type JsonObject, stringifyJson, tryParseJson } from "../../base/index.js";
import { type Message, type Part, textOf } from "../../models/index.js";
import { leftOut } from "../../proxy/index.js";
import type { ContentPart, ImagePart } from "../../tools/index.js";
import type { SdkMessage, SdkPart } from "./sdk-types.js";

type Output = Extract<SdkPart, { type: "tool-result" }>["output"];
type OutputPart = Extract<Output, { type: "content" }>["value"][number];

/** A file of any type travels through the turn as an image, and goes back to the SDK as the part that it came as. */
const files = new WeakMap<ImagePart, SdkPart>();

export function readPrompt(prompt: readonly SdkMessage[], warnings: string[]): Message[] {
  return prompt.flatMap(({ role, content }): Message[] => {
    if (typeof content === "string") return [{ role, content: [{ type: "text", text: content }] }];
    const parts = content.flatMap((part) => readPart(part, warnings) ?? []);
    // A provider that runs a tool itself puts the result beside the call.
    const results = parts.filter((part) => part.type === "tool_result");
    const rest = parts.filter((part) => part.type !== "tool_result");
    return [
      { role, content: rest },
      { role: "tool", content: results },
    ];
  });
}

function readPart(part: SdkPart, warnings: string[]): Part | undefined {
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text };
    case "reasoning":
      return { type: "reasoning", text: part.text, vendor: { sdk: (part.providerOptions ?? {}) as JsonObject } };
    case "file":
      return readFile(part);
    case "tool-call":
      return { type: "tool_call", id: part.toolCallId, name: part.toolName, arguments_json: stringifyJson(part.input) };
    case "tool-result": {
      const { toolCallId: call_id, toolName: name, output } = part;
      const is_error = output.type.startsWith("error") || output.type === "execution-denied";
      return { type: "tool_result", call_id, name, content: readOutput(output, warnings), is_error };
    }
    default:
      return undefined;
  }
}

function readOutput(output: Output, warnings: string[]): ContentPart[] {
  if (output.type === "content") return output.value.map((part) => readOutputPart(part, warnings));
  if (output.type === "execution-denied") {
    const reason = output.reason ? ` (${output.reason})` : "";
    return [{ type: "text", text: `Not run: the user did not allow this call${reason}. Do not try it again.` }];
  }
  return [{ type: "text", text: output.type.endsWith("text") ? String(output.value) : stringifyJson(output.value) }];
}

function readOutputPart(part: OutputPart, warnings: string[]): ContentPart {
  if (part.type === "text") return { type: "text", text: part.text };
  if ("data" in part) return readFile({ type: "file", data: part.data, mediaType: part.mediaType });
  if (!("url" in part) || !URL.canParse(part.url)) return leftOut(part.type, warnings);
  return readFile({
    type: "file",
    data: new URL(part.url),
    mediaType: ("mediaType" in part && part.mediaType) || "image/*",
  });
}

function readFile(part: Extract<SdkPart, { type: "file" }>): ImagePart {
  const file: ImagePart = { type: "image", media_type: part.mediaType, data: contentOf(part.data) };
  files.set(file, part);
  return file;
}

/** The file as text, by which a recording knows it. Version 7 of the SDK wraps the bytes or the address in an object. */
function contentOf(data: unknown): string {
  if (typeof data !== "object" || data === null || data instanceof URL) return String(data);
  if (!(data instanceof Uint8Array)) return Object.values(data).map(contentOf).join(" ");
  const pieces: string[] = [];
  for (let at = 0; at < data.length; at += 0x8000) pieces.push(String.fromCharCode(...data.subarray(at, at + 0x8000)));
  return btoa(pieces.join(""));
}

export function writePrompt(messages: readonly Message[]): SdkMessage[] {
  return messages.flatMap(({ role, content }): SdkMessage[] => {
    if (role === "system") return [{ role, content: textOf(content) }];
    const message = { role, content: content.flatMap((part) => writePart(part) ?? []) } as SdkMessage;
    // Few providers take a file in a tool's result.
    const shown = content.flatMap((part) => (part.type === "tool_result" ? part.content : []));
    const returned = shown.flatMap((part) => (part.type === "image" && files.get(part)) || []);
    return returned.length === 0 ? [message] : [message, { role: "user", content: returned } as SdkMessage];
  });
}

function writePart(part: Part): SdkPart | undefined {
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text };
    case "image":
      return files.get(part);
    case "reasoning":
      return { type: "reasoning", text: part.text, providerOptions: part.vendor?.sdk as SdkMessage["providerOptions"] };
    case "tool_call": {
      const input = tryParseJson(part.arguments_json) ?? {};
      return { type: "tool-call", toolCallId: part.id, toolName: part.name, input };
    }
    case "tool_result": {
      const output = { type: part.is_error ? "error-text" : "text", value: textOf(part.content) } as const;
      return { type: "tool-result", toolCallId: part.call_id, toolName: part.name, output };
    }
  }
}
