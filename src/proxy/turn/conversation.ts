import type { Message, Part } from "../../models/index.js";
import type { ContentPart, TextPart } from "../../tools/index.js";

/** Claude Code's attribution. It can differ on every request, and only Anthropic takes it out before caching. */
export const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/;

export function withoutBilling(messages: readonly Message[]): Message[] {
  const cleaned = (part: Part): Part | [] => {
    if (part.type !== "text") return part;
    const text = part.text.replace(BILLING_LINE, "");
    return text === "" ? [] : { ...part, text };
  };
  return messages.map((message) =>
    message.role === "system" ? { role: "system", content: message.content.flatMap(cleaned) } : message,
  );
}

/**
 * A client's messages as chat templates take them: one system message, first, and no two of a role in a row.
 * `keepsBlocks` is for Anthropic, whose cache marks sit on blocks. Otherwise neighbouring texts become one.
 */
export function tidy(messages: readonly Message[], keepsBlocks = false): Message[] {
  const names = new Map<string, string>();
  const merged: Message[] = [];
  for (const { role: given, content } of messages) {
    const last = merged.at(-1);
    // Moving a later instruction to the front would spoil the cached prefix.
    const role = given === "system" && last && last.role !== "system" ? "user" : given;
    const parts: Part[] = [];
    for (const part of content) {
      if (part.type === "tool_call") names.set(part.id, part.name);
      if (part.type === "tool_result") {
        const name = part.name || (names.get(part.call_id) ?? "unknown");
        parts.push({ ...part, name, content: keepsBlocks ? part.content : joinTexts(part.content) });
      } else if (part.type !== "text" || keepsBlocks) parts.push(part);
      else if (part.text !== "") parts.push({ type: "text", text: part.text });
    }
    if (last?.role === role) for (const part of parts) last.content.push(part);
    else if (parts.length > 0 || (role === "user" && given === role)) merged.push({ role, content: parts });
  }
  return keepsBlocks ? merged : merged.map(({ role, content }) => ({ role, content: joinTexts(content) }));
}

function joinTexts<P extends Part>(parts: readonly P[]): (P | TextPart)[] {
  const joined: (P | TextPart)[] = [];
  for (const part of parts) {
    const last: Part | undefined = joined.at(-1);
    if (last?.type !== "text" || part.type !== "text") joined.push(part);
    else joined[joined.length - 1] = { type: "text", text: `${last.text}\n\n${part.text}` };
  }
  return joined;
}

export function hasImages(messages: readonly Message[]): boolean {
  const isImage = (part: Part): boolean =>
    part.type === "tool_result" ? part.content.some(isImage) : part.type === "image";
  return messages.some(({ content }) => content.some(isImage));
}

/** An image stays in the history, so refusing it would end the conversation for good. */
export function withoutImages(messages: readonly Message[]): Message[] {
  const shown = <P extends Part>(part: P): P | ContentPart =>
    part.type === "image" ? { type: "text", text: "[an image, which this model cannot see]" } : part;
  return messages.map(({ role, content }) => ({
    role,
    content: content.map((part) =>
      part.type === "tool_result" ? { ...part, content: part.content.map(shown) } : shown(part),
    ),
  }));
}

/** The messages with one more paragraph at the end of their system message. */
export function withInstruction(messages: readonly Message[], text: string): Message[] {
  const at = messages.findIndex(({ role }) => role !== "system");
  return messages.toSpliced(at < 0 ? messages.length : at, 0, { role: "system", content: [{ type: "text", text }] });
}
