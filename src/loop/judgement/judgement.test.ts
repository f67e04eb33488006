import { describe, expect, test, vi } from "vitest";
import { createProfile } from "../../advisor/index.js";
import { HaftError } from "../../base/index.js";
import { scriptedModel, textOf } from "../../models/index.js";
import { defineTool } from "../../tools/index.js";
import { call, stream } from "../index.js";

const JUDGEMENT = {
  fit: {
    bias: -2,
    weights: { stated: 2, named: 3, described: 0, likely: 0, fits: 1 },
    least_fits: -1,
    withhold_below: 0.5,
  },
  optional: { keep_from: 0.9 },
  further: true,
};

const listed = (...calls) =>
  `<tool_call>[${calls.map((args) => `{"name": "get_forecast", "arguments": ${JSON.stringify(args)}}`).join(", ")}]</tool_call>`;

/** A reply in which each of the `doubted` words has that probability, and all else is certain. */
function withLogprobs(text, doubted = {}) {
  const tokens = text.match(/\w+|\W/g);
  return { text, logprobs: tokens.map((token) => ({ token, logprob: Math.log(doubted[token] ?? 1), top: [] })) };
}

function saysYes(chance) {
  const top = [
    { token: "Yes", logprob: Math.log(chance) },
    { token: " no", logprob: Math.log(1 - chance) },
  ];
  return { text: "Yes", logprobs: [{ ...top[0], top }], usage: { prompt_tokens: 50, completion_tokens: 1 } };
}

function setUp(request, script, options = {}, capabilities = ["logprobs"]) {
  const execute = vi.fn(() => "snow");
  const properties = {
    city: { type: "string" },
    days: { type: "integer", default: 1 },
    unit: { type: "string" },
    include_wind: { type: "boolean" },
  };
  const input = { type: "object", properties, required: ["city"] };
  const tools = [defineTool({ name: "get_forecast", description: "Get the forecast.", input, execute })];
  const model = scriptedModel(script, { capabilities });
  return {
    model,
    execute,
    options: { model, tools, request, format: "brief_lines", judgement: JUDGEMENT, ...options },
  };
}

describe("fit", () => {
  const invented = withLogprobs(listed({ city: "Paris" }));

  test("a call that does not fit is under rejected and never runs, and the user gets an answer", async () => {
    const { options, execute, model } = setUp("Why is the sky blue?", [invented, saysYes(0.6), "Scattering."]);
    const result = await call(options);
    expect(result).toMatchObject({ stopped: "no_call", final_text: "Scattering.", calls: [], prompt_tokens: 50 });
    expect(result.steps).toHaveLength(1);
    expect(result.steps[0].parsed).toMatchObject({
      calls: [],
      rejected: [{ name: "get_forecast", accepted: false, withheld_by: "fit", reason: expect.stringContaining("17%") }],
    });
    expect(execute).not.toHaveBeenCalled();
    expect(result.messages.at(-1).content).toEqual([{ type: "text", text: "Scattering." }]);
    expect(textOf(model.requests[2].messages[0].content)).not.toContain("get_forecast");
  });

  test("no event tells of a call that is withheld", async () => {
    const { options } = setUp("Why is the sky blue?", [invented, saysYes(0.6), "Scattering."]);
    const types = [];
    for await (const event of stream(options)) types.push(event.type);
    expect(types).toEqual(["step_start", "plan", "text", "step_end", "done"]);
  });

  test("with answer false, nothing more is asked", async () => {
    const { options } = setUp("Why is the sky blue?", [invented, saysYes(0.6)], { answer: false });
    expect(await call(options)).toMatchObject({ stopped: "no_call", final_text: "", warnings: [] });
  });

  test.each([
    { name: "the model is sure", request: "Need a coat in the French capital?", more: [saysYes(0.99)] },
    { name: "the request leaves no doubt, so the model is not asked", request: "Get the Paris forecast", more: [] },
    { name: "the endpoint gives no probabilities", request: "Why is the sky blue?", more: ["No"] },
    {
      name: "the question fails",
      request: "Why is the sky blue?",
      more: [new HaftError("endpoint_rate_limited", "slow down", { hint: "" })],
    },
    { name: "a call is required", request: "Why is the sky blue?", more: [], toolChoice: "required" },
    { name: "it is switched off", request: "Why is the sky blue?", more: [], without: ["fit"] },
    {
      name: "the conversation has gone on",
      request: "Yes, do.",
      more: [],
      messages: [
        { role: "user", content: "Hello" },
        { role: "assistant", content: "Shall I look outside?" },
      ],
    },
  ])("a call stands if $name", async ({ name: _, request, more, ...rest }) => {
    const { options, model } = setUp(request, [invented, ...more], { execute: false, ...rest });
    expect((await call(options)).pending).toMatchObject([{ arguments: { city: "Paris" } }]);
    expect(model.requests).toHaveLength(1 + more.length);
  });
});

test.each([
  { name: "an invented value goes", request: "Forecast for Oslo", given: { unit: "kelvin" }, kept: {} },
  { name: "an invented switch goes", request: "Forecast for Oslo", given: { include_wind: true }, kept: {} },
  { name: "a stated value stays", request: "Forecast for Oslo, three days", given: { days: 3 } },
  { name: "a switch that is mentioned stays", request: "Oslo forecast with winds", given: { include_wind: true } },
  { name: "a default stays", request: "Forecast for Oslo", given: { days: 1 } },
  { name: "a value that the model is sure of stays", request: "Oslo forecast in °C", given: { unit: "metric" } },
])("optional: $name", async ({ request, given, kept = given }) => {
  const reply = withLogprobs(listed({ city: "Oslo", ...given }), { kelvin: 0.4, true: 0.6, 3: 0.3, 1: 0.3 });
  const { options } = setUp(request, [reply], { execute: false, without: ["fit"] });
  const { pending, steps } = await call(options);
  expect(pending.map((each) => each.arguments)).toEqual([{ city: "Oslo", ...kept }]);
  const dropped = Object.keys(given).filter((key) => !(key in kept));
  expect(steps[0].parsed.calls[0].repairs).toEqual(dropped.map((key) => `unrequested_argument:${key}`));
});

test("further: a call that adds nothing is withheld, and is not corrected", async () => {
  const reply = withLogprobs(listed({ city: "Oslo" }, { city: "Bergen" }, { city: "Paris" }, { city: "Oslo" }));
  const { options, execute, model } = setUp("Get the forecast for Oslo and Bergen", [reply, "Snow."]);
  const { steps, final_text } = await call(options);
  expect(execute.mock.calls.map(([args]) => args.city)).toEqual(["Oslo", "Bergen"]);
  expect(steps[0].parsed.rejected.map((each) => each.withheld_by)).toEqual(["further", "further"]);
  expect([final_text, JSON.stringify(model.requests[1].messages).includes("Paris")]).toEqual(["Snow.", false]);
});

test("further: calls whose values are all translated stand", async () => {
  const reply = withLogprobs(listed({ city: "Roma" }, { city: "Wien" }));
  const { options } = setUp("Get the forecast for the capitals of Italy and Austria", [reply], {
    execute: false,
    without: ["fit"],
  });
  expect((await call(options)).pending).toHaveLength(2);
});

test("optional: nothing is dropped without probabilities, or from a destructive call", async () => {
  const text = listed({ city: "Oslo", unit: "kelvin" });
  const { options } = setUp("Get the Oslo forecast", [text, withLogprobs(text, { kelvin: 0.1 })], { execute: false });
  const destructive = options.tools.map((tool) => ({ ...tool, annotations: { destructiveHint: true } }));
  for (const tools of [options.tools, destructive]) {
    expect((await call({ ...options, tools })).pending[0].arguments).toEqual({ city: "Oslo", unit: "kelvin" });
  }
});

test("a corrected call is judged too", async () => {
  const script = [
    withLogprobs(listed({})),
    saysYes(0.99),
    withLogprobs(listed({ city: "Paris" })),
    saysYes(0.1),
    "Blue.",
  ];
  const { options, execute } = setUp("Why is the sky blue?", script);
  expect([(await call(options)).final_text, execute.mock.calls]).toEqual(["Blue.", []]);
});

test("reasoning that names the tool does not count against its call", async () => {
  const reply = withLogprobs(`<think>get_forecast perhaps</think>${listed({ city: "Oslo" })}`, {
    perhaps: 0.1,
    Oslo: 0.8,
  });
  const { options } = setUp("Oslo?", [reply], { execute: false, judgement: undefined });
  expect((await call(options)).steps[0].parsed.calls[0].confidence).toBe(0.8);
});

test("each call has its own confidence, and with no profile nothing is judged", async () => {
  const reply = withLogprobs(listed({ city: "Oslo", unit: "kelvin" }, { city: "Paris" }), { kelvin: 0.4, Paris: 0.25 });
  const { options } = setUp("Why is the sky blue?", [reply], { execute: false, judgement: undefined });
  const { calls } = (await call(options)).steps[0].parsed;
  expect(calls.map(({ confidence, repairs }) => [confidence, repairs])).toEqual([
    [0.4, []],
    [0.25, []],
  ]);
});

test("a profile carries its judgement, and a damaged one is refused", async () => {
  const measured = { accuracy: 50, interval: [40, 60], requests: 50, source: "tasks" };
  const input = { model: "scripted", format: "brief_lines", protocol: "tool_call_list", measured };
  const profile = createProfile({ ...input, judgement: JUDGEMENT });
  const script = [withLogprobs(listed({ city: "Paris" })), saysYes(0.5), "Blue."];
  const { options } = setUp("Why is the sky blue?", script, { profile, format: undefined, judgement: undefined });
  expect((await call(options)).final_text).toBe("Blue.");
  expect(() => createProfile({ ...input, judgement: { ...JUDGEMENT, optional: {} } })).toThrow(
    '"judgement" is missing',
  );
});

describe("constraints", () => {
  const unjudged = { judgement: undefined, execute: false };

  test("a model that takes a grammar gets one, unless it is switched off", async () => {
    const { options, model } = setUp("Oslo?", () => listed({ city: "Oslo" }), unjudged, ["grammar"]);
    await call(options);
    await call({ ...options, without: ["grammar"] });
    expect(model.requests.map(({ grammar }) => grammar?.includes("get_forecast"))).toEqual([true, undefined]);
  });

  test("one that takes only a schema is asked for a JSON reply", async () => {
    const reply = '{"calls": [{"name": "get_forecast", "arguments": {"city": "Oslo"}}], "answer": ""}';
    const { options, model } = setUp("Oslo?", [reply], { ...unjudged, format: undefined }, ["json_schema"]);
    expect(await call(options)).toMatchObject({ protocol_id: "json_reply", pending: [{ name: "get_forecast" }] });
    expect(model.requests[0].jsonSchema.properties).toHaveProperty("calls");
  });

  test("a server that refuses the grammar is asked again without it", async () => {
    const refusal = new HaftError("endpoint_refused", "failed to parse grammar", { hint: "" });
    const { options, model } = setUp("Oslo?", [refusal, listed({ city: "Oslo" })], unjudged, ["grammar"]);
    const { pending, warnings } = await call(options);
    expect([pending.length, model.requests[1].grammar]).toEqual([1, undefined]);
    expect(warnings).toEqual(["the server refused the grammar, so none is sent"]);
  });

  test("an empty list of calls is followed by an answer in words", async () => {
    const { options } = setUp("Hello", ["<tool_call>[]</tool_call>", "Hi."], unjudged);
    expect(await call(options)).toMatchObject({ final_text: "Hi.", stopped: "no_call" });
  });

  test("an unknown aid is refused", async () => {
    await expect(call(setUp("Hi", [], { without: ["gramar"] }).options)).rejects.toThrow('unknown aid "gramar"');
  });
});
