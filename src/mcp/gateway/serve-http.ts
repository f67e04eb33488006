import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import {
  createMcpHandler,
  isLegacyRequest,
  ProtocolErrorCode,
  type RequestId,
  readRequestBody,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { atMost, isObject, type Json, type JsonObject, limit, limitError, tryParseJson } from "../../base/index.js";
import { tagBigIntegers, untagBigIntegers } from "../../sources/node.js";
import { type AccessRules, listen } from "../../system/node.js";
import { Bell } from "./bell.js";
import type { Gateway } from "./gateway.js";
import { serverFactory } from "./server.js";
import { subscribeForListen } from "./subscriber.js";

/** Few clients end their sessions, so past this many the one that has been idle longest is ended. */
const MOST_SESSIONS = 1000;
const LAST_ANSWERS_MS = 5000;
const REFUSED = -32000;

export interface HttpAddress {
  host: string;
  port: number;
  access: AccessRules;
}

export interface HttpGateway {
  url: string;
  /** Gives the requests in flight a few seconds, then ends every stream. It leaves the gateway open. */
  close(): Promise<void>;
}

/** Serves Streamable HTTP at `/mcp`, in both eras of the protocol. */
export async function serveGatewayOverHttp(
  gateway: Gateway,
  { access, ...address }: HttpAddress,
): Promise<HttpGateway> {
  const createServer = serverFactory(gateway, tagBigIntegers);
  const sessionless = createMcpHandler(({ era }) => createServer({ era, lasts: false }), {
    bus: gateway.fleet.changes,
  });
  const sessions = new Map<string, WebStandardStreamableHTTPServerTransport>();
  const idle = new Bell();
  let inFlight = 0;

  /** The older protocol needs a session for questions, cancellation and news of changes. */
  async function openSession(): Promise<WebStandardStreamableHTTPServerTransport> {
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized(id) {
        sessions.set(id, transport);
        if (sessions.size > MOST_SESSIONS) void sessions.values().next().value?.close();
      },
    });
    transport.onclose = () => sessions.delete(transport.sessionId ?? "");
    await createServer({ era: "legacy", lasts: true }).connect(transport);
    return transport;
  }

  async function route(request: Request, parsedBody: Json | undefined): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    const { method, params }: JsonObject = isObject(parsedBody) ? parsedBody : {};
    const isOpening = method === "initialize";
    if ((id === null && !isOpening) || !(await isLegacyRequest(request, parsedBody))) {
      return sessionless.fetch(request, { parsedBody });
    }
    const transport = isOpening ? await openSession() : sessions.get(id ?? "");
    if (!transport) return rpcError(404, REFUSED, "The session is not known. Start a new one.");
    if (id !== null && !isOpening && sessions.delete(id)) sessions.set(id, transport);
    const response = await transport.handleRequest(request, { parsedBody });
    if (transport.sessionId === undefined) await transport.close();
    // A cancelled request gets no answer, so the SDK would keep its stream open for good.
    if (method === "notifications/cancelled" && isObject(params))
      transport.closeSSEStream(params.requestId as RequestId);
    return response;
  }

  async function handle(request: Request, onClose: (act: () => void) => void): Promise<Response> {
    if (!/^\/(mcp\/?)?$/.test(new URL(request.url).pathname)) return rpcError(404, REFUSED, "The gateway is at /mcp.");
    if (request.method !== "POST") return route(request, undefined);

    const read = await readRequestBody(request, limit("replyBytes"));
    if (read.tooLarge) return rpcError(413, REFUSED, limitError("replyBytes", "The request").message);
    const body = tryParseJson(read.text);
    if (body === undefined)
      return rpcError(400, ProtocolErrorCode.ParseError, "The body is not JSON, or nests too deeply.");
    if (isObject(body) && body.method === "subscriptions/listen") onClose(subscribeForListen(gateway.fleet, body));
    else {
      inFlight++;
      onClose(() => --inFlight === 0 && idle.ring());
    }
    return withBigIntegers(await route(request, body));
  }

  const listener = getRequestListener(
    (request, { outgoing }) => handle(request, (act) => (outgoing.destroyed ? act() : outgoing.once("close", act))),
    { overrideGlobalObjects: false },
  );
  const server = await listen((request, response) => {
    if (admit(request, response, access)) void listener(request, response);
  }, address);
  return {
    url: `${server.url}/mcp`,
    async close() {
      const drained = server.drain(LAST_ANSWERS_MS);
      if (inFlight > 0) await atMost(LAST_ANSWERS_MS, idle.next());
      await Promise.all([sessionless.close(), ...[...sessions.values()].map((transport) => transport.close())]);
      await drained;
    },
  };
}

/** Whether a request may go on. If not, it has been answered. */
function admit({ headers, method }: IncomingMessage, response: ServerResponse, access: AccessRules): boolean {
  let refusal = access.checkSource(headers);
  if (!refusal && headers.origin !== undefined) {
    response.setHeader("access-control-allow-origin", headers.origin).setHeader("vary", "origin");
    response.setHeader("access-control-expose-headers", "mcp-session-id");
    // A browser sends no key when it asks whether it may call.
    if (method === "OPTIONS") {
      response.setHeader("access-control-allow-headers", headers["access-control-request-headers"] ?? "");
      response.writeHead(204, { "access-control-allow-methods": "GET, POST, DELETE" }).end();
      return false;
    }
  }
  refusal ??= access.checkKey(headers);
  if (!refusal) return true;
  response.writeHead(refusal.status, { ...refusal.headers, "content-type": "application/json" });
  response.end(JSON.stringify(errorBody(REFUSED, refusal.message)));
  return false;
}

/** The SDK writes each message as one chunk, so no tag is cut in two. */
function withBigIntegers(response: Response): Response {
  if (!response.body) return response;
  const untag = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, output) =>
      output.enqueue(Buffer.from(untagBigIntegers(Buffer.from(chunk).toString("latin1")), "latin1")),
  });
  return new Response(response.body.pipeThrough(untag), response);
}

function rpcError(status: number, code: number, message: string): Response {
  return Response.json(errorBody(code, message), { status });
}

function errorBody(code: number, message: string): Json {
  return { jsonrpc: "2.0", id: null, error: { code, message } };
}
