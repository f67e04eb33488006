import { BoundedCache, tryParseJson } from "../base/index.js";
import { type Message, type Part, type ToolResultPart, textOf } from "../models/index.js";
import { isNative, type TurnPlan } from "./plan.js";
import { ONE_AT_A_TIME, withChoice } from "./tool-choice.js";
import { writtenCalls } from "./written-calls.js";

const RESULTS_HEADING = "Tool results:";
// A small model repeats its call when handed a bare result, and also when this sentence mentions tools.
const AFTER_SUCCESS = "Unless another step is still needed, tell me the answer now in one or two plain sentences.";
const AFTER_SUCCESS_AT_ANY_LENGTH = "Unless another step is still needed, tell me the answer now.";
/** Failing to parse is slow, so what cannot be JSON is not tried. */
const MAY_BE_JSON_LINE = /^(?:[[{\d-]|true|false|null).*$/;
const AFTER_FAILURE = "Send a corrected call, or else tell me in plain words what went wrong.";
const KEPT_CHARACTERS = 4_000_000;
const ENTRY_OVERHEAD = 200;

/** All of a conversation's results come again with every request, so their text is kept under their calls' ids. */
const reports = new BoundedCache<{ sources: string[]; text: string }>(KEPT_CHARACTERS);

/**
 * The conversation as this plan's model must see it. Without native tool calling, earlier calls are written
 * in the plan's protocol and results become a user message. Each message is rewritten on its own, so that
 * a longer conversation extends a shorter one.
 */
export function promptMessages(plan: TurnPlan, conversation: readonly Message[]): Message[] {
  const leading = conversation.findIndex((message) => message.role !== "system");
  const head = conversation.slice(0, leading < 0 ? undefined : leading);
  const inWords = !isNative(plan.protocol) && plan.options.tools.length > 0;
  const ours = inWords && plan.options.parallelCalls === false ? [plan.system, ONE_AT_A_TIME] : [plan.system];
  const rewritten: Message[] = [];
  // Not flatMap, which is slow enough to show in a long conversation.
  for (const [at, message] of conversation.entries())
    if (at >= head.length) rewritten.push(...rewrite(plan, message, conversation[at - 1]));
  const rest = inWords ? withChoice(joinUsers(rewritten), plan.options) : joinUsers(rewritten);
  // With nothing to add, the caller's message keeps its parts, and any cache marks on them.
  if (plan.system === "" && head.length === 1 && textOf(head[0]?.content ?? []) !== "") return [...head, ...rest];
  // Many chat templates take one system message only. Ours goes first, as it changes least.
  const system = [...ours, ...head.map((message) => textOf(message.content))].filter(Boolean).join("\n\n");
  return system === "" ? rest : [{ role: "system", content: [{ type: "text", text: system }] }, ...rest];
}

/** Results that became a user message may be followed by the user's own, and some templates insist that roles alternate. */
function joinUsers(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const before = message.role === "user" && joined.at(-1)?.role === "user" ? joined.pop() : undefined;
    if (!before) joined.push(message);
    else
      joined.push({ role: "user", content: [...before.content, { type: "text", text: "\n\n" }, ...message.content] });
  }
  return joined;
}

function rewrite(plan: TurnPlan, message: Message, before: Message | undefined): Message[] {
  const native = isNative(plan.protocol);
  if (message.role === "assistant") return [native ? message : withCallsAsText(plan, message)];
  if (message.role !== "tool") return [message];
  const results = message.content.filter((part) => part.type === "tool_result");
  if (!native && results.length > 0) return [{ role: "user", content: resultsAsParts(results, plan.options) }];
  // A call that broke before its name has no native form, so its result has nothing to answer to.
  const answers = (result: ToolResultPart): boolean =>
    before?.role === "tool" ||
    before?.content.some((part) => part.type === "tool_call" && part.id === result.call_id) === true;
  const [paired, unpaired] = [results.filter(answers), results.filter((result) => !answers(result))];
  return [
    ...(paired.length > 0 ? [{ role: "tool" as const, content: paired }] : []),
    ...(unpaired.length > 0 ? [{ role: "user" as const, content: resultsAsParts(unpaired, plan.options) }] : []),
  ];
}

function withCallsAsText({ protocol, options }: TurnPlan, message: Message): Message {
  const calls = message.content.filter((part) => part.type === "tool_call");
  const written = calls.length > 0 ? writtenCalls(calls, protocol, options.tools) : "";
  const text = [textOf(message.content).trim(), written].filter(Boolean).join("\n");
  return { role: "assistant", content: [{ type: "text", text }] };
}

function resultsAsParts(results: readonly ToolResultPart[], { briefAnswer = true }: TurnPlan["options"]): Part[] {
  const afterSuccess = briefAnswer ? AFTER_SUCCESS : AFTER_SUCCESS_AT_ANY_LENGTH;
  const closing = results.some((result) => result.is_error) ? AFTER_FAILURE : afterSuccess;
  return [{ type: "text", text: reportOf(results, closing) }, ...imagesOf(results)];
}

function reportOf(results: readonly ToolResultPart[], closing: string): string {
  const sources = [closing];
  let key = "";
  for (const { call_id, name, is_error, content } of results) {
    const text = textOf(content);
    sources.push(name, String(is_error), text);
    key += `${call_id} ${text.length} `;
  }
  const known = reports.get(key);
  // Ids are not always unique.
  if (known?.sources.length === sources.length && known.sources.every((source, at) => source === sources[at]))
    return known.text;
  const text = [RESULTS_HEADING, ...results.map(resultLine), "", closing].join("\n");
  reports.set(key, { sources, text }, key.length + 2 * text.length + ENTRY_OVERHEAD);
  return text;
}

/** One line of JSON, so that a tool's text cannot pass for another result or for the user's words. */
function resultLine({ name, content, is_error }: ToolResultPart): string {
  const text = textOf(content);
  const value = MAY_BE_JSON_LINE.test(text) && tryParseJson(text) !== undefined ? text : JSON.stringify(text);
  return `{"tool": ${JSON.stringify(name)}, "ok": ${!is_error}, "${is_error ? "error" : "result"}": ${value}}`;
}

function imagesOf(results: readonly ToolResultPart[]): Part[] {
  return results.flatMap((result) => result.content.filter((part) => part.type === "image"));
}

/** The conversation for a model that must now answer: no tools and no earlier calls to copy, only what they returned. */
export function answerOnlyMessages(conversation: readonly Message[]): Message[] {
  const lastRequest = conversation.findLastIndex((message) => message.role === "user");
  const all = conversation.flatMap((message) => message.content.filter((part) => part.type === "tool_result"));
  // An error that a later call made up for is only noise.
  const results = all.filter(
    ({ name, is_error }) => !is_error || !all.some((other) => other.name === name && !other.is_error),
  );
  const spoken = spokenOnly(conversation.slice(0, lastRequest + 1));
  const text = [
    "",
    "",
    RESULTS_HEADING,
    ...new Set(results.map(resultLine)),
    "",
    "Answer in plain words, from these results.",
  ].join("\n");
  const request = spoken.at(-1)?.role === "user" ? spoken.pop() : undefined;
  return [
    ...spoken,
    { role: "user", content: [...(request?.content ?? []), { type: "text", text }, ...imagesOf(results)] },
  ];
}

/** The conversation without its calls, results and reasoning. */
export function spokenOnly(conversation: readonly Message[]): Message[] {
  return conversation
    .map(({ role, content }) => ({ role, content: content.filter(({ type }) => type === "text" || type === "image") }))
    .filter((message) => message.content.length > 0);
}
