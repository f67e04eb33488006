import { Hono } from "hono";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/files.js";
import { playground } from "./playground.js";

function serve(files: Record<string, string> = { "index.html": "<p>page", "main.js": "run()", "other.js": "no" }) {
  return new Hono().route("/", playground(scratch(files)())).get("/", (context) => context.json({ name: "haft" }));
}

test.each([
  { accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", body: "<p>page" },
  { accept: "*/*", body: '{"name":"haft"}' },
  { accept: "", body: '{"name":"haft"}' },
  { accept: "application/json, text/html;q=0.5", body: '{"name":"haft"}' },
])("a client that accepts '$accept' gets $body", async ({ accept, body }) => {
  const response = await serve().request("/", { headers: { accept } });
  expect([await response.text(), response.headers.get("vary")]).toEqual([body, "Accept"]);
});

test("the page may run no inline script", async () => {
  const response = await serve().request("/", { headers: { accept: "text/html" } });
  expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
});

test("a file is sent with its type, and not again while it is unchanged", async () => {
  const app = serve();
  const first = await app.request("/playground/main.js");
  expect([await first.text(), first.headers.get("content-type")]).toEqual(["run()", "text/javascript; charset=utf-8"]);
  const headers = { "if-none-match": first.headers.get("etag") ?? "" };
  expect((await app.request("/playground/main.js", { headers })).status).toBe(304);
});

test("no other file is served", async () => {
  expect((await serve().request("/playground/other.js")).status).toBe(404);
});

test("a checkout that is not built says so", async () => {
  const response = await serve({}).request("/", { headers: { accept: "text/html" } });
  expect([response.status, await response.text()]).toEqual([503, expect.stringContaining("npm run build")]);
});
