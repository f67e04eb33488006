import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { checkFormatVersion, HaftError, isObject, type Json, type JsonObject, parseJson } from "../../base/index.js";
import type { Message } from "../../models/index.js";
import type { Mask } from "../../score/index.js";
import { fileError, readText, systemErrorCode } from "../../system/node.js";
import { differences, formatDifferences } from "../../traces/index.js";
import { refusal } from "../http/failure.js";
import type { Ask, Reply } from "../turn/ask.js";
import {
  digest,
  type Exchange,
  FORWARDED_FOLDER,
  REPLAY_VERSION,
  type Setting,
  steady,
  storedForward,
  storedRequest,
  withoutIds,
} from "./exchange.js";
import type { ForwardedText, Recording } from "./recording.js";

export interface ReplayOptions {
  /** What matches these, such as a date in the system prompt, may differ from the recording. */
  mask?: readonly Mask[];
}

interface Recorded {
  path: string;
  setting: Partial<Setting>;
  /** The whole conversation, of which the request was the first `length` messages. */
  messages: readonly Message[];
  length: number;
}

/** Answers from the traces that `recordTraces` kept in `folder`, with no model. */
export async function replayTraces(folder: string, { mask = [] }: ReplayOptions = {}): Promise<Recording> {
  const replies = new Answers<Reply>();
  const forwarded = new Answers<ForwardedText>();
  const requests: Recorded[] = [];
  const models = new Set<string>();
  const comparable = (messages: readonly Message[]): Message[] => steady(messages.map(withoutIds), mask);

  for await (const { path, file } of filesIn(folder)) {
    // Gold files and reports may sit beside the traces.
    if (!isObject(file.replay)) continue;
    models.add(String(file.model));
    const messages: Message[] = [];
    let setting: Partial<Setting> = {};
    let history = "";
    for (const exchange of readExchanges(file.replay, path)) {
      const added = comparable(exchange.messages);
      for (const message of added) messages.push(message);
      setting = { ...setting, ...steady(exchange.setting, mask) };
      history = digest(added, history);
      replies.add(digest([setting], history), exchange.reply);
      requests.push({ path, setting, messages, length: messages.length });
    }
  }
  for await (const { path, file } of filesIn(join(folder, FORWARDED_FOLDER), true)) {
    checkFormatVersion(file.format_version, REPLAY_VERSION, path);
    if (!isObject(file.reply) || typeof file.reply.text !== "string" || !isObject(file.request)) throw damaged(path);
    forwarded.add(digest([steady(file.request, mask)]), file.reply as unknown as ForwardedText);
  }
  if (replies.isEmpty() && forwarded.isEmpty())
    throw new HaftError("invalid_input", `nothing is recorded in ${folder}`, { hint: "Record there first." });

  return {
    models: [...models].map((id) => ({ id, context_window: null })),
    replayForwarded: (path, body) =>
      forwarded.isEmpty() ? undefined : forwarded.next(digest([steady(storedForward(path, body), mask)])),
    replay(ask: Ask): Reply {
      const stored = storedRequest(ask);
      const asked = { setting: steady(stored.setting, mask), messages: comparable(stored.messages) };
      const reply = replies.next(digest([...asked.messages, asked.setting]));
      if (reply) return reply;
      const failure = { status: 400, cause: "not_recorded", message: describeMiss(asked, requests) } as const;
      throw refusal(failure, "Record it again, or mask whatever changes on every run.");
    },
  };
}

/** A request that was recorded several times gets its replies in order, and then from the first again. */
class Answers<Answer> {
  readonly #byKey = new Map<string, { answers: Answer[]; served: number }>();

  add(key: string, answer: Answer): void {
    const entry = this.#byKey.get(key) ?? { answers: [], served: 0 };
    entry.answers.push(answer);
    this.#byKey.set(key, entry);
  }

  next(key: string): Answer | undefined {
    const entry = this.#byKey.get(key);
    return entry?.answers[entry.served++ % entry.answers.length];
  }

  isEmpty(): boolean {
    return this.#byKey.size === 0;
  }
}

function describeMiss(asked: Pick<Recorded, "setting" | "messages">, requests: readonly Recorded[]): string {
  const gap = ({ length }: Recorded): number => Math.abs(length - asked.messages.length);
  const leastGap = requests.reduce((least, request) => Math.min(least, gap(request)), Number.POSITIVE_INFINITY);
  const asJson = ({ setting, messages }: typeof asked): Json => ({ ...setting, messages }) as unknown as Json;
  const [nearest] = requests
    .filter((request) => gap(request) === leastGap)
    .map(({ path, setting, messages, length }) => ({
      path,
      found: differences(asJson({ setting, messages: messages.slice(0, length) }), asJson(asked)),
    }))
    .sort((a, b) => a.found.length - b.found.length);
  const detail = nearest
    ? `. It differs from the nearest, in ${nearest.path}:\n${formatDifferences(nearest.found)}`
    : "";
  return `this request was not recorded${detail}`;
}

async function* filesIn(folder: string, optional = false): AsyncGenerator<{ path: string; file: JsonObject }> {
  const names = await readdir(folder).catch((error: unknown): string[] => {
    if (optional && systemErrorCode(error) === "ENOENT") return [];
    throw fileError(error, "read", folder);
  });
  // macOS leaves ._NAME.json files in folders that it copies.
  for (const name of names.filter((one) => /^[^.].*\.json$/.test(one)).sort()) {
    const path = join(folder, name);
    const file = parseJson(await readText(path), path);
    if (isObject(file)) yield { path, file };
  }
}

function readExchanges({ format_version, exchanges }: JsonObject, path: string): Exchange[] {
  checkFormatVersion(format_version, REPLAY_VERSION, path);
  const all = (list: Json | undefined, fits: (item: JsonObject) => boolean): boolean =>
    Array.isArray(list) && list.every((item) => isObject(item) && fits(item));
  const hasTexts = (item: JsonObject, ...keys: string[]): boolean => keys.every((key) => typeof item[key] === "string");
  const isReply = (reply: JsonObject): boolean =>
    hasTexts(reply, "status", "text", "reasoning") &&
    isObject(reply.usage) &&
    Array.isArray(reply.warnings) &&
    all(reply.calls, (call) => hasTexts(call, "id", "name", "arguments_json"));
  const isExchange = ({ setting, messages, reply }: JsonObject): boolean =>
    isObject(setting) && all(messages, ({ content }) => all(content, () => true)) && isObject(reply) && isReply(reply);
  if (all(exchanges, isExchange)) return exchanges as unknown as Exchange[];
  throw damaged(path);
}

function damaged(path: string): HaftError {
  return new HaftError("invalid_input", `${path} is a damaged recording`, { hint: "Delete it and record it again." });
}
