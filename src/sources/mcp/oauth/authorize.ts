import { randomUUID } from "node:crypto";
import {
  auth,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
} from "@modelcontextprotocol/client";
import { errorMessage, HaftError, isHaftError, truncate } from "../../../base/index.js";
import type { HttpServer } from "../config.js";
import { openCallback } from "./callback.js";
import { oauthFetch } from "./fetch-with-login.js";
import { type Login, readLogins, updateLogin } from "./logins.js";

export interface LoginOptions {
  /** Shows the user the page on which to approve. */
  open(url: URL): void | Promise<void>;
  /** Space-separated. The default is what the server asks for. */
  scope?: string | undefined;
  /** For a server that does not register clients by itself. */
  clientId?: string | undefined;
  clientSecret?: string | undefined;
  /** The port of `http://127.0.0.1:PORT/callback`. The default is a free one. */
  port?: number | undefined;
  /** How long the user has. The default is five minutes. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** OAuth's authorization code flow, with PKCE. An earlier login is replaced only once this one has succeeded. */
export async function authorize(server: HttpServer, options: LoginOptions): Promise<Login> {
  // A damaged file is better met before the user's work than after it.
  await readLogins();
  const { signal, timeoutMs = 300_000 } = options;
  const fetchFn: FetchLike = (url, init) => {
    signal?.throwIfAborted();
    return oauthFetch(url, init);
  };
  const state = randomUUID();
  const callback = await openCallback(state, options.port ?? 0);
  try {
    const { discovery, scope } = await discover(server, fetchFn);
    const kept: Partial<Login> = {};
    const provider = createProvider(kept, { ...options, discovery, state, redirectUrl: callback.url });
    const request = { serverUrl: server.url, scope: options.scope ?? scope, fetchFn };
    await auth(provider, request);
    const query = await callback.wait(timeoutMs, signal);
    const authorizationCode = query.get("code");
    if (!authorizationCode) throw new OAuthError(query.get("error") ?? "no code", query.get("error_description") ?? "");
    await auth(provider, { ...request, authorizationCode, iss: query.get("iss") ?? undefined });
    const { authorizationServerUrl: authorization_server, authorizationServerMetadata: metadata } = discovery;
    const login = { ...kept, authorization_server, metadata, issued_at: Date.now() } as Login;
    await updateLogin(server.url, async () => login);
    return login;
  } catch (error) {
    signal?.throwIfAborted();
    throw isHaftError(error) ? error : loginFailure(error, server);
  } finally {
    await callback.close();
  }
}

/** A request with no token makes the server say where to log in, and for which scopes. */
async function discover(server: HttpServer, fetchFn: FetchLike) {
  const headers = {
    ...server.headers,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const ping = { method: "POST", body: '{"jsonrpc":"2.0","id":0,"method":"ping"}' };
  const ask = async (init: RequestInit): Promise<Response> => {
    const response = await fetchFn(server.url, { headers, redirect: "manual", ...init });
    await response.body?.cancel();
    return response;
  };
  const first = await ask(server.type === "sse" ? {} : ping);
  // The older transport knows only GET.
  const response = first.status === 404 && server.type !== "sse" ? await ask({}) : first;
  // The host's login would work, and be kept for an address that nothing uses.
  if (response.status === 404) {
    throw new HaftError("endpoint_refused", `MCP server "${server.name}" was not found (HTTP 404)`, {
      hint: "Give its whole url, which often ends in /mcp.",
    });
  }
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
  const discovery = await discoverOAuthServerInfo(server.url, { resourceMetadataUrl, fetchFn });
  if (response.status === 401 || discovery.resourceMetadata || discovery.authorizationServerMetadata) {
    return { discovery, scope };
  }
  throw new HaftError("endpoint_refused", `MCP server "${server.name}" offers no OAuth login`, {
    hint: 'Check its url. It may need no login, or a key under "headers".',
  });
}

function createProvider(
  kept: Partial<Login>,
  flow: LoginOptions & { discovery: OAuthDiscoveryState; state: string; redirectUrl: string },
): OAuthClientProvider {
  const { clientId: client_id, clientSecret: client_secret, redirectUrl, discovery } = flow;
  const issuer = discovery.authorizationServerMetadata?.issuer ?? discovery.authorizationServerUrl;
  if (client_id) Object.assign(kept, { client: { client_id, client_secret, issuer } });
  else if (discovery.authorizationServerMetadata && !discovery.authorizationServerMetadata.registration_endpoint) {
    throw new HaftError("endpoint_refused", `${issuer} does not register clients by itself`, {
      hint: "Register one there for http://127.0.0.1:PORT/callback, and give --client-id and --port.",
    });
  }
  let verifier = "";
  const keep = (part: Partial<Login>): void => void Object.assign(kept, part);
  return {
    redirectUrl,
    clientMetadata: {
      client_name: "Haft",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    // The SDK would write to the console of the faults that it also throws.
    sdkLogger: { warn: () => {} },
    state: () => flow.state,
    discoveryState: () => discovery,
    saveDiscoveryState: () => {},
    clientInformation: () => kept.client,
    saveClientInformation: (client) => keep({ client }),
    tokens: () => undefined,
    saveTokens: (tokens) => keep({ tokens }),
    saveResourceUrl: (resource) => keep({ resource }),
    codeVerifier: () => verifier,
    saveCodeVerifier: (given) => {
      verifier = given;
    },
    redirectToAuthorization(url) {
      // The server chooses this address, and the system would open a file or a program's own scheme too.
      if (!/^https?:$/.test(url.protocol)) throw new Error("its login page is not a web address");
      return flow.open(url);
    },
  };
}

function loginFailure(error: unknown, server: HttpServer): HaftError {
  const cause = error instanceof TypeError ? error.cause : undefined;
  const detail = truncate(errorMessage(cause ?? error), 200);
  const reason = error instanceof OAuthError ? [error.code, detail].filter(Boolean).join(": ") : detail;
  const message = `the login to MCP server "${server.name}" failed (${reason})`;
  return new HaftError(cause ? "endpoint_unreachable" : "endpoint_unauthorized", message, {
    hint: cause ? "Check its url, and that it is running." : "Try again, or see the server's documentation.",
  });
}
