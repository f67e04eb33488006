import { randomUUID } from "node:crypto";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import type { OAuthServerProvider } from "@modelcontextprotocol/sdk/server/auth/provider.js";
import { mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { listen } from "../../src/system/node.js";
import { shop } from "../fixtures/mcp/shop.mjs";

/** The shop behind the official SDK's authorization server, which checks PKCE. A refresh token is good for one use. */
export async function oauthServer(options: { lifeSeconds?: number; denies?: boolean; client?: any } = {}) {
  const clients = new Map<string, any>(options.client && [[options.client.client_id, options.client]]);
  const challenges = new Map<string, string>();
  const state = { access: new Set<string>(), refresh: new Set<string>(), refreshes: 0, asked: [] as any[] };
  const issue = () => {
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    state.access.add(access_token);
    state.refresh.add(refresh_token);
    return { access_token, refresh_token, token_type: "Bearer", expires_in: options.lifeSeconds ?? 3600 };
  };
  const registerClient = (client: any) => clients.set(client.client_id, client).get(client.client_id);
  const provider: OAuthServerProvider = {
    clientsStore: { getClient: (id) => clients.get(id), ...(!options.client && { registerClient }) },
    async authorize(_, { codeChallenge, redirectUri, state: given = "", scopes, resource }, response) {
      const code = randomUUID();
      challenges.set(code, codeChallenge);
      state.asked.push({ scopes, resource: resource?.href });
      const query = new URLSearchParams({ state: given, ...(options.denies ? { error: "access_denied" } : { code }) });
      response.redirect(`${redirectUri}?${query}`);
    },
    challengeForAuthorizationCode: async (_, code) => challenges.get(code) ?? "",
    exchangeAuthorizationCode: async () => issue(),
    async exchangeRefreshToken(_, token) {
      if (!state.refresh.delete(token)) throw new InvalidGrantError(`${token} is spent`);
      state.refreshes++;
      return issue();
    },
    async verifyAccessToken(token) {
      if (!state.access.has(token)) throw new InvalidTokenError("expired");
      return { token, clientId: "", scopes: [], expiresAt: Number.MAX_SAFE_INTEGER };
    },
  };
  const app = createMcpExpressApp();
  const server = await listen(app, { host: "127.0.0.1", port: 0 });
  onTestFinished(async () => void (await server.drain(0)));
  const url = `${server.url}/mcp`;
  app.use(
    mcpAuthRouter({
      provider,
      issuerUrl: new URL(server.url),
      resourceServerUrl: new URL(url),
      scopesSupported: ["shop"],
    }),
  );
  const resourceMetadataUrl = `${server.url}/.well-known/oauth-protected-resource/mcp`;
  const handle = toNodeHandler(createMcpHandler(shop));
  app.all("/mcp", requireBearerAuth({ verifier: provider, resourceMetadataUrl }), (request: any, response: any) =>
    handle(request, response, request.body),
  );
  return Object.assign(state, { url });
}
