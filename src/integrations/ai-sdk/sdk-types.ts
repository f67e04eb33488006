import type { LanguageModelMiddleware } from "ai";

// The provider's types, reached through `ai`, which is the only package that a user must have.

type WrapGenerate = NonNullable<LanguageModelMiddleware["wrapGenerate"]>;
type WrapStream = NonNullable<LanguageModelMiddleware["wrapStream"]>;

export type SdkModel = Parameters<WrapGenerate>[0]["model"];
export type SdkParams = Parameters<WrapGenerate>[0]["params"];
export type SdkMessage = SdkParams["prompt"][number];
export type SdkPart = Exclude<SdkMessage["content"], string>[number];
export type SdkResult = Awaited<ReturnType<WrapGenerate>>;
export type SdkStreamPart = Awaited<ReturnType<WrapStream>>["stream"] extends ReadableStream<infer Part> ? Part : never;
export type SdkToolCall = Extract<SdkStreamPart, { type: "tool-call" }>;
