import type { SdkMessage, SdkPart, SdkToolCall } from "./sdk-types.js";

/**
 * The turn's prompt, with the provider's options of the one that the SDK gave: those of native calls, which hold
 * Gemini's signatures, and those of the system message and the last one, which is where cache marks go.
 */
export function withProviderOptions(
  written: readonly SdkMessage[],
  given: readonly SdkMessage[],
  corrected: readonly SdkToolCall[],
): SdkMessage[] {
  const ofCall = new Map(corrected.map((call) => [call.toolCallId, call.providerMetadata]));
  for (const part of given.flatMap(({ content }): SdkPart[] => (typeof content === "string" ? [] : content))) {
    if (part.type === "tool-call") ofCall.set(part.toolCallId, part.providerOptions);
  }
  const signed = (part: SdkPart): SdkPart =>
    part.type === "tool-call" ? { ...part, providerOptions: ofCall.get(part.toolCallId) } : part;
  const system = given.findLast(({ role, providerOptions }) => role === "system" && providerOptions);
  return written.map((message, at) => {
    if (message.role === "system") return { ...message, providerOptions: system?.providerOptions };
    const providerOptions = at === written.length - 1 ? given.at(-1)?.providerOptions : undefined;
    return { ...message, content: message.content.map(signed), providerOptions } as SdkMessage;
  });
}
