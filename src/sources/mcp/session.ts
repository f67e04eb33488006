import { setMaxListeners } from "node:events";
import {
  type Client,
  type Tool as Definition,
  type ElicitResult,
  type RequestOptions,
  SseError,
  specTypeSchemas,
  type Transport,
} from "@modelcontextprotocol/client";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { atMost, enforceLimit, HaftError, isObject, type JsonObject, timerDelay } from "../../base/index.js";
import { tagBigIntegers } from "./big-integers.js";
import { followLists, keepListening } from "./changes.js";
import type { McpServer } from "./config.js";
import type { McpCallOptions, McpConnection, McpList, McpListener, McpRequestOptions } from "./connection.js";
import { endsSession, serverFailure } from "./failures.js";
import { HttpTransport } from "./http-transport.js";
import { answerRounds, routeQuestion } from "./questions.js";

export const DEFAULT_TIMEOUT_MS = 60_000;
const MOST_PAGES = 10_000;

/** The SDK's own schema would drop fields that it does not know, and refuse a whole list for one odd tool. */
const AS_SENT: StandardSchemaV1<unknown, JsonObject> = {
  "~standard": { version: 1, vendor: "haft", validate: (value) => ({ value: value as JsonObject }) },
};

export class Session implements McpConnection {
  readonly serverInfo: McpConnection["serverInfo"];
  readonly instructions: string | undefined;
  readonly protocolVersion: string | undefined;
  readonly capabilities: JsonObject;
  readonly ended: Promise<HaftError>;
  failure: HaftError | undefined;
  readonly #client: Client;
  readonly #server: McpServer;
  readonly #transport: Transport;
  readonly #listener: McpListener | undefined;
  readonly #schemas = new Map<unknown, unknown>();
  readonly #inFlight = new Set<McpCallOptions>();
  readonly #life = new AbortController();
  #isPinging = false;

  static async open(client: Client, server: McpServer, transport: Transport, listener?: McpListener): Promise<Session> {
    const session = new Session(client, server, transport, listener);
    if (listener) await session.#listen(listener);
    return session;
  }

  private constructor(client: Client, server: McpServer, transport: Transport, listener: McpListener | undefined) {
    this.#client = client;
    this.#server = server;
    this.#transport = transport;
    this.#listener = listener;
    this.serverInfo = client.getServerVersion();
    this.instructions = client.getInstructions();
    this.protocolVersion = client.getNegotiatedProtocolVersion();
    this.capabilities = (client.getServerCapabilities() ?? {}) as JsonObject;
    const { signal } = this.#life;
    setMaxListeners(0, signal);
    this.ended = new Promise((resolve) => signal.addEventListener("abort", () => resolve(signal.reason)));
    client.onclose = () => this.#end(new Error("the connection was closed"));
  }

  listTools(options?: McpRequestOptions): Promise<JsonObject[]> {
    return this.list("tools", options);
  }

  async list(list: McpList, { signal, timeoutMs = DEFAULT_TIMEOUT_MS }: McpRequestOptions = {}): Promise<JsonObject[]> {
    const method = list === "resourceTemplates" ? "resources/templates/list" : `${list}/list`;
    const items: JsonObject[] = [];
    const cursors = new Set<string>();
    for (let params: JsonObject = {}; ; ) {
      const page = await this.request(method, params, { signal, timeoutMs }).catch((error): JsonObject => {
        // A server of prompts or resources alone has no list of tools, and many with resources have no templates.
        if (error?.details?.rpc_code !== undefined && !this.capabilities[list]) return {};
        throw error;
      });
      for (const item of [page[list]].flat().filter(isObject)) {
        items.push(item);
        if (list === "tools") this.#schemas.set(item.name, item.inputSchema);
      }
      enforceLimit("indexedTools", items.length, `the list of MCP server "${this.#server.name}"`);
      const cursor = page.nextCursor;
      if (typeof cursor !== "string") return items;
      if (cursors.has(cursor) || cursors.size === MOST_PAGES) {
        throw new HaftError("endpoint_failed", `MCP server "${this.#server.name}" lists pages without end`, {
          hint: "Its last page must have no nextCursor.",
        });
      }
      cursors.add(cursor);
      params = { cursor };
    }
  }

  callTool(name: string, args: JsonObject, options: McpCallOptions = {}): Promise<JsonObject> {
    if (!("url" in this.#server)) {
      // The SDK's `callTool` picks its schema by making a parse fail, which costs as much as the rest of the call.
      return this.#exchange(options, (more, sending) => {
        const request = { method: "tools/call", params: { name, arguments: args, ...more } };
        return this.#client.request(request, specTypeSchemas.CallToolResult, sending);
      });
    }
    const sent = tagBigIntegers(args) as JsonObject;
    // The SDK reads `x-mcp-header` from the definition. Given an output schema, it would discard a result that strays.
    const toolDefinition = { name, inputSchema: this.#schemas.get(name) ?? { type: "object" } } as Definition;
    return this.#exchange(options, (more, sending) =>
      this.#client.callTool({ name, arguments: sent, ...more }, { ...sending, toolDefinition }),
    );
  }

  request(method: string, params: JsonObject, options: McpCallOptions = {}): Promise<JsonObject> {
    return this.#exchange(options, (more, sending) =>
      this.#client.request({ method, params: { ...params, ...more } }, AS_SENT, sending),
    );
  }

  async subscribe(uri: string, signal: AbortSignal): Promise<void> {
    if (this.#client.getProtocolEra() === "modern") {
      const following = { signal: AbortSignal.any([signal, this.#life.signal]), onFailure: this.#end };
      const catchUp = (): void => this.#listener?.onResourceUpdated?.(uri);
      return keepListening(this.#client, { resourceSubscriptions: [uri] }, catchUp, following);
    }
    const stop = (): void => void this.request("resources/unsubscribe", { uri }).catch(() => {});
    signal.addEventListener("abort", stop, { signal: this.#life.signal });
    await this.request("resources/subscribe", { uri });
  }

  async close(): Promise<void> {
    if (this.#transport instanceof HttpTransport) {
      // Ending the session is a courtesy, so a server that has gone or hangs is not waited for.
      await atMost(1000, this.#transport.terminateSession()).catch(() => {});
    }
    await this.#client.close();
  }

  async #exchange(
    given: McpCallOptions,
    send: (more: JsonObject, options: RequestOptions) => Promise<unknown>,
  ): Promise<JsonObject> {
    const call = { ...given };
    const { signal, meta, onProgress: onprogress } = call;
    const timeout = timerDelay(call.timeoutMs ?? (signal ? Number.POSITIVE_INFINITY : DEFAULT_TIMEOUT_MS));
    const sending = { signal, timeout, onprogress, allowInputRequired: true } as RequestOptions;
    const round = (answers: JsonObject) => send(meta ? { ...answers, _meta: meta } : answers, sending);
    this.#inFlight.add(call);
    try {
      return await answerRounds(round as (answers: JsonObject) => Promise<JsonObject>, call);
    } catch (error) {
      signal?.throwIfAborted();
      const failure = serverFailure(error, this.#server, this.#transport);
      if (endsSession(failure, this.#transport)) this.#end(failure);
      throw failure;
    } finally {
      this.#inFlight.delete(call);
      this.#closeIfSpent();
    }
  }

  async #listen(listener: McpListener): Promise<void> {
    this.#client.setRequestHandler("elicitation/create", async ({ params }, { mcpReq }) => {
      return (await routeQuestion(params as JsonObject, this.#inFlight, mcpReq.signal)) as ElicitResult;
    });
    // Over HTTP nothing says that a server has gone, except that its stream breaks.
    this.#transport.onerror = (error) => {
      // The older transport would open a new session by itself, with no handshake and no answers to give.
      if (error instanceof SseError) void this.#client.close();
      else void this.#ping();
    };
    await followLists(this.#client, listener, { signal: this.#life.signal, onFailure: this.#end });
  }

  async #ping(): Promise<void> {
    if (this.#isPinging || this.failure || this.#client.getProtocolEra() === "modern") return;
    this.#isPinging = true;
    await this.#client.ping().catch((error) => {
      const failure = serverFailure(error, this.#server, this.#transport);
      if (endsSession(failure, this.#transport)) this.#end(failure);
    });
    this.#isPinging = false;
  }

  readonly #end = (cause: unknown): void => {
    if (this.failure) return;
    this.failure = serverFailure(cause, this.#server, this.#transport);
    this.#life.abort(this.failure);
    this.#closeIfSpent();
  };

  /** One request that cannot get through does not cut off the others, which may yet be answered. */
  #closeIfSpent(): void {
    if (this.#listener && this.failure && this.#inFlight.size === 0) void this.#client.close();
  }
}
