import { expect, test } from "vitest";
import { openaiServer } from "../../test/support/openai-server.js";
import { complete, toMessage } from "../models/index.js";
import { createIo } from "./io.js";
import { workerModels } from "./worker-models.js";

const env = { OPENAI_API_KEY: "sk-openai", ANTHROPIC_API_KEY: "sk-anthropic", TEAM_KEY: "sk-team" };
const io = createIo({ env, stdout: {}, stderr: { write() {} } } as any);
const messages = [toMessage({ role: "user", content: "Hello" })];

test("the key, the headers and the query go to the worker's own endpoint, whatever an item adds", async () => {
  const [own, other] = [await openaiServer(["Hi"]), await openaiServer(["Hi"])];
  const open = await workerModels({ baseUrl: `${own.url}/?sig=1`, apiKeyEnv: "TEAM_KEY", header: ["X-Team: a"] }, io);
  const added = { apiKeyEnv: "OPENAI_API_KEY", baseUrl: other.url, header: ["X-Team: b"] };
  await complete(open({ model: "m", base_url: own.url, extra_body: { seed: 2n ** 63n }, ...added }), { messages });
  expect(own.requests).toMatchObject([
    { query: "?sig=1", headers: { authorization: "Bearer sk-team", "x-team": "a" }, body: { seed: 2n ** 63n } },
  ]);
  for (const base_url of [other.url, `${own.url}/../v2`, null])
    expect(() => open({ model: "m", base_url })).toThrow(`a worker serves any model at ${own.url}, and was asked for`);
  expect(other.requests).toEqual([]);
});

test.each([{ anthropic: false }, { anthropic: true }])(
  "with no endpoint of its own it sends no key (%o)",
  async (api) => {
    const server = await openaiServer(["Hi"]);
    const open = await workerModels({}, io);
    await complete(open({ model: "m", base_url: server.url, ...api }), { messages }).catch(() => {});
    expect(server.requests).toHaveLength(1);
    expect(JSON.stringify(server.requests[0]?.headers)).not.toContain("sk-");
  },
);

test("an item cannot name another model than the worker's, or a file", async () => {
  const { url } = await openaiServer([]);
  const hosted = await workerModels({ baseUrl: url, model: "small" }, io);
  expect(hosted({ model: "small", base_url: url }).id).toBe("small");
  expect(() => hosted({ model: "large", base_url: url })).toThrow("was asked for large");
  const bare = await workerModels({}, io);
  expect(() => bare({ model: "./weights.gguf", base_url: null })).toThrow("was asked for the embedded ./weights.gguf");
});
