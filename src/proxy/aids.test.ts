import { describe, expect, test } from "vitest";
import { ASKING, eventsOf, scriptedProxy, written } from "../../test/support/proxy.js";
import { createProfile, type JudgementSettings } from "../advisor/index.js";
import { HaftError } from "../base/index.js";
import type { ModelRequest, ScriptedReply } from "../models/index.js";

const CHAT = "chat/completions";
const chat = ASKING[CHAT];
const OSLO = written("get_weather", { city: "Oslo" });
const clock = { type: "function", function: { name: "get_time" } };
const refusal = () => new HaftError("endpoint_refused", "no", { hint: "", details: { status: 400 } });

describe("grammars", () => {
  const options = { protocol: "json_object", script: { capabilities: ["grammar", "logprobs"] } } as const;
  const schema = { type: "object", properties: { warmer: { type: "string" } }, required: ["warmer"] };
  const response_format = { type: "json_schema", json_schema: { name: "verdict", schema } };

  test("a model that takes one is sent one, and is asked for no probabilities", async () => {
    const { json, model } = await scriptedProxy([OSLO], options);
    await json(CHAT, chat);
    expect(model.requests[0]?.grammar).toContain("get_weather");
    expect(model.requests[0]?.logprobs).toBeUndefined();
  });

  test("that of the calls does not stand in the way of an answer in JSON", async () => {
    const { json, model } = await scriptedProxy(['{"warmer": "Rome"}'], options);
    expect((await json(CHAT, { ...chat, response_format })).choices[0].message.content).toBe('{"warmer": "Rome"}');
    expect(model.requests[0]?.grammar).toBeUndefined();
  });

  test("without tools, the answer's schema is the grammar", async () => {
    const { json, model } = await scriptedProxy(['{"warmer": "Rome"}'], options);
    await json(CHAT, { messages: chat.messages, response_format });
    expect(model.requests[0]?.grammar).toContain("warmer");
  });

  test("one that the server refused is not sent again, though that of other tools is", async () => {
    const { json, model } = await scriptedProxy(({ grammar }) => (grammar ? refusal() : "Rome."), options);
    for (const body of [chat, chat, { ...chat, tools: [clock] }]) await json(CHAT, body);
    expect(model.requests.map(({ grammar }) => grammar !== undefined)).toEqual([true, false, false, true, false]);
  });

  test("a request that is refused for its own fault changes nothing for the next", async () => {
    const script = ({ temperature }: ModelRequest) => (temperature === 9 ? refusal() : OSLO);
    const { post, model } = await scriptedProxy(script, { script: { capabilities: ["json_schema"] } });
    expect((await post(CHAT, { ...chat, temperature: 9 })).status).toBe(400);
    await post(CHAT, chat);
    expect(model.requests.map(({ jsonSchema }) => jsonSchema !== undefined)).toEqual([true, false, true]);
  });
});

describe("a profile that judges calls", () => {
  const weights = { stated: 0, named: 0, described: 0, likely: 0, fits: 1 };
  const judgement: JudgementSettings = {
    fit: { bias: 0, weights, least_fits: -5, withhold_below: 0.5 },
    optional: null,
    further: false,
  };
  const measured = { accuracy: 90, interval: [80, 95] as [number, number], requests: 40, source: "tasks" };
  const profile = (model: string) =>
    createProfile({ model, format: "hermes_tools", protocol: "tool_call_tags", measured, judgement });
  const judged = (verdict: string) => {
    const said = { token: verdict, logprob: 0 };
    const script: ScriptedReply[] = [
      { text: OSLO, usage: { prompt_tokens: 900, completion_tokens: 10, cached_tokens: 800 } },
      { text: verdict, logprobs: [{ ...said, top: [said] }], usage: { prompt_tokens: 70, completion_tokens: 1 } },
      { text: "Rome, I think.", usage: { prompt_tokens: 600, completion_tokens: 5 } },
    ];
    return scriptedProxy(script, { profile, script: { capabilities: ["logprobs"] } });
  };

  test("gives words in place of a withheld call, says why, and counts the conversation once", async () => {
    const { post } = await judged("No");
    const events = await eventsOf(await post("messages", { ...ASKING.messages, stream: true }));
    expect(events.map(({ delta }) => delta?.text ?? "").join("")).toBe("Rome, I think.");
    expect(JSON.stringify(events)).not.toContain("tool_use");
    expect(events.at(-2)).toMatchObject({
      delta: { stop_reason: "end_turn" },
      usage: { input_tokens: 100, cache_read_input_tokens: 800 },
      haft: { status: "answer", warnings: [expect.stringContaining("a call to get_weather was withheld")] },
    });
  });

  test("lets a call that fits through, without the question in its usage", async () => {
    const { json } = await judged("Yes");
    expect(await json(CHAT, chat)).toMatchObject({ usage: { prompt_tokens: 900 }, haft: { status: "calls" } });
  });

  test("never withholds a call that the client demands", async () => {
    const { json, model } = await judged("No");
    expect((await json(CHAT, { ...chat, tool_choice: "required" })).haft.status).toBe("calls");
    expect(model.requests).toHaveLength(1);
  });
});
