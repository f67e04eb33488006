import { asObject, asObjects, asText, isObject, type Json, type JsonObject } from "../../base/index.js";
import type { CallLog } from "../call-log.js";
import { joinedText, type TraceReader, toolName } from "../reader.js";
import { toArguments } from "../trace.js";
import { responsesReader } from "./openai-responses.js";

/** OpenAI's chat completions and Responses, and the servers that copy them: whole, as messages, or as streams. */
export const openai: TraceReader<"openai"> = {
  id: "openai",
  open(reading) {
    const { log } = reading;
    const streams = new Map<Json, ChatStream>();
    const responses = responsesReader(reading);
    const flush = (): void => {
      for (const stream of streams.values()) stream.flush();
    };
    return {
      read(record) {
        // A message comes after any stream before it, even one that was never marked as finished.
        if ("role" in record) flush();
        if (!Array.isArray(record.choices)) {
          return record.object === "chat.completion.chunk" || readMessage(record, log) || responses.read(record);
        }
        for (const choice of asObjects(record.choices)) {
          const stream = streams.get(choice.index ?? 0) ?? new ChatStream(log);
          streams.set(choice.index ?? 0, stream);
          if (isObject(choice.delta)) stream.push(record.id, choice.delta);
          if (choice.finish_reason) stream.flush();
          if (isObject(choice.message)) reading.visit({ role: "assistant", ...choice.message });
        }
        return true;
      },
      end() {
        flush();
        responses.end?.();
      },
    };
  },
};

function readMessage(message: JsonObject, log: CallLog): boolean {
  if (message.role === "function" || (message.role === "tool" && !hasTypedResult(message))) {
    const failed = message.is_error === true || message.status === "error";
    log.answer(message.tool_call_id, message.name ?? message.tool_name, {
      result: joinedText(message.content),
      failed,
    });
    return true;
  }
  const calls = asObjects(message.tool_calls);
  // In a request, this field only names the function that the model must call.
  const isRequest = Array.isArray(message.messages) && !("arguments" in asObject(message.function_call));
  if (isObject(message.function_call) && !isRequest) calls.unshift({ function: message.function_call });
  if (calls.length === 0 || !calls.every(isCall)) return readLoneCall(message, log);
  log.startTurn();
  for (const call of calls) addCall(call, log);
  return true;
}

/** An item of `message.tool_calls`, given by itself. */
function readLoneCall(record: JsonObject, log: CallLog): boolean {
  const isDefinition = "parameters" in asObject(record.function) || "description" in asObject(record.function);
  if (!isCall(record) || isDefinition) return false;
  addCall(record, log);
  return true;
}

function isCall(record: JsonObject): boolean {
  return isObject(record.function) || isObject(record.custom);
}

/** The AI SDK's tool messages have the same role, and their results in parts. */
function hasTypedResult({ content }: JsonObject): boolean {
  return asObjects(content).some(({ type }) => /^tool[-_]/.test(asText(type)));
}

function addCall(call: JsonObject, log: CallLog): void {
  const { name, arguments: text, input } = asObject(call.function ?? call.custom);
  // A custom tool takes free text.
  log.addToTurn(call.id, toolName(name), input === undefined ? toArguments(text) : { input });
}

interface Draft {
  id: string;
  name: string;
  text: string;
  whole?: JsonObject;
}

/** Joins the fragments of streamed calls by their index. */
class ChatStream {
  readonly #open = new Map<Json | undefined, Draft>();
  #drafts: [place: number, draft: Draft][] = [];
  #completion: Json | undefined;

  constructor(readonly log: CallLog) {}

  push(completion: Json | undefined, delta: JsonObject): void {
    // A new reply opens with its role. Some servers give every chunk a role, or a new id, but not both.
    if (completion !== this.#completion && delta.role) this.flush();
    this.#completion = completion;
    if (isObject(delta.function_call)) this.#extend({ function: delta.function_call });
    for (const fragment of asObjects(delta.tool_calls)) this.#extend(fragment);
  }

  flush(): void {
    if (this.#drafts.length === 0) return;
    const drafts = this.#drafts.sort(([a], [b]) => a - b);
    this.#drafts = [];
    this.#open.clear();
    this.log.startTurn();
    for (const [, { id, name, text, whole }] of drafts)
      this.log.addToTurn(id, toolName(name), whole ?? toArguments(text), "streamed");
  }

  #extend({ index, id, function: fragment }: JsonObject): void {
    const { name, arguments: piece } = asObject(fragment);
    const named = index == null && id && !name ? this.#drafts.find(([, draft]) => draft.id === id)?.[1] : undefined;
    let draft = named ?? this.#open.get(index ?? 0);
    if (!draft || startsAnother(draft, asText(id), asText(name), piece)) {
      // An index that is used again says nothing of the order.
      const place = draft ? this.#drafts.reduce((last, [other]) => Math.max(last, other), 0) : Number(index ?? 0);
      draft = { id: "", name: "", text: "" };
      this.#open.set(index ?? 0, draft);
      this.#drafts.push([place, draft]);
    }
    draft.id ||= asText(id);
    if (draft.name !== name) draft.name += asText(name);
    if (isObject(piece)) draft.whole = piece;
    else draft.text += asText(piece);
  }
}

/** Some servers number every call 0, or not at all. A name then marks a new call, with a new id or a new object. */
function startsAnother(draft: Draft, id: string, name: string, piece: Json | undefined): boolean {
  if (name === "" || draft.name === "") return false;
  if (id !== "" && draft.id !== "") return id !== draft.id;
  const opens = isObject(piece) || asText(piece).startsWith("{");
  return opens && (draft.whole !== undefined || draft.text.trimEnd().endsWith("}"));
}
