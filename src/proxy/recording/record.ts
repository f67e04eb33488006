import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { BoundedCache, describeError, jsonEqual, parseJson, stringifyJson } from "../../base/index.js";
import { type Message, type Part, textOf } from "../../models/index.js";
import { checkWritable, readTextIfExists, writeFileAtomic } from "../../system/node.js";
import { createTrace, maskCredentials, readTrace, type Trace } from "../../traces/index.js";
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
} from "./exchange.js";
import type { Recording } from "./recording.js";

export interface RecordOptions {
  /** Told when a trace cannot be written. The client still gets its reply. The default throws. */
  onWarning?(message: string): void;
}

const OPEN_CONVERSATIONS = 10_000;
/** Conversations hold users' words, so only their owner may read them. */
const PRIVATE = 0o600;

/** Keeps each conversation in `folder` as one trace, which `haft eval` reads and `replayTraces` serves. */
export async function recordTraces(folder: string, { onWarning }: RecordOptions = {}): Promise<Recording> {
  await checkWritable(join(folder, "trace.json"));
  const recorder = new Recorder(folder);
  const reported = (work: Promise<void>): Promise<void> =>
    onWarning ? work.catch((error: unknown) => onWarning(`a trace was not recorded: ${describeError(error)}`)) : work;
  return {
    keep: (ask, reply, model) => reported(recorder.keep(ask, reply, model)),
    keepForwarded(path, body, reply) {
      const file = {
        format_version: REPLAY_VERSION,
        request: storedForward(path, body),
        reply: maskCredentials(reply),
      };
      return reported(write(join(folder, FORWARDED_FOLDER, recorder.newName()), file));
    },
  };
}

class Recorder {
  readonly #folder: string;
  /** The file of each conversation, by its messages up to the last reply. A path is taken by the first to go on. */
  readonly #open = new BoundedCache<string[]>(OPEN_CONVERSATIONS);
  #lastNamedAt = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async keep(ask: Ask, live: Reply, model: string): Promise<void> {
    const { setting, messages } = storedRequest(ask);
    const reply = maskCredentials({ ...live, calls: live.calls.map(({ upstream_id, ...call }) => call) });
    const repliedAt = messages.findLastIndex(({ role }) => role === "assistant");
    const history = digest(messages.slice(0, Math.max(0, repliedAt)));
    const lastReply = messages[repliedAt];
    const continued = lastReply && this.#open.get(digest([gist(lastReply)], history))?.shift();
    const path = continued ?? join(this.#folder, this.newName());
    const earlier = continued ? await exchangesIn(continued) : [];

    const known: Partial<Setting> = Object.assign({}, ...earlier.map((exchange) => exchange.setting));
    const changes = Object.entries(setting).filter(([key, value]) => !jsonEqual(known[key as keyof Setting], value));
    const stored = earlier.reduce((count, exchange) => count + exchange.messages.length, 0);
    const exchanges = [...earlier, { setting: Object.fromEntries(changes), messages: messages.slice(stored), reply }];
    const answer = steady(asMessage(reply));
    const trace = traceOf(model, [...messages, answer], exchanges);
    await write(path, { ...trace, replay: { format_version: REPLAY_VERSION, exchanges } });

    const tip = digest([...messages.slice(Math.max(0, repliedAt)), gist(answer)], history);
    const waiting = this.#open.get(tip);
    if (waiting) waiting.push(path);
    else this.#open.set(tip, [path], 1);
  }

  /** Names sort in the order made, which is the order in which a repeated request is replayed. */
  newName(): string {
    this.#lastNamedAt = Math.max(Date.now(), this.#lastNamedAt + 1);
    return `${new Date(this.#lastNamedAt).toISOString().replace(/[-:.Z]/g, "")}-${randomBytes(3).toString("hex")}.json`;
  }
}

/** What tells one reply from another after a client has stored it in its own way. */
function gist({ content }: Message): string {
  return content.find((part) => part.type === "tool_call")?.id ?? textOf(content).trim();
}

function asMessage({ text, calls }: Reply): Message {
  const parts = calls.map((call): Part => ({ type: "tool_call", ...call }));
  return { role: "assistant", content: [{ type: "text", text }, ...parts] };
}

function traceOf(model: string, messages: readonly Message[], exchanges: readonly Exchange[]): Trace {
  const total = (field: "prompt_tokens" | "completion_tokens"): number =>
    exchanges.reduce((sum, { reply }) => sum + reply.usage[field], 0);
  const { status = "", text = "" } = exchanges.at(-1)?.reply ?? {};
  const hasCalls = messages.some(({ content }) => content.some((part) => part.type === "tool_call"));
  return createTrace({
    model,
    request: textOf(messages.find(({ role }) => role === "user")?.content ?? []),
    final_text: status === "answer" ? text : "",
    stop_reason: status,
    usage: { prompt_tokens: total("prompt_tokens"), completion_tokens: total("completion_tokens") },
    calls: hasCalls ? readTrace(messages, { format: "haft" }).calls : [],
  });
}

/** A file that was moved away while its conversation went on is started again. */
async function exchangesIn(path: string): Promise<Exchange[]> {
  const text = await readTextIfExists(path);
  return text === undefined
    ? []
    : (parseJson(text, path) as unknown as { replay: { exchanges: Exchange[] } }).replay.exchanges;
}

function write(path: string, content: object): Promise<void> {
  return writeFileAtomic(path, `${stringifyJson(content, 2)}\n`, PRIVATE);
}
