import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { generateCatalogue } from "../dist/measure/index.js";
import { ROUTES } from "../dist/server/routes/all.js";
import { EXAMPLE_TOOLS as tools } from "../dist/server/routes/examples.js";
import { convertTools, describeProblems, validateArguments } from "../dist/tools/index.js";
import { asker } from "./support/ask.js";
import { launchChromium, startServe } from "./support/browser.js";
import { repoPath } from "./support/files.js";
import { openaiServer } from "./support/openai-server.js";

const CALL = '{"name": "get_forecast", "arguments": {"city": "Oslo"}}';
const at = ({ url, model }: { url: string; model: string }) => ["--endpoint", url, "--endpoint-model", model];

async function serve(flags: string[] = [], env = {}) {
  const { url, stop } = await startServe(flags, env);
  onTestFinished(stop);
  return { url, ask: asker(url) };
}

test("every route's answer fits its schema in the OpenAPI document", async () => {
  const { ask } = await serve(at(await openaiServer([CALL])));
  const { paths, components } = (await ask("GET /openapi.json")).json;
  const problemsOf = (content: any, value: any): string[] => {
    const schema = content["application/json"].schema;
    const inputSchema = { type: "object", properties: { value: schema }, components };
    expect(components.schemas[schema.$ref.split("/").at(-1)]).not.toEqual({ type: "object" });
    const tool = { name: "check", description: "", inputSchema };
    return describeProblems(validateArguments(tool, { value }, { undeclared: "allow" }));
  };
  let job = "";
  for (const { id, method, path, example } of ROUTES) {
    const concrete = path.replace("ab-test/{id}", `ab-test/${job}`).replace("{id}", "toml").replace("{name}", "cost");
    const { status, json } = await ask(`${method} ${concrete.slice(1)}`, example);
    const { responses, requestBody } = paths[`/api/v1${path}`][method.toLowerCase()];
    expect([id, problemsOf(responses[status].content, json)]).toEqual([id, []]);
    if (example) expect([id, problemsOf(requestBody.content, example)]).toEqual([id, []]);
    job = json.job_id ?? job;
  }
  const failure = paths["/api/v1/parse"].post.responses.default.content;
  expect(problemsOf(failure, (await ask("POST parse", {})).json)).toEqual([]);
  expect(problemsOf(failure, { error: 1 })).not.toEqual([]);
});

test("small requests are answered while a large one runs, and a runaway one is stopped", async () => {
  const { ask } = await serve([], { HAFT_MAX_COMPUTE_SECONDS: "5" });
  const many = convertTools(generateCatalogue({ nTools: 2000, tier: 4 }), "openai");
  let isDone = false;
  const large = ask("POST render/compare", { tools: many }).finally(() => (isDone = true));
  await vi.waitFor(async () => expect((await ask("GET /metrics")).text).toContain("haft_threads_busy 1"), 60_000);
  expect((await ask("GET health")).status).toBe(200);
  expect((await ask("POST parse", { tools, protocol: "json_object", text: CALL })).json.ok).toBe(true);
  expect(isDone).toBe(false);
  expect((await large).json).toMatchObject({ status: 413, detail: expect.stringContaining("MAX_COMPUTE_SECONDS") });
});

test("a thread gives the answers and errors that the main thread does", async () => {
  const [threaded, plain] = [await serve(), await serve(["--request-threads", "0"])];
  const big = {
    name: "f",
    description: "Long. ".repeat(20_000),
    parameters: { properties: { id: { const: 2n ** 64n } } },
  };
  const source = { payload: "export function f(id: number): void;" };
  const rendering = { tools: [big], format: "json_compact", request: "Hi" };
  for (const body of [
    rendering,
    rendering,
    rendering,
    { ...rendering, tools: source },
    { ...rendering, format: "other" },
  ]) {
    const [a, b] = await Promise.all(
      [threaded, plain].map(({ ask }) => ask("POST render", body, { "x-request-id": "1" })),
    );
    expect([a?.status, a?.json]).toEqual([b?.status, b?.json]);
  }
});

test("SIGTERM lets a call in flight finish, and exits 0", async () => {
  let release = (_: string): void => {};
  const model = await openaiServer(() => new Promise((resolve) => (release = resolve)));
  const child = spawn(process.execPath, [repoPath("dist/cli/bin.js"), "serve", "--port", "0", ...at(model)]);
  onTestFinished(() => void child.kill("SIGKILL"));
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const url = /http:\S+/.exec(String(await once(child.stdout, "data")))?.[0] ?? "";
  const answer = asker(url)("POST call", { tools, request: "Oslo?", protocol: "json_object" });
  await vi.waitFor(() => expect(model.chats).toHaveLength(1), 60_000);
  const closed = once(child, "close");
  child.kill("SIGTERM");
  await vi.waitFor(() => expect(log).toContain('"draining"'), 60_000);
  await expect(fetch(url)).rejects.toThrow();
  release(CALL);
  expect((await answer).json.pending).toHaveLength(1);
  expect(await closed).toEqual([0, null]);
  expect(JSON.parse(log.trim().split("\n").at(-1) ?? "")).toMatchObject({ event: "stopped", cut_off: 0 });
});

test("the docs page makes a request, and loads nothing from elsewhere", async () => {
  const { url } = await serve();
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const faults: string[] = [];
  page.on("console", (message) => void (message.type() === "error" && faults.push(message.text())));
  page.on("request", (request) => void (request.url().startsWith(url) || faults.push(request.url())));
  await page.goto(`${url}/docs`);
  await page.getByText("Read and check the calls").click();
  await page.getByRole("button", { name: "Try it out" }).click();
  await page.getByRole("button", { name: "Execute" }).click();
  expect(await page.locator(".live-responses-table").innerText()).toContain('"ok": true');
  expect(faults).toEqual([]);
});
