import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type ServerEvent,
} from "@modelcontextprotocol/server";
import { describeError, isHaftError, type Json, type JsonObject, stringifyJson, truncate } from "../../base/index.js";
import { packageVersion } from "../../system/node.js";
import { Rounds, serveDirectly, type Work } from "./callers.js";
import { failed, type Gateway } from "./gateway.js";
import { asAsked } from "./resources.js";
import { Subscriber } from "./subscriber.js";
import type { Upstream } from "./upstream.js";

const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
};

export interface Serving {
  era: "legacy" | "modern";
  /** Whether the connection outlasts a request, and so can be told of changes. */
  lasts: boolean;
}

/** Makes the SDK's server for each connection. `encode` sees each result before the SDK writes it. */
export function serverFactory(gateway: Gateway, encode = (result: Json): Json => result): (serving: Serving) => Server {
  const { fleet } = gateway;
  const rounds = new Rounds();
  const info = { name: "haft-gateway", version: packageVersion() };
  const names = truncate(fleet.upstreams.map(({ name }) => name).join(", "), 400);
  const instructions = `Find tools with search_tools, and run them with call_tool. They come from these servers: ${names}`;

  return ({ era, lasts }) => {
    const server = new Server(info, { capabilities: CAPABILITIES, instructions });
    const subscriber = new Subscriber(fleet);
    const serve = (context: ServerContext, work: Work): Promise<JsonObject> =>
      era === "modern"
        ? rounds.serve(context, server, work)
        : serveDirectly(context, server, server.getClientCapabilities(), work);
    const relay = (context: ServerContext, upstream: Upstream, params: JsonObject): Promise<JsonObject> =>
      serve(context, (caller) =>
        gateway.forward(upstream, caller, (connection, options) =>
          connection.request(context.mcpReq.method, params, options),
        ),
      );
    /** What the servers answer is passed on as it is, so it has no type but JSON. */
    const answer = async <Result>(work: () => Promise<JsonObject>): Promise<Result> => {
      await fleet.startup.until();
      return encode(await work().catch(asProtocolError)) as Result;
    };

    server.setRequestHandler("tools/list", async () => encode({ tools: await gateway.listTools() }) as never);
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const args = (params.arguments ?? {}) as JsonObject;
      const result = await serve(context, (caller) => gateway.callTool(params.name, args, caller)).catch((error) => {
        // The newer protocol has no error that sends a user to a page.
        if (era === "legacy" || !isHaftError(error)) return asProtocolError(error);
        return failed(`${error.message} ${stringifyJson(error.details.rpc_data)}`);
      });
      return server.projectCallToolResult(encode(result) as CallToolResult, undefined);
    });

    server.setRequestHandler("prompts/list", () => answer(async () => ({ prompts: await fleet.prompts.list() })));
    server.setRequestHandler("prompts/get", ({ params }, context) =>
      answer(async () => {
        const { upstream, ownName } = await fleet.prompts.locate(params.name);
        return relay(context, upstream, { name: ownName, arguments: params.arguments ?? {} });
      }),
    );
    server.setRequestHandler("resources/list", () => answer(async () => ({ resources: await fleet.resources.list() })));
    server.setRequestHandler("resources/templates/list", () =>
      answer(async () => ({ resourceTemplates: await fleet.resources.listTemplates() })),
    );
    server.setRequestHandler("resources/read", ({ params }, context) =>
      answer(async () => {
        const located = await fleet.resources.locate(params.uri);
        return asAsked(await relay(context, located.upstream, { uri: located.uri }), params.uri, located);
      }),
    );
    server.setRequestHandler("resources/subscribe", ({ params }) =>
      answer(() => subscriber.add(params.uri).then(() => ({}))),
    );
    server.setRequestHandler("resources/unsubscribe", ({ params }) => {
      subscriber.remove(params.uri);
      return {};
    });
    server.setRequestHandler("completion/complete", ({ params: { ref, _meta, ...rest } }, context) =>
      answer(async () => {
        const found = await (ref.type === "ref/prompt"
          ? fleet.prompts.locate(ref.name)
          : fleet.resources.locate(ref.uri));
        if (!found.upstream.connection?.capabilities.completions) return { completion: { values: [] } };
        const own: JsonObject = "uri" in found ? { uri: found.uri } : { name: found.ownName };
        return relay(context, found.upstream, { ...(rest as JsonObject), ref: { type: ref.type, ...own } });
      }),
    );

    const tell = (event: ServerEvent): void => {
      // Under the newer protocol the SDK passes on only what was asked for.
      const isUnasked =
        event.kind === "resource_updated" ? !subscriber.has(event.uri) : !server.getClientCapabilities();
      if (era === "modern" || !isUnasked) announce(server, event).catch(() => {});
    };
    const stopTelling = lasts ? fleet.changes.subscribe(tell) : undefined;
    server.onclose = () => {
      stopTelling?.();
      subscriber.clear();
    };
    return server;
  };
}

function announce(server: Server, event: ServerEvent): Promise<void> {
  if (event.kind === "resource_updated") return server.sendResourceUpdated({ uri: event.uri });
  if (event.kind === "tools_list_changed") return server.sendToolListChanged();
  return event.kind === "prompts_list_changed" ? server.sendPromptListChanged() : server.sendResourceListChanged();
}

/** A server's own error keeps its code and data. */
function asProtocolError(error: unknown): never {
  if (!isHaftError(error)) throw error;
  const { rpc_code: code, rpc_data: data } = error.details;
  if (typeof code === "number")
    throw new ProtocolError(code, error.message, JSON.parse(stringifyJson(data)) ?? undefined);
  throw new ProtocolError(ProtocolErrorCode.InternalError, describeError(error));
}
