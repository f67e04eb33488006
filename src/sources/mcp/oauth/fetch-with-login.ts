import { type FetchLike, OAuthError, OAuthErrorCode, refreshAuthorization } from "@modelcontextprotocol/client";
import { errorMessage, HaftError } from "../../../base/index.js";
import { patientDispatcher } from "../../../models/index.js";
import type { HttpServer } from "../config.js";
import { findLogin, hasOwnAuthorization, type Login, updateLogin } from "./logins.js";

const OAUTH_TIMEOUT_MS = 30_000;
/** A token is renewed when this share of its life has passed, so that it does not expire on the way. */
const RENEWED_AT = 0.9;
const PASSING_FAULTS: string[] = [
  OAuthErrorCode.ServerError,
  OAuthErrorCode.TemporarilyUnavailable,
  OAuthErrorCode.TooManyRequests,
];

export const oauthFetch: FetchLike = (url, init) =>
  fetch(url, { ...init, signal: init?.signal ?? AbortSignal.timeout(OAUTH_TIMEOUT_MS) });

/** A call may be silent for longer than Node would wait, and has a deadline of its own. */
const patientFetch: FetchLike = (url, init) => fetch(url, { ...init, dispatcher: patientDispatcher } as RequestInit);

/** A `fetch` that carries the token that `haft mcp login` kept for this server, if any, and keeps it fresh. */
export function fetchWithLogin(server: HttpServer): FetchLike {
  if (hasOwnAuthorization(server)) return patientFetch;
  const { origin } = new URL(server.url);
  // A damaged file matters only to a server that asks for a login.
  let latest = findLogin(server.url).catch(() => undefined);
  let renewal: Promise<Login | undefined> | undefined;

  function renew(spent: Login | undefined): Promise<Login | undefined> {
    renewal ??= (spent ? updateLogin(server.url, (kept) => successor(spent, kept, server)) : findLogin(server.url))
      .then((login) => {
        latest = Promise.resolve(login);
        return login;
      })
      .finally(() => {
        renewal = undefined;
      });
    return renewal;
  }

  return async (url, init) => {
    if (new URL(url).origin !== origin) return patientFetch(url, init);
    const send = (login: Login | undefined): Promise<Response> => {
      const headers = new Headers(init?.headers);
      if (login) headers.set("authorization", `Bearer ${login.tokens.access_token}`);
      return patientFetch(url, { ...init, headers });
    };
    const known = await latest;
    const used = known && isDue(known) ? await renew(known).catch(() => known) : known;
    const response = await send(used);
    if (response.status !== 401 && response.status !== 403) return response;
    // Renewing a token gives it no more scopes, but the user may have logged in again.
    const renewed = await (response.status === 401 ? renew(used) : renew(undefined).catch(() => used));
    if (!renewed || renewed.tokens.access_token === used?.tokens.access_token) return response;
    await response.body?.cancel();
    return send(renewed);
  };
}

function isDue({ tokens: { expires_in, refresh_token }, issued_at }: Login): boolean {
  return Boolean(refresh_token && expires_in && Date.now() > issued_at + expires_in * 1000 * RENEWED_AT);
}

async function successor(spent: Login, kept: Login | undefined, server: HttpServer): Promise<Login | undefined> {
  if (!kept?.tokens.refresh_token) return kept;
  // Another request, or another process, may have renewed it meanwhile.
  if (kept.tokens.access_token !== spent.tokens.access_token && !isDue(kept)) return kept;
  try {
    const tokens = await refreshAuthorization(kept.authorization_server, {
      metadata: kept.metadata,
      clientInformation: kept.client,
      refreshToken: kept.tokens.refresh_token,
      resource: kept.resource,
      fetchFn: oauthFetch,
    });
    return { ...kept, tokens, issued_at: Date.now() };
  } catch (error) {
    const isRefusal = error instanceof OAuthError && !PASSING_FAULTS.includes(error.code);
    // An OAuth error's own text may repeat the token.
    const reason = error instanceof OAuthError ? error.code : errorMessage((error as Error).cause ?? error);
    const message = `the login to MCP server "${server.name}" could not be renewed (${reason})`;
    throw new HaftError(isRefusal ? "endpoint_unauthorized" : "endpoint_unreachable", message, {
      hint: isRefusal ? "Run `haft mcp login` for it again." : "Try again later.",
    });
  }
}
