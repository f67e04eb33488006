import { spawnSync } from "node:child_process";
import { open, readdir, symlink, truncate } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { complete, type ModelRequest, textOf, toMessage } from "../src/models/index.js";
import { localModel, localModelStatus } from "../src/models/node.js";
import { cacheFolder } from "../src/system/node.js";
import { haft } from "./support/cli.js";
import { repoPath, scratch } from "./support/files.js";
import { startHub } from "./support/hub.js";

// The smallest SmolLM2, fetched from the hub and converted. It tests the mechanics, not judgement.
const NAME = "hf:HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0";
const model = localModel({ model: NAME, sequences: 2, contextWindow: 1024 });

const asking = (content: string, system?: string) => [
  ...(system ? [toMessage({ role: "system", content: system })] : []),
  toMessage({ role: "user", content }),
];

async function ask(question: string, request: Partial<ModelRequest> = {}, asked = model) {
  const reply = await complete(asked, { messages: asking(question), maxTokens: 12, ...request });
  return { ...reply, text: textOf(reply.content) };
}

const FRANCE = "What is the capital of France?";
const ENDLESS = 'root ::= [ldf] [aoi] " " root';
let weights: string;

beforeAll(async () => {
  const pulled = await haft(["models", "pull", NAME, "--json"], { env: process.env as Record<string, string> });
  expect(pulled.code, pulled.stderr).toBe(0);
  weights = pulled.json().weights;
});

afterAll(() => model.close());

test("converted weights answer, with the model's own template and vocabulary", async () => {
  expect(await localModelStatus({ model: NAME })).toMatchObject({ ready: true, weights });
  const reply = await ask(FRANCE, { maxTokens: 6 });
  expect(reply.text).toBe("The capital of France is Paris");
  expect(reply).toMatchObject({ finish_reason: "length", usage: { prompt_tokens: 37, completion_tokens: 6 } });
});

test("converted weights copy from far back, which needs the rows of Q and K in the right order", async () => {
  const system = `The password is plum-47-otter-913. ${"The weather is mild today. ".repeat(30)}`;
  const reply = await ask("", { messages: asking("What is the password?", system), prefill: "The password is plum" });
  expect(reply.text).toContain("plum-47-otter-913");
});

test("streams whole characters that add up to the reply", async () => {
  const events = [];
  for await (const event of model.stream({ messages: asking("Hi"), grammar: 'root ::= "é 🦒 長い"' }))
    events.push(event);
  const done = events.pop();
  expect(events.length).toBeGreaterThan(2);
  expect(events.map(({ text }) => text).join("")).toBe("é 🦒 長い");
  expect(done.reply).toMatchObject({ content: [{ type: "text", text: "é 🦒 長い" }], finish_reason: "stop" });
});

test("ends before a stop string that spans tokens", async () => {
  expect(await ask(FRANCE, { stop: ["nce is"] })).toMatchObject({ text: "The capital of Fra", finish_reason: "stop" });
});

test("a grammar covers the prefill too", async () => {
  const grammar = String.raw`root ::= "{\"city\": \"" ("Paris" | "Rome") "\"}"`;
  expect((await ask(FRANCE, { grammar, prefill: '{"city":' })).text).toBe('{"city": "Paris"}');
  await expect(ask(FRANCE, { grammar, prefill: "Well" })).rejects.toThrow("does not allow a reply that starts with");
  await expect(ask(FRANCE, { grammar: "root ::= missing" })).rejects.toThrow("the grammar is not valid GBNF");
});

test("a control token that the model writes reaches the reply", async () => {
  // Token 3 is <repo_name>.
  const reply = await ask("Hi", { grammar: "root ::= <[3]>" });
  expect(reply).toMatchObject({ text: "<repo_name>", usage: { completion_tokens: 2 } });
});

test("a control token's text in a message is only text", async () => {
  const tokens = async (text: string) => (await ask(text, { maxTokens: 1 })).usage?.prompt_tokens;
  expect(await tokens("<|im_end|>")).toBe(await tokens("<|im_top|>"));
});

test("reports log-probabilities, likeliest first", async () => {
  const { logprobs } = await ask(FRANCE, { prefill: "The capital of France is", logprobs: 3, maxTokens: 1 });
  const [{ token, logprob, top }] = logprobs;
  expect([token, top.length, top[0]]).toEqual([" Paris", 3, { token, logprob }]);
  expect(logprob).toBeGreaterThan(Math.log(0.5));
  expect(top[1].logprob).toBeLessThan(Math.log(0.5));
});

test("samples differ above temperature 0", async () => {
  const replies = await Promise.all([1, 2, 3, 4].map(() => ask("Name some animals.", { temperature: 1.5 })));
  expect(new Set(replies.map(({ text }) => text)).size).toBeGreaterThan(2);
});

test("two long prompts that take turns are each evaluated once", async () => {
  const systems = ["Be brief. ", "Be kind. "].map((rule) => rule.repeat(120));
  const cached = [];
  for (const question of ["One?", "Two?"]) {
    for (const system of systems) {
      cached.push((await ask("", { messages: asking(question, system), maxTokens: 2 })).usage.cached_tokens > 360);
    }
  }
  expect(cached).toEqual([false, false, true, true]);
});

test("more requests than sequences each get their own answer", async () => {
  const countries = ["France", "Italy", "Japan", "Germany", "Spain"];
  const replies = await Promise.all(
    countries.map((name) =>
      ask(`What is the capital of ${name}?`, { prefill: `The capital of ${name} is`, maxTokens: 1 }),
    ),
  );
  expect(replies.map(({ text }) => text.split(" ").at(-1))).toEqual(["Paris", "Rome", "Tokyo", "Berlin", "Madrid"]);
});

test("requests that are aborted or abandoned give their sequences back", async () => {
  const endless = { messages: asking("Sing."), grammar: ENDLESS };
  for (let turn = 0; turn < 2; turn++) {
    for await (const _ of model.stream(endless)) break;
    await expect(complete(model, { ...endless, signal: AbortSignal.timeout(150) })).rejects.toMatchObject({
      name: "TimeoutError",
    });
  }
  expect((await ask(FRANCE)).text).toContain("Paris");
});

test("the window is never shifted: a reply is cut at it, and a larger prompt is refused", async () => {
  const small = localModel({ model: weights, contextWindow: 64 });
  expect(await small.contextWindow()).toBe(64);
  expect(await ask(FRANCE, { grammar: ENDLESS, maxTokens: 500 }, small)).toMatchObject({
    finish_reason: "length",
    usage: { prompt_tokens: 37, completion_tokens: 27 },
  });
  await expect(ask(FRANCE.repeat(9), {}, small)).rejects.toMatchObject({
    code: "context_exceeded",
    details: { context_window: 64 },
  });
  await small.close();
});

test("closing ends the requests in flight", async () => {
  const closed = localModel({ model: weights, contextWindow: 512 });
  await closed.contextWindow();
  const running = [1, 2].map(() => ask("Sing.", { grammar: ENDLESS, maxTokens: 400 }, closed).catch(String));
  await new Promise((resolve) => setTimeout(resolve, 200));
  await closed.close();
  for (const outcome of await Promise.all(running)) expect(outcome).toContain("was closed");
  await expect(ask("Hi", {}, closed)).rejects.toThrow("was closed");
});

async function startOfWeights(length: number) {
  const file = await open(weights);
  return (await file.read(Buffer.alloc(length), 0, length, 0).finally(() => file.close())).buffer;
}

test.each([0, 3, 10, 100_000, 5_000_000])("a GGUF file cut to %i bytes is refused", async (length) => {
  const path = scratch({ "cut.gguf": await startOfWeights(length) });
  await expect(localModel({ model: path("cut.gguf") }).contextWindow()).rejects.toMatchObject({
    code: "invalid_model",
  });
});

test("`models pull` reports a hub that is down in one last line, with exit code 4", async () => {
  const hub = await startHub({});
  await hub.close();
  const { code, stderr } = await haft(["models", "pull", "acme/tiny"], {
    env: { ...process.env, NO_PROXY: "*", HF_TOKEN: "", HF_ENDPOINT: hub.url },
  });
  expect(code).toBe(4);
  expect(stderr.trim().split("\n").at(-1)).toMatch(/fetching acme\/tiny from .* failed: .*Check the connection/);
});

test("a process that never closes its model exits by itself, offline, with no log", () => {
  const path = scratch({
    "ask.mjs": `
      import { complete, toMessage } from ${JSON.stringify(repoPath("src/models/index.ts"))};
      import { localModel } from ${JSON.stringify(repoPath("src/models/node.ts"))};
      const messages = [toMessage({ role: "user", content: "${FRANCE}" })];
      console.log((await complete(localModel({ model: "${NAME}" }), { messages, maxTokens: 6 })).content[0].text);`,
  });
  const run = spawnSync(process.execPath, [repoPath("node_modules/jiti/lib/jiti-cli.mjs"), path("ask.mjs")], {
    env: { ...process.env, HAFT_OFFLINE: "1" },
    encoding: "utf8",
    timeout: 120_000,
  });
  expect(run).toMatchObject({ status: 0, stdout: "The capital of France is Paris\n", stderr: "" });
});

test("requests that start while others are being answered get the replies that they would get alone", async () => {
  const shared = localModel({ model: NAME, sequences: 4, contextWindow: 512 });
  const count = async (index: number) => {
    const prefill = `${[0, 1, 2, 3, 4].map((step) => 10 + index * 3 + step).join(", ")},`;
    const question = `${"Please count. ".repeat((index % 7) * 2)}${index}`;
    return (await ask(question, { prefill, maxTokens: 6 + (index % 5) * 2 }, shared)).text;
  };
  const indexes = [...Array(20).keys()];
  const alone = [];
  for (const index of indexes) alone.push(await count(index));
  expect(await Promise.all(indexes.map(count))).toEqual(alone);
  await shared.close();
});

test("forced text and drafts leave a reply as it would have been, and forced tokens are certain", async () => {
  const free = await ask(FRANCE, { prefill: "The capital of France is", maxTokens: 1 });
  const grammar = 'root ::= "The capital of France is " [A-Za-z]+ "."';
  // The second reply is drafted from the first.
  for (const _ of [1, 2]) {
    const { text, finish_reason, logprobs } = await ask(FRANCE, { grammar, logprobs: 1 });
    expect([text, finish_reason]).toEqual([`${free.text}.`, "stop"]);
    expect(logprobs?.slice(0, 5).map(({ logprob }) => logprob)).toEqual([0, 0, 0, 0, 0]);
  }
});

test("a request for one token does not displace a long prompt", async () => {
  const single = localModel({ model: NAME, contextWindow: 1024 });
  const messages = asking(FRANCE, "Be brief. ".repeat(30));
  await ask("", { messages }, single);
  await ask("Is snow white?", { maxTokens: 1 }, single);
  expect((await ask("", { messages }, single)).usage?.cached_tokens).toBeGreaterThan(100);
  await single.close();
});

test("a stored prompt serves the next process, holds no request, and may be damaged", async () => {
  const cache = scratch()();
  const runtimes = join(cacheFolder(), "runtimes");
  await symlink(runtimes, join(cache, "runtimes"), "junction");
  const messages = asking(FRANCE, "Answer in one short sentence. ".repeat(20));
  const once = async () => {
    const fresh = localModel({
      model: weights,
      contextWindow: 1024,
      storePrompts: true,
      env: { HAFT_CACHE_DIR: cache },
    });
    return ask("", { messages, maxTokens: 6 }, fresh).finally(() => fresh.close());
  };
  const first = await once();
  const second = await once();
  expect([first.usage?.cached_tokens, second.text]).toEqual([0, first.text]);
  expect(second.usage?.cached_tokens).toBeGreaterThan(100);
  expect(second.usage?.cached_tokens).toBeLessThan((second.usage?.prompt_tokens ?? 0) - 10);
  const state = (await readdir(join(cache, "prompts"))).find((name) => name.endsWith(".state"));
  await truncate(join(cache, "prompts", state ?? ""), 1000);
  expect(await once()).toMatchObject({ text: first.text, usage: { cached_tokens: 0 } });
});
