import type { JsonObject } from "../../base/index.js";
import type { Message, ModelRequest, Usage } from "../../models/index.js";
import type { Toolset } from "./toolset.js";

/** What a client asks for, whichever API it speaks. */
export interface Ask {
  /** One part for each block that the client sent. */
  messages: Message[];
  toolset: Toolset;
  toolChoice: NonNullable<ModelRequest["toolChoice"]>;
  parallelCalls: boolean;
  thinking?: boolean;
  sampling: Pick<ModelRequest, "maxTokens" | "temperature" | "stop" | "extraBody">;
  /** A schema for the answer in words, which must then be JSON. */
  answerSchema?: JsonObject;
  /** What was left out of the request. */
  warnings: string[];
}

export interface ReplyCall {
  id: string;
  /** Its id in the turn, which for a native call is the endpoint's. It is not recorded. */
  upstream_id?: string;
  name: string;
  arguments_json: string;
}

/** What the client gets. Every call in it is valid. */
export interface Reply {
  /** `invalid_call` and `invalid_answer`: the retries ran out, and `text` is what the model last wrote. */
  status: "answer" | "calls" | "length" | "refused" | "invalid_call" | "invalid_answer";
  reasoning: string;
  text: string;
  calls: ReplyCall[];
  /** Of the last attempt, since clients judge from it how full the window is. */
  usage: Usage;
  attempts: number;
  warnings: string[];
}

export interface Delta {
  type: "text" | "reasoning";
  text: string;
}

/** Unlike the turn's own events, a delta is never taken back. */
export type AnswerEvent = Delta | { type: "done"; reply: Reply };

/** What Haft did, for the field that it adds to each API's reply. */
export function reportOf({ status, attempts, warnings }: Reply): JsonObject {
  return { status, attempts, warnings };
}

/** An id that cannot be guessed, since stored items are found by theirs. */
export function newId(prefix: string): string {
  return prefix + crypto.randomUUID().replaceAll("-", "");
}
