import { HaftError, type JsonObject } from "../base/index.js";
import type { Tool } from "../tools/index.js";
import type { Message, Part } from "./message.js";

/** A language model, wherever it runs. Failures throw a `HaftError`; an aborted request throws the signal's reason. */
export interface Model {
  /** The name that the endpoint knows it by, such as `qwen3:8b`. */
  readonly id: string;
  /** What it can do. An answer that needs a request to the server is fetched once and remembered. */
  supports(capability: Capability, options?: SupportsOptions): Promise<boolean>;
  /** The context window in tokens, where it can be learnt. */
  contextWindow(options?: { signal?: AbortSignal }): Promise<number | undefined>;
  /** The reply as it is written. The last event is always `done`. */
  stream(request: ModelRequest): AsyncIterable<ModelEvent>;
}

export type Capability = "native_tools" | "images" | "grammar" | "json_schema" | "logprobs" | "prefill";

export interface ModelRequest {
  messages: readonly Message[];
  /** Sent as the endpoint's own tool definitions. Needs `native_tools`. */
  tools?: readonly Tool[];
  toolChoice?: "auto" | "none" | "required" | { name: string };
  /** False asks the endpoint for at most one native call. */
  parallelCalls?: boolean;
  maxTokens?: number;
  temperature?: number;
  stop?: readonly string[];
  /** Switches reasoning on or off. Left out, the model's default holds. */
  thinking?: boolean;
  /** GBNF that the reply must follow. Needs `grammar`. */
  grammar?: string;
  /** A schema that the reply must follow. Needs `json_schema`. */
  jsonSchema?: JsonObject;
  /** How many likely alternatives to report for each token. Needs `logprobs`. */
  logprobs?: number;
  /** Text that the reply is made to start with. It is part of the reply's events and content. Needs `prefill`. */
  prefill?: string;
  /** Fields such as `top_p` to merge into this request's body, for whichever of the two APIs the endpoint has. */
  extraBody?: { openai?: JsonObject; anthropic?: JsonObject };
  /** Tries after the first, in place of the client's own number. */
  retries?: number;
  gate?: Gate;
  signal?: AbortSignal;
}

/** Sees each HTTP request that one reply takes, so that a limiter can count and delay retries. */
export interface Gate {
  /** Awaited before each is sent. What it throws ends the request. */
  enter(signal: AbortSignal): Promise<void>;
  /** Told at once of one that failed before its reply began. */
  fail(error: unknown): void;
}

export type ModelEvent =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "call_start"; index: number; id: string; name: string }
  | { type: "arguments_delta"; index: number; delta: string }
  | { type: "done"; reply: ModelReply };

export interface ModelReply {
  /** Reasoning, text and native calls, as they belong in the assistant's message. */
  content: Part[];
  /** `length`: cut off by a limit. `refused`: stopped by a filter, or calls that the server says not to run. */
  finish_reason: "stop" | "length" | "refused";
  /** Null when the server reports none. */
  usage: Usage | null;
  logprobs?: TokenLogprob[];
}

export interface Usage {
  /** The whole prompt, cached tokens included. */
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
}

export interface TokenLogprob {
  token: string;
  logprob: number;
  top: { token: string; logprob: number }[];
}

/** The whole reply to one request. */
export async function complete(model: Model, request: ModelRequest): Promise<ModelReply> {
  for await (const event of model.stream(request)) {
    if (event.type === "done") return event.reply;
  }
  throw unfinishedReplyError(model);
}

export function unfinishedReplyError(model: Model): HaftError {
  return new HaftError("endpoint_failed", `the reply of ${model.id} ended without a "done" event`, {
    hint: "A Model's stream must end with one.",
  });
}

export interface SupportsOptions {
  signal?: AbortSignal;
  /** If the model itself must be asked, it is asked through this, so that a limiter sees the request. */
  wrap?(model: Model): Model;
}
