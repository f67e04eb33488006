import type { ServerResponse } from "node:http";
import { expect, test, vi } from "vitest";
import { accessRules, serverKey } from "./access.js";
import { jsonLog } from "./json-log.js";
import { listen } from "./listen.js";

test.each([
  { headers: { host: "localhost:8765" } },
  { headers: { host: "[::1]:8765" } },
  { headers: { host: "API.example:80" } },
  { headers: { host: "localhost:8765", origin: "http://localhost:8765" } },
  { headers: { host: "localhost:8765", origin: "https://app.example" } },
  { headers: {}, status: 421 },
  { headers: { host: "localhost.other.example" }, status: 421 },
  { headers: { host: "localhost:8765", origin: "http://localhost:5173" }, status: 403 },
  { headers: { host: "localhost:8765", origin: "null" }, status: 403 },
])("the source $headers gets the refusal $status", ({ headers, status }) => {
  const options = { host: "127.0.0.1", allowedHosts: ["api.example"], allowedOrigins: ["https://App.example/"] };
  expect(accessRules(options).checkSource(headers)?.status).toBe(status);
});

test.each([
  { headers: { authorization: "Bearer secret" } },
  { headers: { "x-api-key": "secret", authorization: "Bearer other" } },
  { headers: { authorization: "Bearer secre" }, status: 401 },
  { headers: {}, status: 401 },
])("the key in $headers gets the refusal $status", ({ headers, status }) => {
  expect(accessRules({ host: "0.0.0.0", apiKey: "secret" }).checkKey(headers)?.status).toBe(status);
});

test.each(["0.0.0.0", "::", "", "127.0.0.1.example"])("binding %j needs a key", (host) => {
  expect(() => accessRules({ host })).toThrow("needs a key");
});

test("a key's variable must be set", () => {
  expect(serverKey("KEY", { KEY: "secret\n" })).toBe("secret");
  expect(() => serverKey("KEY", { KEY: "" })).toThrow("is not set");
});

test("draining finishes a request in flight, and cuts off one that outlasts the grace", async () => {
  const held: ServerResponse[] = [];
  const server = await listen((_, response) => held.push(response), { host: "127.0.0.1", port: 0 });
  const ask = () =>
    fetch(server.url).then(
      (response) => response.text(),
      () => "cut off",
    );
  const answers = [ask(), ask()];
  await vi.waitFor(() => expect(held).toHaveLength(2), 10_000);
  const drained = server.drain(300);
  held[0]?.end("whole");
  expect(await drained).toBe(1);
  expect((await Promise.all(answers)).sort()).toEqual(["cut off", "whole"]);
});

test("a busy port is named", async () => {
  const first = await listen(() => {}, { host: "127.0.0.1", port: 0 });
  await expect(listen(() => {}, { host: "127.0.0.1", port: first.port })).rejects.toThrow("the port is in use");
  await first.drain();
});

test("a log line is one JSON object, with secrets masked", () => {
  const lines: string[] = [];
  jsonLog((line) => lines.push(line), ['long"secret'])("warn", "refused", { said: 'a\nlong"secret' });
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { time: expect.any(String), level: "warn", event: "refused", said: "a\n[masked]" },
  ]);
});

test("a secret that holds another is masked whole", () => {
  const lines: string[] = [];
  jsonLog((line) => lines.push(line), ["password", "password-and-more"])("info", "start", { key: "password-and-more" });
  expect(JSON.parse(lines[0] ?? "").key).toBe("[masked]");
});
