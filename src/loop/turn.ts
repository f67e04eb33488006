import { estimateTokens, formatCount, HaftError, round, stringifyJson } from "../base/index.js";
import {
  complete,
  detectTruncation,
  type Message,
  type MessageInput,
  type ModelReply,
  type ModelRequest,
  type Part,
  type TokenLogprob,
  textOf,
  toMessage,
  type Usage,
  unfinishedReplyError,
} from "../models/index.js";
import {
  createReplyParser,
  type ParseOptions,
  type ParseResult,
  parseReply,
  type ReplyEnding,
  type ReplyEvent,
} from "../protocols/index.js";
import type { Tool } from "../tools/index.js";
import { constraintFields } from "./constraint.js";
import { promptMessages } from "./conversation.js";
import { type Likelihood, likelihoods } from "./judgement/likelihood.js";
import { isNative, type TurnPlan } from "./plan.js";
import { succeededCalls } from "./repeats.js";
import { enforceChoice } from "./tool-choice.js";

const DEFAULT_MAX_TOKENS = 1024;

/** One request to the model, and what its reply holds. */
export interface Turn {
  /** The reply's text as the model wrote it. */
  reply: string;
  /** The reply as the endpoint gave it, with its native calls and reasoning. */
  content: Part[];
  parsed: ParseResult;
  finish_reason: ModelReply["finish_reason"];
  usage: Usage | null;
  /** Each token of the reply with its probability, if the plan asked for them. */
  logprobs?: TokenLogprob[];
  latency_s: number;
  warnings: string[];
}

export type TurnEvent = Exclude<ReplyEvent, { type: "done" }>;

/** Asks once and parses the reply. Nothing is run and nothing is retried. */
export async function takeTurn(
  plan: TurnPlan,
  messages: readonly MessageInput[],
  options: { signal?: AbortSignal } = {},
): Promise<Turn> {
  const conversation = messages.map(toMessage);
  const request = requestFor(plan, conversation, options.signal ?? plan.options.signal);
  const started = performance.now();
  const reply = await complete(plan.options.model, request);
  return toTurn(
    plan,
    request,
    reply,
    parseReply(textOf(reply.content), { ...parseOptions(plan), ...endingOf(reply, conversation) }),
    started,
  );
}

/** The same, as it happens. */
export async function* streamTurn(plan: TurnPlan, conversation: readonly Message[]): AsyncGenerator<TurnEvent, Turn> {
  const request = requestFor(plan, conversation, plan.options.signal);
  const parser = createReplyParser(parseOptions(plan));
  const started = performance.now();
  for await (const event of plan.options.model.stream(request)) {
    if (event.type === "text") yield* parser.push(event.text) as TurnEvent[];
    else if (event.type === "call_start") yield { type: "call_start", index: event.index, name: event.name };
    else if (event.type !== "done") yield event;
    else {
      const events = parser.end(endingOf(event.reply, conversation));
      const { result } = events.pop() as Extract<ReplyEvent, { type: "done" }>;
      yield* events as TurnEvent[];
      const turn = toTurn(plan, request, event.reply, result, started);
      for (const call of turn.parsed.calls)
        if (call.id !== undefined) yield { type: "call", index: call.position, call };
      return turn;
    }
  }
  throw unfinishedReplyError(plan.options.model);
}

/** A turn's events, but for those about its calls. */
export async function* withoutCallEvents(events: AsyncGenerator<TurnEvent, Turn>): AsyncGenerator<TurnEvent, Turn> {
  let turn: Turn | undefined;
  // Unlike `next`, a loop closes the request when its reader leaves.
  const keepingResult = async function* (): AsyncGenerator<TurnEvent> {
    turn = yield* events;
  };
  for await (const event of keepingResult()) if (["text", "reasoning", "retract"].includes(event.type)) yield event;
  return turn as Turn;
}

function requestFor(plan: TurnPlan, conversation: readonly Message[], signal: AbortSignal | undefined): ModelRequest {
  const { tools, maxTokens = DEFAULT_MAX_TOKENS, temperature = 0, thinking } = plan.options;
  const { sampling = { maxTokens, temperature }, toolChoice, parallelCalls } = plan.options;
  const sendsTools = isNative(plan.protocol) && tools.length > 0;
  const request = {
    messages: promptMessages(plan, conversation),
    ...(sendsTools && { tools, toolChoice, parallelCalls }),
    ...sampling,
    ...constraintFields(plan),
    ...(plan.asksLogprobs && tools.length > 0 && { logprobs: 1 }),
    thinking,
    signal,
  };
  if (plan.contextWindow !== undefined) checkFits(estimatePromptTokens(request), plan.contextWindow);
  return request;
}

function parseOptions({ protocol, options }: TurnPlan): ParseOptions {
  const { tools, rule, undeclared, strict = rule === "as_written" } = options;
  return { tools, protocol, lenient: !strict, rule, undeclared };
}

function endingOf({ content, finish_reason }: ModelReply, conversation: readonly Message[]): ReplyEnding {
  return {
    cutOff: finish_reason === "length",
    nativeCalls: content.filter((part) => part.type === "tool_call"),
    succeededCalls: succeededCalls(conversation),
  };
}

function toTurn(plan: TurnPlan, request: ModelRequest, reply: ModelReply, parsed: ParseResult, started: number): Turn {
  const { content, finish_reason, usage, logprobs } = reply;
  const truncation = detectTruncation(request, usage, plan.contextWindow);
  const latency_s = Math.round(performance.now() - started) / 1000;
  const likely = likelihoodsOf({ logprobs, parsed }, plan);
  const calls = parsed.calls.map((call) => {
    const logprob = likely.get(call.position)?.call;
    return logprob === undefined ? call : { ...call, confidence: round(Math.exp(logprob), 4) };
  });
  return {
    reply: textOf(content),
    content,
    parsed: enforceChoice({ ...parsed, calls }, plan.options),
    ...(logprobs && { logprobs }),
    finish_reason,
    usage,
    latency_s,
    warnings: truncation ? [truncation.message] : [],
  };
}

export function likelihoodsOf(
  { logprobs, parsed }: Pick<Turn, "logprobs" | "parsed">,
  plan: TurnPlan,
): ReadonlyMap<number, Likelihood> {
  return logprobs && parsed.calls.length > 0 ? likelihoods(logprobs, parseOptions(plan)) : new Map();
}

export function addUsage(one: Usage | null, other: Usage | null): Usage | null {
  if (!one || !other) return one ?? other;
  return {
    prompt_tokens: one.prompt_tokens + other.prompt_tokens,
    completion_tokens: one.completion_tokens + other.completion_tokens,
    cached_tokens: one.cached_tokens + other.cached_tokens,
  };
}

export function estimatePromptTokens({ messages, tools = [] }: ModelRequest): number {
  const sizeOf = (part: Part): number => {
    if (part.type === "tool_result") return textOf(part.content).length;
    return part.type === "tool_call" ? part.arguments_json.length : part.type === "text" ? part.text.length : 0;
  };
  let size = 0;
  for (const { content } of messages) for (const part of content) size += sizeOf(part);
  for (const tool of tools) size += tool.name.length + tool.description.length + schemaLength(tool);
  return estimateTokens(size);
}

const schemaLengths = new WeakMap<Tool, number>();

function schemaLength(tool: Tool): number {
  const length = schemaLengths.get(tool) ?? stringifyJson(tool.inputSchema).length;
  schemaLengths.set(tool, length);
  return length;
}

/** Some servers cut a long prompt without a word, so one that cannot fit is never sent. */
function checkFits(tokens: number, window: number): void {
  if (tokens < window) return;
  const message = `the prompt is about ${formatCount(tokens)} tokens, and the model's window is ${formatCount(window)}`;
  throw new HaftError("context_exceeded", message, {
    hint: "Show fewer tools (--max-tools), choose a smaller format, or give the model a larger window (--context).",
    details: { tokens, window },
  });
}
