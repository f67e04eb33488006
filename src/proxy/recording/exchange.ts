import { createHash } from "node:crypto";
import { canonicalJson, type Json, type JsonObject } from "../../base/index.js";
import { type Message, type Part, textOf } from "../../models/index.js";
import { applyMasks, type Mask } from "../../score/index.js";
import { toPlainData } from "../../traces/index.js";
import { digestImages } from "../../traces/node.js";
import type { Ask, Reply } from "../turn/ask.js";
import { BILLING_LINE, tidy, withoutBilling } from "../turn/conversation.js";

export const REPLAY_VERSION = 1;
export const FORWARDED_FOLDER = "forwarded";

/** All of a request but its conversation that decides the reply, whichever API and model it was for. */
export interface Setting {
  system: string;
  tools: Json;
  tool_choice: Json;
  parallel_calls: boolean;
  answer_schema: Json;
}

/** One request and its reply, as a change from the exchange before it. */
export interface Exchange {
  setting: Partial<Setting>;
  /** The messages that came after those of earlier exchanges. */
  messages: Message[];
  reply: Reply;
}

/** A request as it is stored: without credentials, the bytes of images, cache marks, or reasoning, which clients may drop. */
export function storedRequest(ask: Ask): { setting: Setting; messages: Message[] } {
  const all = tidy(withoutBilling(ask.messages));
  const setting = {
    system: all[0]?.role === "system" ? textOf(all[0].content) : "",
    tools: ask.toolset.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    tool_choice: ask.toolChoice,
    parallel_calls: ask.parallelCalls,
    answer_schema: ask.answerSchema ?? null,
  };
  const messages = all
    .filter(({ role }) => role !== "system")
    .map(({ role, content }) => ({
      role,
      content: content.filter((part) => part.type !== "reasoning").map(({ cache_control, ...part }) => part),
    }));
  return steady(
    toPlainData({ setting, messages }, "a request") as unknown as { setting: Setting; messages: Message[] },
  );
}

export function storedForward(path: string, { model, metadata, ...body }: JsonObject): JsonObject {
  return steady({ path, body }, [(text) => text.replace(BILLING_LINE, "")]);
}

export function steady<T>(value: T, masks: readonly Mask[] = []): T {
  return applyMasks(value, [digestImages, ...masks]);
}

/** Call ids are new on every run, and so say nothing of what was asked. */
export function withoutIds({ role, content }: Message): Message {
  const anonymous = (part: Part): Part =>
    part.type === "tool_call" ? { ...part, id: "" } : part.type === "tool_result" ? { ...part, call_id: "" } : part;
  return { role, content: content.map(anonymous) };
}

/** A digest of `values` after those that `before` is the digest of, so that a growing conversation is read once. */
export function digest(values: readonly unknown[], before = ""): string {
  const next = (sum: string, value: unknown): string =>
    createHash("sha256").update(sum).update(canonicalJson(value)).digest("hex");
  return values.reduce(next, before);
}
