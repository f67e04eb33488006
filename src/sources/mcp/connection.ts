import type { HaftError, JsonObject } from "../../base/index.js";

/** The code of the error that a transport gives in place of an answer that never came, or cannot be read. */
export const NO_ANSWER = -31_999;
export const UNREADABLE = "gave an answer that cannot be read";

export interface McpRequestOptions {
  signal?: AbortSignal | undefined;
  /** The default is 60 seconds, except for a request with a `signal`, which waits until that is aborted. */
  timeoutMs?: number | undefined;
}

/** Puts a server's `elicitation/create` to a user, and returns the answer. */
export type Elicit = (question: JsonObject, signal: AbortSignal) => Promise<JsonObject>;

export interface McpCallOptions extends McpRequestOptions {
  /** Sent as the request's `_meta`. */
  meta?: JsonObject | undefined;
  onProgress?: ((progress: JsonObject) => void) | undefined;
  /** Works only on a connection that has a `listener`. */
  onElicit?: Elicit | undefined;
  /** The same value for all the requests of one user, so that a question never goes to another. */
  user?: unknown;
}

/** What a server says unasked. */
export interface McpListener {
  onListChanged?(list: "tools" | "prompts" | "resources"): void;
  onResourceUpdated?(uri: string): void;
  onStderr?: ((text: string) => void) | undefined;
}

export interface McpConnectOptions extends McpRequestOptions {
  /** Connects as a full client, which follows changes and can be asked for input. Some servers then offer more. */
  listener?: McpListener | undefined;
  /** Ends whatever the server starts along with it, even if this process is killed. */
  wholeTree?: boolean | undefined;
}

export type McpList = "tools" | "prompts" | "resources" | "resourceTemplates";

/** A session with one MCP server. Its failures are `HaftError`s; a tool's own failure is a result with `isError`. */
export interface McpConnection {
  /** The name and version that the server gives itself. */
  readonly serverInfo: { name: string; version: string } | undefined;
  readonly instructions: string | undefined;
  readonly protocolVersion: string | undefined;
  readonly capabilities: JsonObject;
  /** Why no more requests can be made, once that is so. */
  readonly failure: HaftError | undefined;
  /** Settles with `failure`. */
  readonly ended: Promise<HaftError>;
  /** Every page of `tools/list`, exactly as the server wrote it, valid or not. */
  listTools(options?: McpRequestOptions): Promise<JsonObject[]>;
  /** The same for any list. */
  list(list: McpList, options?: McpRequestOptions): Promise<JsonObject[]>;
  /** The result of `tools/call`. `mcpToolOutput` turns it into what a model is shown. */
  callTool(name: string, args: JsonObject, options?: McpCallOptions): Promise<JsonObject>;
  /** Any other request, such as `resources/read`. */
  request(method: string, params: JsonObject, options?: McpCallOptions): Promise<JsonObject>;
  /** Has the listener told of changes to a resource until `signal` is aborted. */
  subscribe(uri: string, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}
