import { isSpecType, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import {
  describeError,
  HaftError,
  isHaftError,
  type JsonObject,
  jsonEqual,
  stringifyJson,
  truncate,
} from "../../base/index.js";
import type { Retriever } from "../../search/index.js";
import { checkWritable } from "../../system/node.js";
import type { Tool } from "../../tools/index.js";
import { SessionLog } from "../record/session-log.js";
import type { Entry } from "./catalogue.js";
import { Finder } from "./finder.js";
import { Fleet, type FleetOptions } from "./fleet.js";
import { type Caller, forward, type Send } from "./forward.js";
import { LockSource } from "./lock-source.js";
import { CALL_READ_ONLY_TOOL, CALL_TOOL, isReadOnly, OWN_TOOLS, SEARCH_TOOLS } from "./own-tools.js";
import { readCall, repairArguments, type WrittenCall } from "./repair.js";
import type { Upstream } from "./upstream.js";

const DEFAULT_TIMEOUT_MS = 600_000;

export interface GatewayOptions extends FleetOptions {
  /** The default is keyword search. */
  retriever?: Retriever | undefined;
  /** How long a server may be silent on a request. The default is ten minutes. */
  timeoutMs?: number | undefined;
  /** A file in which to keep the calls as a trace. */
  record?: string | undefined;
}

/** The tools of many servers behind a short list. It knows nothing of how clients reach it. */
export class Gateway {
  readonly fleet: Fleet;
  readonly #options: GatewayOptions;
  readonly #finder: Finder;
  readonly #log: SessionLog | undefined;
  /** The list as a client last saw it, or was told to fetch it. */
  #listed: JsonObject[] | undefined;

  /** Throws on a damaged lock file or a trace that cannot be written, before any server is started. */
  static async open(options: GatewayOptions): Promise<Gateway> {
    const lockSource = options.lock && (await LockSource.open(options.lock.path, (text) => options.onWarning?.(text)));
    if (options.record !== undefined) await checkWritable(options.record);
    return new Gateway(options, lockSource);
  }

  private constructor(options: GatewayOptions, lockSource: LockSource | undefined) {
    this.#options = options;
    this.fleet = new Fleet(options, lockSource, () => this.#noteToolsChanged());
    this.#finder = new Finder(this.fleet, options.retriever);
    this.#log = options.record === undefined ? undefined : new SessionLog(options.record, [], "haft mcp gateway");
    this.#log?.begin();
  }

  async listTools(): Promise<JsonObject[]> {
    if (this.#options.expose?.length) {
      await this.fleet.checkLock();
      await this.fleet.startup.until(() => this.#exposed().length > 0);
    }
    this.#listed = this.#definitions();
    return this.#listed;
  }

  /** Answers `tools/call`. Whatever goes wrong with a tool that is listed is a result, which the model can read. */
  async callTool(name: string, args: JsonObject, caller: Caller): Promise<JsonObject> {
    await this.fleet.checkLock();
    try {
      if (name === SEARCH_TOOLS.name) return await this.#finder.search(args, caller.signal);
      if (name === CALL_TOOL.name) return await this.#call(readCall(args), caller);
      if (name === CALL_READ_ONLY_TOOL.name) return await this.#call(readCall(args), caller, true);
      await this.fleet.startup.until(() => this.fleet.catalogue.find(name) !== undefined);
      const entry = this.fleet.catalogue.find(name);
      if (entry && this.fleet.policy.exposes(entry)) return await this.#call({ name, arguments: args }, caller);
    } catch (error) {
      // This error is the server's way of sending the user to a page, so it is for the client and not the model.
      if (isHaftError(error) && error.details.rpc_code === ProtocolErrorCode.UrlElicitationRequired) throw error;
      return failed(error);
    }
    const message = `${JSON.stringify(truncate(name, 100))} is not in this gateway's list. Use search_tools and call_tool.`;
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }

  forward(upstream: Upstream, caller: Caller, send: Send): Promise<JsonObject> {
    return forward(upstream, caller, this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS, send);
  }

  /** Ends every server, and returns how many calls were recorded. */
  async close(): Promise<{ calls: number }> {
    await this.fleet.close();
    await this.#log?.flush();
    return { calls: this.#log?.calls ?? 0 };
  }

  async #call(written: WrittenCall, caller: Caller, onlyReading = false): Promise<JsonObject> {
    const { fleet } = this;
    let record: ((result: JsonObject) => void) | undefined;
    let repairs: string[] = [];
    try {
      await fleet.startup.until(() => fleet.catalogue.find(written.name) !== undefined);
      const meant = this.#resolve(written.name);
      const result = await this.forward(meant.upstream, caller, (connection, options) => {
        // The server may have restarted, with other tools, since the name was looked up.
        const { name, ownName, tool } = fleet.catalogue.latest(meant);
        if (onlyReading && !isReadOnly(tool)) {
          throw new HaftError("invalid_input", `Not run: ${name} is not marked read-only`, { hint: "Use call_tool." });
        }
        const repaired = repairArguments(tool, written.arguments);
        repairs = fleet.catalogue.find(written.name)
          ? repaired.repairs
          : [`renamed:${written.name}`, ...repaired.repairs];
        record ??= this.#log?.noteCall(name, repaired.value);
        return connection.callTool(ownName, repaired.value, options);
      });
      fleet.resources.noteLinks(meant.upstream, result);
      record?.(result);
      return repairs.length === 0
        ? result
        : { ...result, _meta: { ...(result._meta as JsonObject), "haft/repairs": repairs } };
    } catch (error) {
      (record ?? this.#log?.noteCall(written.name, written.arguments))?.(
        failed(caller.signal.aborted ? "Cancelled." : error),
      );
      throw error;
    }
  }

  #resolve(name: string): Entry {
    try {
      return this.fleet.catalogue.resolve(name);
    } catch (error) {
      const absent = this.#finder.absentServers();
      if (!absent || !isHaftError(error) || error.code !== "unknown_id") throw error;
      throw new HaftError(error.code, error.message, { hint: `${error.hint} ${absent}` });
    }
  }

  #exposed(): Entry[] {
    return [...this.fleet.catalogue.entries.values()].filter(this.fleet.policy.exposes);
  }

  #definitions(): JsonObject[] {
    const exposed = this.#exposed().map(({ name, tool }) => definitionOf({ ...tool, name }));
    // A client refuses the whole list for one tool that is out of shape, as that client reads it.
    const valid = exposed.filter((definition) => {
      const isValid = isSpecType.Tool(JSON.parse(stringifyJson(definition)));
      if (!isValid) this.fleet.warnOnce(`${definition.name} is not exposed, as its definition breaks MCP's rules`);
      return isValid;
    });
    return [...OWN_TOOLS.map(definitionOf), ...valid];
  }

  #noteToolsChanged(): void {
    const { upstreams, catalogue, policy, changes, warnOnce } = this.fleet;
    this.#finder.prepare();
    if (!upstreams.some(({ isStarting }) => isStarting)) {
      const all = [...catalogue.entries.values(), ...catalogue.withheld];
      for (const pattern of policy.unmatched(all))
        warnOnce(`no tool fits ${pattern}. Give a tool's name, or SERVER__NAME.`);
    }
    if (!this.#listed || jsonEqual(this.#listed, this.#definitions())) return;
    this.#listed = this.#definitions();
    changes.publish({ kind: "tools_list_changed" });
  }
}

function definitionOf({ name, title, description, inputSchema, outputSchema, annotations }: Tool): JsonObject {
  return {
    name,
    ...(title !== undefined && { title }),
    description,
    inputSchema: { ...inputSchema, type: "object" },
    ...(outputSchema?.type === "object" && { outputSchema }),
    ...(annotations && { annotations }),
  };
}

export function failed(error: unknown): JsonObject {
  return { content: [{ type: "text", text: describeError(error) }], isError: true };
}
