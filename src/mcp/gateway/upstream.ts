import { atMost, describeError, HaftError, isHaftError, type JsonObject, jsonEqual, sleep } from "../../base/index.js";
import { connectMcp, type McpConnection, type McpServer } from "../../sources/node.js";

/** Long enough for `npx` or Docker to fetch a server. */
const START_MS = 120_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
const BETWEEN_LISTINGS_MS = 100;
const CATCH_UP_MS = 1000;
const SIGN_OF_LIFE_MS = 5000;

export interface UpstreamEvents {
  /** A connection has opened, or an attempt has failed. */
  onAttempt(upstream: Upstream): void;
  onListChanged(upstream: Upstream, list: "tools" | "prompts" | "resources"): void;
  onResourceUpdated(upstream: Upstream, uri: string): void;
  onWarning(message: string): void;
  onStderr?: ((server: string, text: string) => void) | undefined;
}

/** One server behind the gateway, kept running. */
export class Upstream {
  readonly name: string;
  /** What tells its names from those of other servers. */
  readonly prefix: string;
  /** What it last offered. That outlasts a crash, so that names hold still and a call can bring it back. */
  listing: { tools: JsonObject[]; instructions: string | undefined } | undefined;
  /** Why it is down. */
  problem: string | undefined;
  connection: McpConnection | undefined;
  readonly #server: McpServer;
  readonly #events: UpstreamEvents;
  readonly #life = new AbortController();
  #attempt: Promise<McpConnection> | undefined;
  #restart: NodeJS.Timeout | undefined;
  #pauseMs = FIRST_PAUSE_MS;
  #relisting: Promise<void> | undefined;
  #isRelistQueued = false;

  constructor(server: McpServer, prefix: string, events: UpstreamEvents) {
    this.name = server.name;
    this.prefix = prefix;
    this.#server = server;
    this.#events = events;
  }

  get isStarting(): boolean {
    return !this.listing && this.problem === undefined;
  }

  /** The open connection. Someone who needs a server that is down does not wait for its pause to end. */
  connect(): Promise<McpConnection> {
    if (!this.#attempt) {
      this.#attempt = this.#open();
      this.#attempt.catch((error) => this.#lose(error));
    }
    return this.#attempt;
  }

  /** Waits a moment for any change that the server has announced to be read. */
  async catchUp(): Promise<void> {
    if (this.#relisting) await atMost(CATCH_UP_MS, this.#relisting);
  }

  /** Restarts a server that has stopped answering altogether, and leaves one that is only slow at a call. */
  async restartIfHung(connection: McpConnection): Promise<void> {
    await connection.listTools({ timeoutMs: SIGN_OF_LIFE_MS }).catch((error) => {
      return isHaftError(error) && error.code === "endpoint_timeout" ? connection.close() : undefined;
    });
  }

  async close(): Promise<void> {
    this.#life.abort();
    clearTimeout(this.#restart);
    await (await this.#attempt?.catch(() => undefined))?.close();
  }

  async #open(): Promise<McpConnection> {
    clearTimeout(this.#restart);
    const events = this.#events;
    const { signal } = this.#life;
    signal.throwIfAborted();
    const connection = await connectMcp(this.#server, {
      signal,
      timeoutMs: START_MS,
      wholeTree: true,
      listener: {
        onListChanged: (list) => (list === "tools" ? this.#queueRelist() : events.onListChanged(this, list)),
        onResourceUpdated: (uri) => events.onResourceUpdated(this, uri),
        onStderr: events.onStderr && ((text) => events.onStderr?.(this.name, text)),
      },
    });
    await this.#list(connection).catch(async (error) => {
      await connection.close();
      throw error;
    });
    const since = performance.now();
    this.connection = connection;
    this.problem = undefined;
    connection.ended.then((failure) => {
      if (performance.now() - since > LONGEST_PAUSE_MS) this.#pauseMs = FIRST_PAUSE_MS;
      this.#lose(failure);
    });
    events.onAttempt(this);
    return connection;
  }

  #lose(error: unknown): void {
    this.#attempt = undefined;
    this.connection = undefined;
    if (this.#life.signal.aborted) return;
    const problem = error instanceof HaftError ? describeError(error) : `MCP server "${this.name}" failed: ${error}`;
    if (problem !== this.problem) this.#events.onWarning(problem);
    this.problem = problem;
    this.#restart = setTimeout(() => this.connect(), this.#pauseMs);
    this.#pauseMs = Math.min(LONGEST_PAUSE_MS, 2 * this.#pauseMs);
    this.#events.onAttempt(this);
  }

  async #list(connection: McpConnection): Promise<void> {
    const tools = await connection.listTools({ signal: this.#life.signal, timeoutMs: START_MS });
    const listing = { tools, instructions: connection.instructions };
    if (jsonEqual(listing.tools, this.listing?.tools) && listing.instructions === this.listing?.instructions) return;
    this.listing = listing;
    this.#events.onListChanged(this, "tools");
  }

  /** However many changes are announced during one listing, they cost one more. */
  #queueRelist(): void {
    if (this.#isRelistQueued) return;
    this.#isRelistQueued = true;
    const earlier = this.#relisting;
    const relist = async (): Promise<void> => {
      if (earlier) await earlier.then(() => sleep(BETWEEN_LISTINGS_MS));
      const connection = await this.#attempt?.catch(() => undefined);
      this.#isRelistQueued = false;
      if (!connection) return;
      await this.#list(connection).catch((error) => {
        if (!connection.failure && !this.#life.signal.aborted) this.#events.onWarning(describeError(error));
      });
    };
    const relisting = relist().finally(() => {
      if (this.#relisting === relisting) this.#relisting = undefined;
    });
    this.#relisting = relisting;
  }
}
