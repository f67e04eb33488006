import { isObject, type Json, type JsonObject, round, sleep, stringifyJson, tryParseJson } from "../../base/index.js";
import { writeFileAtomic } from "../../system/node.js";
import { maskCredentials } from "../../traces/index.js";

/** A long session's file takes long to write, and must not take more than this small share of the time. */
const REST_PER_WORK = 20;

/** Keeps the `tools/call` requests of a session and their replies, in a file that is whole at every moment. */
export class SessionLog {
  readonly #path: string;
  readonly #server: readonly string[];
  readonly #recorder: string;
  #messages: JsonObject[] = [];
  /** By the JSON of their id, since 1 is not "1". */
  readonly #waiting = new Map<string, { request: JsonObject; since: number }>();
  #writing: Promise<void> = Promise.resolve();
  #isQueued = false;
  #failure: unknown;
  #lastId = 0;
  readonly #hurry = new AbortController();

  constructor(path: string, server: readonly string[], recorder = "haft mcp record") {
    this.#recorder = recorder;
    this.#path = path;
    this.#server = server;
  }

  get calls(): number {
    return this.#messages.filter((message) => "method" in message).length;
  }

  /** Writes the file with no calls in it, so that an earlier session cannot pass for this one. */
  begin(): void {
    this.#queueWrite();
  }

  fromClient(line: string): void {
    for (const message of messagesIn(line)) {
      if (message.method !== "tools/call" || message.id === undefined) continue;
      const request = maskCredentials(message);
      this.#waiting.set(stringifyJson(message.id), { request, since: performance.now() });
      this.#messages.push(request);
      this.#queueWrite();
    }
  }

  fromServer(line: string): void {
    if (this.#waiting.size === 0) return;
    // The server numbers its own requests, so one of them may share an id with a call.
    for (const reply of messagesIn(line).filter((message) => !("method" in message))) {
      const call = this.#waiting.get(stringifyJson(reply.id));
      if (!call) continue;
      this.#waiting.delete(stringifyJson(reply.id));
      if (isObject(reply.result) && reply.result.resultType === "input_required") {
        // The client will send this call again with the input, and it must count once.
        this.#messages = this.#messages.filter((message) => message !== call.request);
      } else {
        this.#messages.push({ ...maskCredentials(reply), duration: secondsSince(call.since) });
      }
      this.#queueWrite();
    }
  }

  /** Keeps a call that did not pass as a line. Returns the function that keeps its result. */
  noteCall(name: string, args: Json): (result: JsonObject) => void {
    const head = { jsonrpc: "2.0", id: ++this.#lastId };
    const since = performance.now();
    this.#messages.push(maskCredentials({ ...head, method: "tools/call", params: { name, arguments: args } }));
    this.#queueWrite();
    return (result) => {
      this.#messages.push({ ...head, result: maskCredentials(result), duration: secondsSince(since) });
      this.#queueWrite();
    };
  }

  /** Waits for the file, and throws if the last write failed. A failure never interrupts the session itself. */
  async flush(): Promise<void> {
    this.#hurry.abort();
    await this.#writing;
    if (this.#failure) throw this.#failure;
  }

  /** Whatever arrives during a write goes into one more, so a busy session is not slowed down. */
  #queueWrite(): void {
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#writing = this.#writing.then(async () => {
      this.#isQueued = false;
      const since = performance.now();
      const head = { format: "mcp", recorded_by: this.#recorder, server_command: maskCredentials(this.#server) };
      const text = `${stringifyJson({ ...head, messages: this.#messages }, 2)}\n`;
      const restMs = (performance.now() - since) * REST_PER_WORK;
      this.#failure = await writeFileAtomic(this.#path, text).catch((error) => error);
      await sleep(restMs, this.#hurry.signal).catch(() => {});
    });
  }
}

function secondsSince(start: number): number {
  return round((performance.now() - start) / 1000, 6);
}

export function messagesIn(line: string): JsonObject[] {
  return [tryParseJson(line)].flat().filter(isObject);
}
