import { AsyncLocalStorage } from "node:async_hooks";
import { readFileSync } from "node:fs";
import { type Context, type ContextManager, context, ROOT_CONTEXT } from "@opentelemetry/api";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { expect, onTestFinished, test } from "vitest";
import { haft } from "../../test/support/cli.js";
import { scratch } from "../../test/support/files.js";
import { httpServer } from "../../test/support/http-server.js";
import { openaiServer } from "../../test/support/openai-server.js";
import { serve } from "../../test/support/serve.js";
import { scriptedModel } from "../models/index.js";
import { defineTool } from "../tools/index.js";
import { readTrace } from "../traces/index.js";
import { loadTrace } from "../traces/node.js";
import { traceCall, traceStream } from "./index.js";
import { openTelemetry } from "./node.js";

const KEY = `ghp_${"a1B".repeat(12)}`;
const callOf = (city: string): string => `{"name": "forecast", "arguments": {"city": "${city}"}}`;
const forecast = defineTool({
  name: "forecast",
  description: "The weather",
  input: { type: "object", properties: { city: { type: "string" } } },
  execute({ city }: any) {
    if (city === "Atlantis") throw new RangeError("no such city as Atlantis");
    return city === "Limbo" ? new Promise(() => {}) : { id: 12345678901234567891n, token: KEY };
  },
});
const run = (...cities: string[]) => ({
  model: scriptedModel([...cities.map(callOf), "Sunny."]),
  tools: [forecast],
  request: "Weather?",
  protocol: "json_object",
});
const spansIn = (file: string): any[] =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .flatMap((line) => JSON.parse(line).resourceSpans[0].scopeSpans[0].spans);

test("a run's spans are read back as its calls, with failures and without credentials", async () => {
  const file = scratch()("new/spans.jsonl");
  const telemetry = await openTelemetry({ file, content: true });
  await traceCall({ ...run("Atlantis", "Limbo", "Oslo"), toolTimeoutMs: 20 }, telemetry);
  await telemetry.flush();
  expect((await loadTrace(file)).calls).toMatchObject([
    { tool: "forecast", args: { city: "Atlantis" }, error: "no such city as Atlantis" },
    { args: { city: "Limbo" }, error: expect.stringContaining("did not finish") },
    { args: { city: "Oslo" }, result: { id: 12345678901234567891n, token: expect.stringContaining("[masked") } },
  ]);
  expect(readFileSync(file, "utf8")).not.toContain(KEY);
  const spans = spansIn(file);
  const root = spans.pop();
  expect(root.name).toBe("invoke_agent");
  expect(spans).toMatchObject(Array(7).fill({ traceId: root.traceId, parentSpanId: root.spanId }));
});

test("without `content`, spans name the tools and hold none of the user's text", async () => {
  const file = scratch()("spans.jsonl");
  const telemetry = await openTelemetry({ file });
  await traceCall(run("Atlantis"), telemetry);
  await telemetry.flush();
  expect(readFileSync(file, "utf8")).not.toMatch(/Atlantis|Weather|Sunny/);
  expect((await loadTrace(file)).calls).toMatchObject([{ tool: "forecast", error: "RangeError" }]);
});

test("OpenTelemetry's own tracer takes the same spans", async () => {
  const storage = new AsyncLocalStorage<Context>();
  context.setGlobalContextManager({
    active: () => storage.getStore() ?? ROOT_CONTEXT,
    with: (next, fn, self, ...args) => storage.run(next, () => fn.apply(self as never, args)),
    disable() {},
  } as ContextManager);
  onTestFinished(() => context.disable());
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer("haft");

  const types: string[] = [];
  for await (const event of traceStream(run("Oslo"), { tracer, content: true })) types.push(event.type);
  expect([types[0], types.at(-1)]).toEqual(["step_start", "done"]);
  const spans = exporter.getFinishedSpans();
  expect(spans.map((span) => span.attributes["gen_ai.operation.name"])).toEqual([
    "chat",
    "execute_tool",
    "chat",
    "invoke_agent",
  ]);
  expect(spans[1]?.parentSpanContext?.spanId).toBe(spans[3]?.spanContext().spanId);
  expect(readTrace(spans).calls).toMatchObject([{ tool: "forecast", args: { city: "Oslo" } }]);
});

test("a collector gets the spans after a retry, and one that refuses them fails no run", async () => {
  const statuses = [503, 200, 400];
  const collector = await httpServer(() => ({ status: statuses.shift() }));
  const warnings: string[] = [];
  const env = { OTEL_EXPORTER_OTLP_HEADERS: "authorization=Basic%20a+b=, x-team=one", OTEL_SERVICE_NAME: "shop" };
  const telemetry = await openTelemetry({ endpoint: collector.origin, env, onWarning: (text) => warnings.push(text) });
  for (const _ of [1, 2]) {
    await traceCall(run(), telemetry);
    await telemetry.flush();
  }
  expect(collector.requests[1]).toMatchObject({
    path: "/v1/traces",
    headers: { authorization: "Basic a+b=", "x-team": "one" },
    body: { resourceSpans: [{ resource: { attributes: [{ key: "service.name", value: { stringValue: "shop" } }] } }] },
  });
  expect(warnings).toEqual([`lost 2 spans: ${collector.origin} answered 400`]);
});

test("the server's spans join the caller's trace, and give back the calls of every request", async () => {
  const file = scratch()("spans.jsonl");
  const model = await openaiServer([callOf("Oslo"), callOf("Bergen")]);
  const flags = ["--endpoint", model.url, "--endpoint-model", model.model, "--otel-file", file, "--otel-content"];
  const { ask, stop } = await serve(flags);
  const body = { tools: [{ ...forecast, execute: undefined }], request: "Weather?", protocol: "json_object" };
  await ask("POST call", body, { traceparent: `00-${"1".repeat(32)}-${"2".repeat(16)}-01` });
  await ask("POST call", { ...body, stream: true });
  await stop();
  expect(spansIn(file).slice(0, 3)).toMatchObject([
    { name: "chat test-model", kind: 3, traceId: "1".repeat(32) },
    { name: "invoke_agent", kind: 1 },
    { name: "POST /api/v1/call", kind: 2, parentSpanId: "2".repeat(16) },
  ]);
  expect((await loadTrace(file)).calls).toMatchObject([{ args: { city: "Oslo" } }, { args: { city: "Bergen" } }]);
});

test("`haft eval` scores the spans that `haft call` wrote", async () => {
  const path = scratch({ "tools.json": [forecast], "gold.json": [{ tool: "forecast", args: { city: "Oslo" } }] });
  const { url, model } = await openaiServer([callOf("Oslo")]);
  const asking = ["--request", "Weather in Oslo?", "--protocol", "json_object", "--base-url", url, "--model", model];
  await haft(["call", path("tools.json"), ...asking, "--otel-file", path("spans.jsonl"), "--otel-content"]);
  const scored = await haft(["eval", path("gold.json"), path("spans.jsonl"), "--json"]);
  expect(scored.json()).toMatchObject({ trace_format: "otel", exact: true });
});
