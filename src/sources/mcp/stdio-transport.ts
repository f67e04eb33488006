import {
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { isObject, stringifyJson, tryParseJson } from "../../base/index.js";
import { LineProcess } from "../../system/node.js";
import type { StdioServer } from "./config.js";
import { NO_ANSWER, UNREADABLE } from "./connection.js";
import { deliver } from "./deliver.js";

interface Options {
  wholeTree?: boolean | undefined;
  onStderr?: ((text: string) => void) | undefined;
}

/** Unlike the SDK's own, this keeps big integers, knows why a server ended, and lets an idle program exit. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** How the server ended, once it has. */
  ending: string | undefined;
  readonly #server: StdioServer;
  readonly #options: Options;
  #process: Promise<LineProcess> | undefined;
  #started: LineProcess | undefined;

  constructor(server: StdioServer, options: Options = {}) {
    this.#server = server;
    this.#options = options;
  }

  // The SDK knows a stdio transport by `pid` and `stderr`.
  get pid(): number | undefined {
    return this.#started?.pid;
  }

  get stderr(): string {
    return this.#started?.stderrTail ?? "";
  }

  async start(): Promise<void> {
    const { command, args = [], cwd, env } = this.#server;
    this.#process = LineProcess.start({
      ...this.#options,
      command,
      args,
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      onLine: (line) => {
        const message = readMessage(line);
        if (message) deliver(this, message);
      },
      onEnd: (how) => {
        this.ending = how;
        this.onclose?.();
      },
    });
    this.#started = await this.#process;
  }

  async send(message: JSONRPCMessage): Promise<void> {
    // What it logged of earlier calls would be taken for the reason, were it to die in this one.
    if (this.#started && "method" in message && message.method === "tools/call") this.#started.stderrTail = "";
    this.#started?.send(stringifyJson(message));
  }

  async close(): Promise<void> {
    await (await this.#process?.catch(() => undefined))?.stop();
  }
}

/** Many servers log to standard output, against the rules, so whatever is no message is passed over. */
function readMessage(line: string): JSONRPCMessage | undefined {
  // A flood of log lines must cost little, and failing to parse one does not.
  if (!line.includes('"jsonrpc"')) return undefined;
  // What was printed with no line ending stands before the next message.
  const text = line.slice(Math.max(0, line.search(/\{\s*"/)));
  const message = tryParseJson(text);
  // But a request there is more likely the server's log of one that it got.
  if (text !== line && isObject(message) && "method" in message) return undefined;
  if (isObject(message) && message.method === "notifications/message") return undefined;
  // The SDK's parser would try this kind third.
  if (isJSONRPCResultResponse(message)) return message;
  try {
    return parseJSONRPCMessage(message);
  } catch {
    return text === line ? standInFor(text) : undefined;
  }
}

/** An answer that is out of shape or nests too deeply fails its request, which would otherwise wait for ever. */
function standInFor(text: string): JSONRPCMessage | undefined {
  try {
    const { id, method } = JSON.parse(text);
    const error = { code: NO_ANSWER, message: UNREADABLE };
    return typeof id === "number" && method === undefined ? { jsonrpc: "2.0", id, error } : undefined;
  } catch {
    return undefined;
  }
}
