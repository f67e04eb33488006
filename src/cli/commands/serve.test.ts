import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { describe, expect, test, vi } from "vitest";
import { haft } from "../../../test/support/cli.js";
import { httpServer } from "../../../test/support/http-server.js";
import { openaiServer } from "../../../test/support/openai-server.js";
import { serve } from "../../../test/support/serve.js";
import { EXAMPLE_TOOLS as tools } from "../../server/routes/examples.js";

const CALL = '{"name": "get_forecast", "arguments": {"city": "Oslo"}}';
const asking = { tools, request: "Weather in Oslo?", format: "typescript", protocol: "json_object" };
const at = ({ url, model }: { url: string; model: string }) => ["--endpoint", url, "--endpoint-model", model];

/** `fetch` will not send a Host of the caller's choice, or a body of unknown length. */
async function raw(url: string, headers: Record<string, string>, chunks: string[] = []) {
  const request = httpRequest(url, { headers, method: chunks.length > 0 ? "POST" : "GET" });
  for (const chunk of chunks) request.write(chunk);
  const [response] = await once(request.end(), "response");
  return { status: response.statusCode, json: JSON.parse((await response.toArray()).join("")) };
}

/** A model that answers only when it is let go. */
async function heldModel() {
  let release = (): void => {};
  const held = new Promise<string>((resolve) => (release = () => resolve(CALL)));
  return { ...(await openaiServer(() => held)), release };
}

describe("settings", () => {
  test("flags beat variables and add to their lists, and no key is printed", async () => {
    const { banner } = await serve(["--endpoint-model", "flag", "--cors", "https://b.example"], {
      TOOLFORM_PORT: "1",
      TOOLFORM_ENDPOINT: "http://127.0.0.1:1/v1",
      TOOLFORM_ENDPOINT_MODEL: "variable",
      TOOLFORM_CORS: "https://a.example, ",
      TOOLFORM_ALLOW_CLIENT_ENDPOINTS: "Yes",
      TOOLFORM_MAX_TOOLS: "5",
      HAFT_MAX_TOOLS: "7",
      OPENAI_API_KEY: "upstream-secret",
    });
    expect(banner.settings).toMatchObject({
      endpoint: "http://127.0.0.1:1/v1",
      endpoint_model: "flag",
      endpoint_api_key_env: "OPENAI_API_KEY",
      cors_origins: ["https://a.example", "https://b.example"],
      allow_client_endpoints: true,
      max_tools: 7,
    });
    expect(JSON.stringify(banner)).not.toContain("secret");
  });

  test.each([
    { env: { TOOLFORM_PORT: "http" }, says: "TOOLFORM_PORT" },
    { env: { HAFT_MAX_JOBS: "0" }, says: "HAFT_MAX_JOBS" },
    { env: { TOOLFORM_ALLOW_CLIENT_ENDPOINTS: "maybe" }, says: '"maybe"' },
    { flags: ["--host", "0.0.0.0"], says: "needs a key" },
    { flags: ["--api-key-env", "UNSET"], says: "is not set" },
    { flags: ["--cors", "example"], says: "not an origin" },
  ])("$flags $env exits 3", async ({ flags = [], env, says }) => {
    expect(await haft(["serve", "--port", "0", ...flags], { env })).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(says),
    });
  });

  test("a busy port exits 3", async () => {
    const { origin } = await httpServer(() => ({}));
    const { code, stderr } = await haft(["serve", "--port", new URL(origin).port]);
    expect([code, stderr]).toEqual([3, expect.stringContaining("the port is in use")]);
  });
});

describe("access", () => {
  test("another Host gets 421, unless it is allowed", async () => {
    const { url } = await serve(["--allowed-host", "haft.example"]);
    const health = `${url}/api/v1/health`;
    expect(await raw(health, { host: "other.example" })).toMatchObject({ json: { error: "misdirected_request" } });
    expect(await raw(`${url}/v1/models`, { host: "not a host" })).toMatchObject({
      status: 421,
      json: { error: { message: expect.stringContaining("--allowed-host") } },
    });
    expect((await raw(health, { host: "Haft.example:443" })).status).toBe(200);
  });

  test("only the server's own pages and the named origins may call", async () => {
    const { url, ask } = await serve(["--cors", "https://app.example"]);
    const preflight = { "access-control-request-method": "POST", "access-control-request-private-network": "true" };
    for (const origin of ["https://ctrl-gaurav.github.io", "http://localhost:5173"]) {
      expect((await ask("GET health", undefined, { origin })).status).toBe(403);
      expect((await ask("OPTIONS parse", undefined, { origin, ...preflight })).status).toBe(400);
    }
    expect((await ask("GET health", undefined, { origin: url })).status).toBe(200);
    const origin = "https://app.example";
    expect((await ask("OPTIONS parse", undefined, { origin, ...preflight })).headers).toMatchObject({
      "access-control-allow-origin": origin,
      "access-control-allow-private-network": "true",
      "access-control-max-age": "600",
    });
    expect(await ask("POST parse", {}, { origin })).toMatchObject({
      status: 422,
      headers: { "access-control-allow-origin": origin },
    });
  });

  test("a key guards all but the pages and /health, and is refused in each API's own words", async () => {
    const { ask } = await serve(["--api-key-env", "KEY"], { KEY: "server-secret" });
    for (const path of ["/", "/docs", "/openapi.json", "health"]) expect((await ask(`GET ${path}`)).status).toBe(200);
    for (const path of ["formats", "ab-test", "/metrics", "/v1/models"]) {
      expect((await ask(`GET ${path}`, undefined, { authorization: "Bearer other" })).status).toBe(401);
      expect((await ask(`GET ${path}`, undefined, { "x-api-key": "server-secret" })).status).toBe(200);
    }
    expect((await ask("POST parse", {})).json.error).toBe("unauthorized");
    expect((await ask("POST /v1/messages", {})).json).toMatchObject({ error: { type: "authentication_error" } });
    expect((await ask("POST /v1/chat/completions", {})).json.error.message).toContain("needs an API key");
  });

  test("a body of unknown length is stopped at the limit", async () => {
    const { url } = await serve([], { HAFT_MAX_BODY_BYTES: "100" });
    const { json } = await raw(`${url}/api/v1/parse`, {}, Array(50).fill("x".repeat(40)));
    expect(json).toMatchObject({ status: 413, error: "payload_too_large" });
  });
});

describe("/call", () => {
  test("gives the model's call, whole or as events", async () => {
    const model = await openaiServer([CALL]);
    const { ask } = await serve(at(model));
    const pending = [{ name: "get_forecast", arguments: { city: "Oslo" } }];
    const { json } = await ask("POST call", asking);
    expect(json).toMatchObject({ stopped: "dry_run", calls: [], pending });

    const streamed = await ask("POST call", { ...asking, messages: json.messages, stream: true });
    const events = streamed.text.match(/(?<=^data: ).*/gm)?.map((line) => JSON.parse(line));
    expect(events?.map(({ type }) => type)).toContain("call_start");
    expect((await ask("POST call", { ...asking, format: "other", stream: true })).status).toBe(404);
    expect(events?.at(-1)).toMatchObject({ type: "done", result: { pending } });
  });

  test("a model that requests name is probed once, and is shown a bounded number of tools", async () => {
    const model = await openaiServer([CALL]);
    const { ask } = await serve(["--endpoint", model.url]);
    const body = { tools, request: "Weather in Oslo?", model: model.model };
    await ask("POST call", body);
    const first = model.requests.length;
    await ask("POST call", body);
    expect([first > 1, model.requests.length - first]).toEqual([true, 1]);
    expect((await ask("POST call", { ...body, max_tools: 257 })).status).toBe(422);
  });

  test("a failure of the endpoint is a 502, which never shows the key", async () => {
    const model = await openaiServer([CALL], { apiKey: "right" });
    const { ask, logs, stop } = await serve([...at(model), "--log-content"], { OPENAI_API_KEY: "upstream-secret" });
    const { status, json, text } = await ask("POST call", asking);
    await stop();
    expect([status, json.error]).toEqual([502, "endpoint_unauthorized"]);
    expect(text + JSON.stringify(logs())).not.toContain("upstream-secret");
  });

  test("a request cannot choose the embedded model's file", async () => {
    const { ask } = await serve(["--model", "mine.gguf"]);
    for (const [route, body] of [
      ["POST call", asking],
      ["POST ab-test", {}],
    ] as const) {
      expect((await ask(route, { ...body, model: "./other.gguf" })).json).toMatchObject({
        status: 400,
        detail: expect.stringContaining("only its embedded model"),
      });
    }
  });

  test("calls past the limit get 429, and one whose client leaves frees its place", async () => {
    const model = await heldModel();
    const { url, ask, logs } = await serve(at(model), { HAFT_MAX_CALLS: "1" });
    const leave = new AbortController();
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(asking) };
    fetch(`${url}/api/v1/call`, { ...init, signal: leave.signal }).catch(() => {});
    await vi.waitFor(() => expect(model.chats).toHaveLength(1), 20_000);
    expect(await ask("POST call", asking)).toMatchObject({ status: 429, headers: { "retry-after": "1" } });
    leave.abort();
    await model.requests.at(-1)?.closed;
    await vi.waitFor(() => expect(logs().at(-1).status).toBe(499), 20_000);
    model.release();
    expect((await ask("POST call", asking)).status).toBe(200);
  });

  test("stopping lets a call in flight finish", async () => {
    const model = await heldModel();
    const { ask, logs, stop } = await serve(at(model));
    const answer = ask("POST call", asking);
    await vi.waitFor(() => expect(model.chats).toHaveLength(1), 20_000);
    const exited = stop();
    await vi.waitFor(() => expect(logs().at(-1)).toMatchObject({ event: "draining", in_flight: 1 }), 20_000);
    model.release();
    expect([(await answer).status, await exited]).toEqual([200, 0]);
  });
});

describe("/ab-test", () => {
  const small = { formats: ["typescript"], n_requests: 2, n_tools: 2 };
  const ended = (ask: Awaited<ReturnType<typeof serve>>["ask"], id: string) =>
    vi.waitFor(async () => {
      const { json } = await ask(`GET ab-test/${id}`);
      expect(json.status).not.toMatch(/queued|running/);
      return json;
    }, 30_000);

  test("needs a model that was asked for", async () => {
    const { ask } = await serve();
    expect((await ask("POST ab-test", {})).json).toMatchObject({ status: 409, error: "no_endpoint" });
  });

  test("measures the caller's examples, lists the job, and warns of what it ignores", async () => {
    const { ask } = await serve(at(await openaiServer([CALL])));
    const examples = [{ request: "Weather in Oslo?", calls: [JSON.parse(CALL)] }];
    const { status, json } = await ask("POST ab-test", { formats: ["json_minimal"], tools, examples });
    expect([status, json]).toEqual([202, { job_id: expect.any(String), status: "queued", total: 1, warnings: [] }]);
    expect((await ended(ask, json.job_id)).result.scores).toMatchObject([{ n: 1, correct: 1 }]);
    expect((await ask("GET ab-test")).json.jobs).toMatchObject([{ id: json.job_id, status: "done" }]);
    expect((await ask("POST ab-test", { ...small, tools, base_url: "http://127.0.0.1:1/v1" })).json.warnings).toEqual([
      expect.stringContaining("base_url was ignored"),
      expect.stringContaining("no `examples`"),
    ]);
  });

  test("a client's own endpoint gets none of the server's key, headers or body fields", async () => {
    const [own, clients] = [await openaiServer([CALL]), await openaiServer([CALL])];
    const secrets = ["--header", "X-Team: header-secret", "--extra-body", '{"user": "body-secret"}'];
    const { ask } = await serve([...at(own), ...secrets, "--allow-client-endpoints"], { OPENAI_API_KEY: "key-secret" });
    for (const base_url of [clients.url, undefined]) {
      await ended(ask, (await ask("POST ab-test", { ...small, base_url })).json.job_id);
    }
    expect(clients.chats).toHaveLength(2);
    expect(JSON.stringify(clients.requests)).not.toContain("secret");
    expect(own.requests.at(-1)?.headers.authorization).toBe("Bearer key-secret");
  });

  test("a full queue says when to come back, and a cancelled job keeps what it measured", async () => {
    const model = await openaiServer((_, index) => (index < 2 ? CALL : new Promise(() => {})));
    const { ask } = await serve(at(model), { HAFT_MAX_JOBS: "1", HAFT_MAX_AB_REQUESTS: "10" });
    const start = (n_requests = 10) => ask("POST ab-test", { ...small, n_requests, concurrency: 1 });
    const [running, waiting] = [await start(), await start()];
    expect(await start()).toMatchObject({ json: { error: "too_many_jobs" }, headers: { "retry-after": "10" } });
    expect((await start(11)).status).toBe(413);
    await vi.waitFor(() => expect(model.chats).toHaveLength(3), 20_000);
    expect((await ask(`DELETE ab-test/${waiting.json.job_id}`)).json).toMatchObject({ status: "cancelled", done: 0 });
    expect((await ask(`DELETE ab-test/${running.json.job_id}`)).json).toMatchObject({
      status: "cancelled",
      done: 2,
      total: 10,
      result: { scores: [{ n: 2 }] },
    });
  });
});

describe("for operators", () => {
  const parsing = { tools, protocol: "json_object", text: CALL };

  test("each request is one log line with its id, and holds content only if asked", async () => {
    const [quiet, full] = [await serve(), await serve(["--log-content"])];
    for (const { ask, stop } of [quiet, full]) {
      expect((await ask("POST parse", parsing, { "x-request-id": "mine-1" })).headers["x-request-id"]).toBe("mine-1");
      await ask("POST render?city=Oslo", { tools, format: "Oslo" });
      await stop();
    }
    expect(quiet.logs().filter(({ event }) => event === "request")).toMatchObject([
      { level: "info", request_id: "mine-1", method: "POST", path: "/api/v1/parse", status: 200 },
      { level: "warn", request_id: expect.stringMatching(/^[\da-f-]{36}$/), error: "unknown_format" },
    ]);
    expect(JSON.stringify(quiet.logs())).not.toContain("Oslo");
    expect(JSON.parse(full.logs()[1].request_body)).toEqual(parsing);
  });

  test("metrics count routes by their pattern, and the tokens of calls and of the proxy", async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 3, cached_tokens: 0 };
    const { ask } = await serve([...at(await openaiServer([{ text: CALL, usage }])), "--protocol", "json_object"]);
    for (const path of ["formats/typescript", "formats/toml", "/nothing"]) await ask(`GET ${path}`);
    await ask("POST call", asking);
    const chat = { messages: [{ role: "user", content: "Hi" }], tools: [{ type: "function", function: tools[0] }] };
    const proxied = await ask("POST /v1/chat/completions", chat);
    expect(proxied.json.choices[0].message.tool_calls).toMatchObject([{ function: { name: "get_forecast" } }]);
    expect((await ask("GET /metrics")).text.split("\n")).toEqual(
      expect.arrayContaining([
        'haft_http_requests_total{route="/api/v1/formats/{id}",status="200"} 2',
        'haft_http_requests_total{route="other",status="404"} 1',
        'haft_http_requests_total{route="/v1/chat/completions",status="200"} 1',
        'haft_http_request_duration_seconds_bucket{route="/api/v1/call",le="+Inf"} 1',
        'haft_model_tokens_total{type="input"} 20',
        'haft_jobs{status="running"} 0',
      ]),
    );
  });
});
