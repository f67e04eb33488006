import { describe, expect, test, vi } from "vitest";
import { ASKING, eventsOf, scriptedProxy, startProxy, written } from "../../test/support/proxy.js";
import { HaftError } from "../base/index.js";
import { type Model, type ModelRequest, scriptedModel } from "../models/index.js";
import { createProxy } from "./index.js";

const CHAT = "chat/completions";
const PATHS = [CHAT, "responses", "messages"] as const;
const CALL = written("get_weather", { city: "Oslo" });

/** A model that writes `before`, waits to be let go, and writes `after` or fails. */
function pausingModel(before: string, after: string | Error) {
  const gates: (() => void)[] = [];
  const requests: ModelRequest[] = [];
  const model: Model = {
    ...scriptedModel([]),
    async *stream(request) {
      requests.push(request);
      yield { type: "text", text: before };
      await new Promise<void>((resolve, reject) => {
        request.signal?.throwIfAborted();
        gates.push(resolve);
        request.signal?.addEventListener("abort", () => reject(request.signal?.reason));
      });
      if (after instanceof Error) throw after;
      yield { type: "text", text: after };
      yield {
        type: "done",
        reply: { content: [{ type: "text", text: before + after }], finish_reason: "stop", usage: null },
      };
    },
  };
  return {
    model,
    requests,
    letGo: () => gates.shift()?.(),
    paused: () => vi.waitUntil(() => gates.length > 0, 30_000),
  };
}

async function readUntil(response: Response, done: (text: string) => boolean) {
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  let text = "";
  while (!done(text)) {
    const { value } = await reader.read();
    if (!value) throw new Error(`the stream ended after ${text}`);
    text += Buffer.from(value);
  }
  reader.releaseLock();
  return text;
}

test.each([
  { path: CHAT, heartbeat: '"delta":{},"finish_reason":null' },
  { path: "responses", heartbeat: "event: response.in_progress" },
  { path: "messages", heartbeat: "event: ping" },
] as const)("$path streams prose at once, then heartbeats while a call is written", async ({ path, heartbeat }) => {
  const { model } = pausingModel(`Let me look.\n${CALL.slice(0, 50)}`, CALL.slice(50));
  const { post } = await startProxy({ model, heartbeatMs: 10 });
  const response = await post(path, { ...ASKING[path], stream: true });
  const text = await readUntil(
    response,
    (soFar) => soFar.split("Let me look.").slice(1).join().split(heartbeat).length > 3,
  );
  expect(response.headers.get("content-type")).toBe("text/event-stream");
  expect(text).not.toMatch(/tool_call>|Oslo|^:/m);
});

test("the vendors' clients gather a reply rightly across heartbeats", async () => {
  const inner = scriptedModel(() => `<think>Oslo, then.</think>Let me have a look.\n${CALL}`, { chunkSize: 9 });
  const model: Model = {
    ...inner,
    async *stream(request) {
      for await (const event of inner.stream(request))
        yield await new Promise((resolve) => setTimeout(resolve, 12, event));
    },
  };
  const { openai, anthropic } = await startProxy({ model, heartbeatMs: 4 });
  const [text, args] = ["Let me have a look.", '{"city":"Oslo"}'];
  const chat = await openai.chat.completions.stream(ASKING[CHAT]).finalMessage();
  expect(chat).toMatchObject({ content: text, tool_calls: [{ function: { arguments: args } }] });
  const { content } = await anthropic.messages.stream(ASKING.messages).finalMessage();
  expect(content).toMatchObject([{ thinking: "Oslo, then." }, { text }, { input: { city: "Oslo" } }]);
  const snapshots: string[] = [];
  const responses = openai.responses.stream(ASKING.responses);
  responses.on("response.output_text.delta", ({ snapshot }) => snapshots.push(snapshot));
  expect((await responses.finalResponse()).output.at(-1)).toMatchObject({ arguments: args });
  expect(snapshots.at(-1)).toBe(text);
});

describe("a failure in mid-stream", () => {
  const broken = new HaftError("endpoint_rate_limited", "slow down", { hint: "Try again in 2 s." });

  test("makes each vendor's client throw its own error", async () => {
    const { model, letGo } = pausingModel("Let me look.", broken);
    const { openai, anthropic } = await startProxy({ model });
    const drain = async (stream: AsyncIterable<unknown>) => {
      for await (const _ of stream) letGo();
    };
    const limited = { code: "rate_limit_exceeded", message: expect.stringContaining("slow down") };
    await expect(drain(await openai.chat.completions.create({ ...ASKING[CHAT], stream: true }))).rejects.toMatchObject(
      limited,
    );
    await expect(drain(await openai.responses.create({ ...ASKING.responses, stream: true }))).rejects.toMatchObject(
      limited,
    );
    await expect(drain(await anthropic.messages.create({ ...ASKING.messages, stream: true }))).rejects.toMatchObject({
      type: "rate_limit_error",
    });
  });

  test("ends a response as failed, with its events numbered in order", async () => {
    const { model, letGo } = pausingModel("Let me look.", broken);
    const response = await (await startProxy({ model })).post("responses", { ...ASKING.responses, stream: true });
    letGo();
    const events = await eventsOf(response);
    expect(events.at(-1)).toMatchObject({
      type: "response.failed",
      response: { error: { code: "rate_limit_exceeded" } },
    });
    expect(events.map((event) => event.sequence_number)).toEqual([...events.keys()]);
  });
});

test.each([
  { when: "during a stream", before: "Let me look.", stream: true },
  { when: "before a stream's first words", before: "", stream: true },
  { when: "while it waits for a whole reply", before: "Let me look.", stream: false },
])("a client that leaves $when cancels its request and frees its slot", async ({ before, stream }) => {
  const { model, requests, paused } = pausingModel(before, "");
  const { post, warnings } = await startProxy({ model, maxConcurrency: 1, heartbeatMs: 60_000 });
  for (const count of [1, 2]) {
    const leaving = new AbortController();
    const sent = post(CHAT, { ...ASKING[CHAT], stream }, { signal: leaving.signal }).catch(() => {});
    await vi.waitUntil(() => requests.length === count, 30_000);
    await (before && stream ? sent : paused());
    leaving.abort();
    await vi.waitUntil(() => requests.at(-1)?.signal?.aborted, 30_000);
  }
  expect(warnings).toEqual([]);
});

test("requests past the bound wait their turn, with heartbeats", async () => {
  const { model, requests, letGo } = pausingModel("Rome is warmer.", " Go there.");
  const { post } = await startProxy({ model, maxConcurrency: 2, heartbeatMs: 10 });
  const ask = () => post("messages", { ...ASKING.messages, stream: true });
  const [first] = [await ask(), await ask()];
  await vi.waitUntil(() => requests.length === 2, 30_000);
  const third = await ask();
  await readUntil(third, (text) => text.includes("event: ping"));
  expect(requests).toHaveLength(2);
  letGo();
  expect(await first.text()).toContain("message_stop");
  await readUntil(third, (text) => text.includes("Rome"));
});

const direct = (path: string, body: object, signal?: AbortSignal) =>
  new Request(`http://localhost/v1/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });

test("when too many wait, the next is told to come back", async () => {
  const proxy = createProxy({ model: pausingModel("", "").model, maxConcurrency: 1 });
  const leaving = Array.from({ length: 1026 }, () => new AbortController());
  const replies = leaving.map(({ signal }) => proxy.fetch(direct("messages", ASKING.messages, signal)));
  const refused = await Promise.race(replies);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([529, "1"]);
  for (const client of leaving) client.abort();
  expect((await Promise.all(replies)).filter(({ status }) => status === 499)).toHaveLength(1025);
});

test.each(PATHS)("on %s, the model is read no faster than the client reads", async (path) => {
  let produced = 0;
  const model: Model = {
    ...scriptedModel([]),
    async *stream() {
      for (; ; produced++) yield { type: "text", text: "And so on. " };
    },
  };
  const response = await createProxy({ model }).fetch(direct(path, { ...ASKING[path], stream: true }));
  await readUntil(response, (text) => text.split("And so on.").length > 10);
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect(produced).toBeLessThan(15);
  await response.body?.cancel();
});

test("a fault of Haft's own is logged, and the client learns nothing of it", async () => {
  const { post, warnings } = await scriptedProxy([new TypeError("a secret place")]);
  const response = await post(CHAT, ASKING[CHAT]);
  expect(response.status).toBe(500);
  expect(await response.text()).not.toContain("secret");
  expect(warnings).toEqual([expect.stringContaining("a secret place")]);
});

test("as a web handler, cancelling the response's body cancels the model's request", async () => {
  const { model, requests } = pausingModel("Let me look.", "");
  const response = await createProxy({ model }).fetch(direct(CHAT, { ...ASKING[CHAT], stream: true }));
  await readUntil(response, (text) => text.includes("Let me look."));
  await response.body?.cancel();
  expect(requests[0]?.signal?.aborted).toBe(true);
});
