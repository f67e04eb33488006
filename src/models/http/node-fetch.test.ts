import { expect, onTestFinished, test } from "vitest";
import { httpServer, type RawReply } from "../../../test/support/http-server.js";
import { listen } from "../../system/node.js";
import { Endpoint, type EndpointOptions } from "../index.js";
import { nodeFetch } from "./node-fetch.js";

const OK = { body: { text: "żółć 😀" } };
const endpointAt = (baseUrl: string, options: Partial<EndpointOptions> = {}) =>
  new Endpoint({ baseUrl, fetch: nodeFetch, retries: 0, ...options });
const payloadsOf = (endpoint: Endpoint, signal?: AbortSignal) =>
  endpoint.stream("x", { signal }, async function* (all) {
    yield* all;
  });

test("sends text, headers and the query intact, over one connection", async () => {
  const { origin, requests } = await httpServer(() => OK);
  const endpoint = endpointAt(`${origin}/v1?v=1`, { apiKey: "k", headers: { "X-Name": "é" } });
  for (const _ of [1, 2, 3]) expect((await endpoint.json("x", OK)).body).toEqual(OK.body);
  const headers = { authorization: "Bearer k", "x-name": "é", "content-length": "24", "user-agent": "haft" };
  expect(requests[0]).toMatchObject({ method: "POST", path: "/v1/x", query: "?v=1", body: OK.body, headers });
  expect(new Set(requests.map(({ port }) => port)).size).toBe(1);
});

test.each([
  { name: "only that one", isClosed: (count: number) => count === 2, outcome: {} },
  { name: "the new one too", isClosed: (count: number) => count >= 2, outcome: "endpoint_unreachable" },
])("a kept connection is replaced once, where the server closes $name", async ({ isClosed, outcome }) => {
  let count = 0;
  const { url, drain } = await listen(
    (request, response) => void (isClosed(++count) ? request.socket.destroy() : response.end("{}")),
    { host: "127.0.0.1", port: 0 },
  );
  onTestFinished(async () => void (await drain(0)));
  const endpoint = endpointAt(url);
  await endpoint.json("x");
  const second = endpoint.json("x").then(
    ({ body }) => body,
    ({ code }) => code,
  );
  expect([await second, count]).toEqual([outcome, 3]);
});

test("reads a reply that is larger than any buffer", async () => {
  const body = { text: "😀".repeat(200_000) };
  const { origin } = await httpServer(() => ({ body }));
  expect((await endpointAt(origin).json("x")).body).toEqual(body);
});

test.each(["aborts", "stops reading"])("hands events on as they come, and hangs up when the caller %s", async (how) => {
  const { origin, requests } = await httpServer(() => ({ events: [{ n: 1 }], ending: "hang" }));
  const controller = new AbortController();
  const payloads = payloadsOf(endpointAt(origin), controller.signal);
  expect((await payloads.next()).value).toEqual({ kind: "event", data: { n: 1 } });
  if (how === "aborts") {
    const next = payloads.next();
    controller.abort(new Error("enough"));
    await expect(next).rejects.toThrow("enough");
  } else await payloads.return();
  await requests[0]?.closed;
});

test.each<[string, RawReply, object]>([
  ["late headers", { delayMs: 60_000 }, { code: "endpoint_timeout" }],
  ["a body that stalls", { events: ['{"a"'], ending: "hang" }, { code: "endpoint_timeout" }],
  ["a reset", { events: ['{"a"'], ending: "reset" }, { code: "endpoint_failed", details: { retryable: true } }],
  ["a 429", { status: 429, headers: { "Retry-After": "2" } }, { details: { status: 429, retry_after_ms: 2000 } }],
  ["a redirect loop", { status: 307, headers: { location: "/x" } }, { message: expect.stringMatching(/without end$/) }],
])("reports %s", async (_name, reply, error) => {
  const { origin } = await httpServer(() => reply);
  const timeoutMs = "code" in error && error.code === "endpoint_timeout" ? 300 : 10_000;
  await expect(endpointAt(origin, { timeoutMs }).json("x")).rejects.toMatchObject(error);
});

test("names a server that is down, or that speaks no TLS", async () => {
  const { origin, close } = await httpServer(() => OK);
  await expect(endpointAt(origin.replace("http", "https")).json("x")).rejects.toThrow("it does not speak TLS");
  await close();
  await expect(endpointAt(origin).json("x")).rejects.toThrow("the connection was refused");
});

test.each([
  [308, { method: "POST", body: { a: 1 } }],
  [303, { method: "GET", body: undefined }],
])("follows a %i to another origin without the key", async (status, seen) => {
  const other = await httpServer(() => OK);
  const { origin } = await httpServer(() => ({ status, headers: { location: `${other.origin}/y` } }));
  expect((await endpointAt(origin, { apiKey: "k" }).json("x", { body: { a: 1 } })).body).toEqual(OK.body);
  expect(other.requests).toMatchObject([{ path: "/y", ...seen }]);
  expect(other.requests[0]?.headers.authorization).toBeUndefined();
  await expect(endpointAt(origin, { headers: { "x-api-key": "k" } }).json("x")).rejects.toThrow(`answered ${status}`);
});
