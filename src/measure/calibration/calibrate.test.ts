import { expect, test } from "vitest";
import { scriptedModel, textOf } from "../../models/index.js";
import { readTools } from "../../tools/shapes/index.js";
import { calibrateJudgement, planAbTest } from "../index.js";
import { fitLogistic } from "./logistic.js";

const tools = readTools(
  ["alpha", "beta", "gamma"].map((name) => ({
    name,
    description: `Handles ${name}.`,
    parameters: { type: "object", properties: { id: { type: "string" }, note: { type: "string" } }, required: ["id"] },
  })),
);
const examples = Array.from({ length: 12 }, (_, at) => ({
  request: `Item X${at}`,
  calls: [{ name: tools[at % 3].name, arguments: { id: `X${at}` } }],
}));

/** It knows which tool is right only in its log-odds, unless it is `careful`. */
function model({ careful = false, knows = true, probabilities = true } = {}) {
  const script = ({ messages, maxTokens }) => {
    const [system, user] = [textOf(messages[0].content), textOf(messages.at(-1).content)];
    const number = Number([...user.matchAll(/Item X(\d+)/g)].at(-1)[1]);
    const right = tools[number % 3].name;
    if (maxTokens === 1) {
      const yes = knows && user.includes(right) ? 0.9 : 0.6;
      const top = [
        { token: "Yes", logprob: Math.log(yes) },
        { token: "No", logprob: Math.log(1 - yes) },
      ];
      return { text: "Yes", logprobs: probabilities ? [{ ...top[0], top }] : undefined };
    }
    const name = system.includes(right)
      ? right
      : careful
        ? undefined
        : tools.find((tool) => system.includes(tool.name)).name;
    const args = { id: `X${number}`, ...(!careful && { note: "urgent" }) };
    const text = `<tool_call>${JSON.stringify(name ? [{ name, arguments: args }] : [])}</tool_call>`;
    const tokens = text.match(/\w+|\W/g);
    return { text, logprobs: tokens.map((token) => ({ token, logprob: token === "urgent" ? -3 : 0, top: [] })) };
  };
  return scriptedModel(script, { capabilities: ["logprobs"] });
}

async function calibrate(asked) {
  const plan = await planAbTest({ model: asked, tools, examples, formats: ["brief_lines"] });
  return calibrateJudgement(plan, { format: "brief_lines", protocol: "tool_call_list" });
}

test("the steps that mend a model's mistakes are kept", async () => {
  const { fit, optional, further } = await calibrate(model());
  expect({ optional, further }).toEqual({ optional: { keep_from: 0.2 }, further: false });
  const logOdds = (yes) =>
    fit.bias + fit.weights.stated + fit.weights.likely * Math.exp(-3) + fit.weights.fits * Math.log(yes / (1 - yes));
  expect([logOdds(0.9) > 0, logOdds(0.6) > 0]).toEqual([true, false]);
});

test("a model that makes no such mistakes gets no step", async () => {
  expect(await calibrate(model({ careful: true }))).toEqual({ fit: null, optional: null, further: false });
});

test("answers that tell nothing give no check of fit", async () => {
  expect((await calibrate(model({ knows: false }))).fit).toBeNull();
});

test("an endpoint that gives no probabilities costs one request", async () => {
  const asked = model({ probabilities: false });
  expect([await calibrate(asked), asked.requests.length]).toEqual([undefined, 1]);
});

test("a signal that points the wrong way gets no weight", () => {
  const rows = [0, 1, 2, 3, 4, 5].map((at) => ({ values: [at, -at], label: at > 2 }));
  const { bias, weights } = fitLogistic(rows);
  expect([-bias / weights[0], weights[1]]).toEqual([expect.closeTo(2.5), 0]);
});

test("after a request fails no more are sent", async () => {
  const asked = model();
  let sent = 0;
  const failing = {
    ...asked,
    stream(request) {
      if (++sent === 2) throw new Error("down");
      return asked.stream(request);
    },
  };
  const plan = await planAbTest({ model: failing, tools, examples, formats: ["brief_lines"], concurrency: 2 });
  await expect(calibrateJudgement(plan, { format: "brief_lines", protocol: "tool_call_list" })).rejects.toThrow("down");
  await new Promise(setImmediate);
  // The probe, the failure, and the task that was under way with its question.
  expect(sent).toBe(4);
});
