import { asCount, asObject, asText, isObject, type JsonObject, stringifyJson, tryParseJson } from "../../base/index.js";
import type { ToolCallPart } from "../message.js";
import type { ModelEvent } from "../model.js";
import { newCallId, type WireNames } from "../wire-tools.js";

interface Draft {
  /** The index and id that the server gave, which may be missing or shared with another call. */
  slot: number | undefined;
  givenId: string;
  name: string;
  json: string;
  /** Set once the call is announced. */
  id?: string;
  /** Gemini's thought signature. */
  extra?: JsonObject;
}

/** Puts calls together from `tool_calls` entries, however a server numbers and cuts them. */
export class CallCollector {
  readonly #drafts: Draft[] = [];
  readonly #names: WireNames;

  constructor(names: WireNames) {
    this.#names = names;
  }

  /** With `whole`, the entry is a call of its own and not a piece of one. */
  *add(entry: JsonObject, whole: boolean): Generator<ModelEvent> {
    const { name: givenName, arguments: value = null } = asObject(entry.function);
    const piece: Draft = {
      slot: asCount(entry.index),
      givenId: asText(entry.id),
      name: asText(givenName),
      json: typeof value === "string" || value === null ? asText(value) : stringifyJson(value),
    };
    let draft = whole ? undefined : this.#continuedBy(piece);
    if (draft) {
      if (draft.id === undefined) draft.name = piece.name.startsWith(draft.name) ? piece.name : draft.name + piece.name;
      draft.givenId ||= piece.givenId;
      draft.json += piece.json;
    } else {
      draft = { ...piece };
      this.#drafts.push(draft);
    }
    if (isObject(entry.extra_content)) draft.extra = entry.extra_content;
    // A name may come in pieces, and is complete when the arguments begin.
    if (piece.json === "" || draft.name === "") return;
    const index = this.#drafts.indexOf(draft);
    if (draft.id === undefined) yield* this.#announce(draft, index);
    else yield { type: "arguments_delta", index, delta: piece.json };
  }

  /** Announces the calls that have no arguments. In a reply that was cut off, that may be why, so they stay empty. */
  *finish(cutOff: boolean): Generator<ModelEvent> {
    for (const [index, draft] of this.#drafts.entries()) {
      if (draft.id !== undefined) continue;
      if (!cutOff) draft.json ||= "{}";
      yield* this.#announce(draft, index);
    }
  }

  parts(): ToolCallPart[] {
    return this.#drafts.map(({ id = "", name, json }) => ({
      type: "tool_call",
      id,
      name: this.#names.fromWire(name),
      arguments_json: json,
    }));
  }

  /** What must be sent back with each call, by its id. */
  extras(): JsonObject | undefined {
    const entries = this.#drafts.flatMap(({ id, extra }) => (extra ? [[id, extra]] : []));
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  #continuedBy(piece: Draft): Draft | undefined {
    const inSlot = this.#drafts.filter((draft) => piece.slot === undefined || draft.slot === piece.slot);
    const draft = inSlot.findLast(({ givenId }) => givenId !== "" && givenId === piece.givenId) ?? inSlot.at(-1);
    if (!draft || piece.name === "" || draft.name === "") return draft;
    if (piece.givenId !== "" && piece.givenId !== draft.givenId) return undefined;
    // Some servers repeat the name on every piece. After complete arguments, a name starts another call.
    const onlyRepeats = piece.json === "" && piece.name === draft.name && piece.givenId === draft.givenId;
    return !onlyRepeats && draft.json.trimEnd().endsWith("}") && isObject(tryParseJson(draft.json)) ? undefined : draft;
  }

  *#announce(draft: Draft, index: number): Generator<ModelEvent> {
    const usable = draft.givenId !== "" && this.#drafts.every(({ id }) => id !== draft.givenId);
    draft.id = usable ? draft.givenId : newCallId();
    yield { type: "call_start", index, id: draft.id, name: this.#names.fromWire(draft.name) };
    if (draft.json !== "") yield { type: "arguments_delta", index, delta: draft.json };
  }
}
