import { readFileSync, statSync, writeFileSync } from "node:fs";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { haft } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/files.js";
import { eventually, httpWorkshop, startGateway, textOf } from "../../../test/support/gateway.js";
import { oauthServer } from "../../../test/support/oauth-server.js";

/** A browser whose user approves at once. It first brings an answer that was not asked for. */
const browser = `const page = new URL(process.argv[2]);
await fetch(page.searchParams.get("redirect_uri") + "?code=other&state=other");
await fetch(page);`;

let path: (name?: string) => string;
const logins = () => path("haft/logins.json");
const login = (args: string[], env = {}) =>
  haft(["mcp", "login", ...args], { env: { BROWSER: `"${process.execPath}" "${path("browser.mjs")}"`, ...env } });

beforeEach(() => {
  path = scratch({ "browser.mjs": browser });
  vi.stubEnv("HAFT_CONFIG_DIR", path("haft"));
  onTestFinished(() => void vi.unstubAllEnvs());
});

test("a login reaches a running gateway and the other commands, is renewed once, and can be forgotten", async () => {
  const server = await oauthServer();
  writeFileSync(path("mcp.json"), JSON.stringify({ mcpServers: { shop: { url: server.url } } }));
  const gateway = startGateway(path("mcp.json"));
  const client = await gateway.connect();
  expect((await client.search("add")).note).toMatch(/need a login.*: shop/);
  expect(gateway.log()).toContain("haft mcp login");

  const done = await login(["shop", "--config", path("mcp.json"), "--json"]);
  expect(done.json()).toMatchObject({ server: "shop", renewable: true, path: logins() });
  expect(server.asked).toEqual([{ scopes: ["shop"], resource: server.url }]);
  if (process.platform !== "win32")
    expect([logins(), path("haft")].map((one) => statSync(one).mode & 0o777)).toEqual([0o600, 0o700]);
  const secrets = [...server.access, ...server.refresh];
  await eventually(async () => expect(await client.find("add")).toEqual(["add"]));

  server.access.clear();
  const sums = Promise.all([1, 2, 3].map(async (a) => textOf(await client.call("add", { a, b: 1 }))));
  const listed = await haft(["mcp", "list", server.url, "--json"]);
  expect([await sums, listed.json().tools.length, server.refreshes]).toEqual([["2", "3", "4"], 5, 1]);

  server.access.clear();
  const [spent] = server.refresh;
  server.refresh.clear();
  const refused = textOf(await client.call("add", { a: 1, b: 1 }));
  expect(refused).toMatch(/could not be renewed \(invalid_grant\)\. Run `haft mcp login`/);
  await login([server.url]);
  expect(textOf(await client.call("add", { a: 1, b: 1 }))).toBe("2");
  const printed = [done.stdout, done.stderr, gateway.log(), refused].join();
  expect([...secrets, spent].filter((secret) => printed.includes(secret as string))).toEqual([]);

  expect((await login([server.url, "--logout"])).stdout).toContain("Logged out");
  expect(JSON.parse(readFileSync(logins(), "utf8"))).toEqual({ format_version: 1, servers: {} });
  expect(await haft(["mcp", "list", server.url])).toMatchObject({ stderr: expect.stringContaining("refused access") });
});

test("renews a token that is due before it is refused, for a client registered by hand", async () => {
  const client = { client_id: "mine", client_secret: "hush", redirect_uris: ["http://127.0.0.1/callback"] };
  const server = await oauthServer({ lifeSeconds: 0.001, client });
  expect((await login([server.url])).stderr).toContain("give --client-id");
  const flags = ["--client-id", "mine", "--client-secret-env", "SECRET", "--scope", "read,write"];
  expect((await login([server.url, ...flags], { SECRET: "hush" })).stdout).toContain("Logged in");
  expect(server.asked).toMatchObject([{ scopes: ["read", "write"] }]);
  expect((await haft(["mcp", "list", server.url])).code).toBe(0);
  expect(server.refreshes).toBeGreaterThan(0);
});

test("a new login, with or without a last slash, mends a running gateway's want of a scope", async () => {
  const server = await oauthServer();
  await login([server.url]);
  const [narrow] = server.access;
  const client = await startGateway({ shop: { url: server.url } }).connect();
  expect(await client.find("add")).toEqual(["add"]);
  const send = fetch;
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    const isNarrow = new Headers(init?.headers).get("authorization") === `Bearer ${narrow}`;
    return isNarrow ? new Response(null, { status: 403 }) : send(url, init);
  });
  onTestFinished(() => spy.mockRestore());
  expect(textOf(await client.call("add", { a: 1, b: 1 }))).toContain("refused access (HTTP 403)");
  await login([`${server.url}/`]);
  expect([textOf(await client.call("add", { a: 1, b: 1 })), server.refreshes]).toEqual(["2", 0]);
});

test("says why a login cannot be made", async () => {
  const [denying, open] = [await oauthServer({ denies: true }), await httpWorkshop()];
  const servers = { local: { command: "node" }, keyed: { url: open.url, headers: { Authorization: "Bearer x" } } };
  writeFileSync(path("mcp.json"), JSON.stringify({ servers }));
  const cases: [string[], number, string][] = [
    [[denying.url], 4, "access_denied"],
    [[denying.url, "--no-browser", "--timeout", "0.01"], 4, "did not come back in time"],
    [[denying.url.replace("/mcp", "")], 4, "was not found (HTTP 404)"],
    [[open.url], 4, "offers no OAuth login"],
    [["local", "--config", path("mcp.json")], 2, "has no login"],
    [["keyed", "--config", path("mcp.json")], 3, "Authorization header of its own"],
    [["other", "--config", path("mcp.json")], 2, 'unknown MCP server "other"'],
  ];
  for (const [args, code, error] of cases)
    expect(await login(args)).toMatchObject({ code, stderr: expect.stringContaining(error) });

  vi.stubEnv("HAFT_CONFIG_DIR", path());
  for (const [content, error] of [
    ["[]", "is damaged"],
    ['{"format_version":2}', "format version 2"],
  ] as const) {
    writeFileSync(path("logins.json"), content);
    expect((await login([denying.url])).stderr).toContain(error);
    expect((await haft(["mcp", "list", open.url])).code).toBe(0);
  }
});
