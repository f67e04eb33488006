import { HaftError } from "../base/index.js";
import type { Message } from "../models/index.js";
import { callableTools, mustCall, type ParsedCall, type ParseResult } from "../protocols/index.js";
import type { TurnOptions } from "./plan.js";

type Choosing = Pick<TurnOptions, "toolChoice" | "parallelCalls">;

export const ONE_AT_A_TIME = "Make at most one call in each reply.";
/** Why a call after the first is rejected when `parallelCalls` is false. */
export const SURPLUS_CALL = "only one call is allowed in each reply";

export function checkToolChoice(options: Choosing & Pick<TurnOptions, "tools">): void {
  const callable = callableTools(options.tools, options);
  if (mustCall(options) && callable.length === 0) {
    throw new HaftError("invalid_option", "a call is required, but there are no tools", { hint: "Give at least one." });
  }
}

/** The choice in words, for a model that is not told through its API. */
export function choiceSentence({ toolChoice = "auto" }: Choosing): string {
  if (typeof toolChoice === "object") return `Reply with a call to the tool ${toolChoice.name}.`;
  return { auto: "", none: "Reply in words, and call no tool.", required: "Reply with a tool call." }[toolChoice];
}

/** The choice goes last, where a small model heeds it and where changing it spoils no cached prefix. */
export function withChoice(messages: Message[], options: Choosing): Message[] {
  const sentence = choiceSentence(options);
  if (sentence === "") return messages;
  const last = messages.at(-1);
  if (last?.role !== "user") return [...messages, { role: "user", content: [{ type: "text", text: sentence }] }];
  return messages.with(-1, { ...last, content: [...last.content, { type: "text", text: `\n\n${sentence}` }] });
}

/** Rejects the calls that the choice forbids. Native calls are checked too, since some servers ignore the choice. */
export function enforceChoice(parsed: ParseResult, { toolChoice, parallelCalls = true }: Choosing): ParseResult {
  const calls: ParsedCall[] = [];
  const rejected = [...parsed.rejected];
  const objection = ({ name }: ParsedCall): string => {
    if (toolChoice === "none") return "no tool may be called now";
    if (typeof toolChoice === "object" && name !== toolChoice.name) return `the call must be to ${toolChoice.name}`;
    return !parallelCalls && calls.length > 0 ? SURPLUS_CALL : "";
  };
  for (const call of parsed.calls) {
    const reason = objection(call);
    if (reason === "") calls.push(call);
    else rejected.push({ ...call, accepted: false, valid: false, reason });
  }
  return calls.length === parsed.calls.length ? parsed : { ...parsed, ok: false, calls, rejected };
}
