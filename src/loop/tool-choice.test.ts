import { expect, test } from "vitest";
import { scriptedModel, textOf } from "../models/index.js";
import { defineTool } from "../tools/index.js";
import { call } from "./index.js";

const tools = ["left", "right"].map((name) => defineTool({ name, description: name, execute: () => "done" }));
const written = (name: string) => `<tool_call>{"name": "${name}", "arguments": {}}</tool_call>`;
const asking = { tools, request: "Turn.", format: "hermes_tools", protocol: "tool_call_tags" };

test("a required call is asked for again after words, and the demand ends once it has run", async () => {
  const model = scriptedModel(["I would rather not.", written("left"), "Turned."]);
  const result = await call({ ...asking, model, toolChoice: "required" });
  expect(result).toMatchObject({ calls: [{ name: "left" }], final_text: "Turned." });
  const demands = model.requests.map(({ messages }) => textOf(messages.at(-1)?.content ?? []).endsWith("a tool call."));
  expect(demands).toEqual([true, true, false]);
});

test("a model that never makes the required call stops after the retries", async () => {
  const model = scriptedModel(() => "No.");
  expect(await call({ ...asking, model, toolChoice: "required", retries: 1 })).toMatchObject({
    stopped: "invalid_call",
  });
  expect(model.requests).toHaveLength(2);
});

test("a call to another tool than the named one is corrected", async () => {
  const model = scriptedModel([written("left"), written("right"), "Turned."]);
  expect((await call({ ...asking, model, toolChoice: { name: "right" } })).calls).toEqual([
    { name: "right", arguments: {} },
  ]);
});

test("under none, a model that calls anyway is asked again with no tools in view", async () => {
  const model = scriptedModel([written("left"), "Left, I think."]);
  const result = await call({ ...asking, model, toolChoice: "none" });
  expect(result).toMatchObject({ calls: [], final_text: "Left, I think." });
  expect(model.requests[1]?.messages.map(({ role }) => role)).toEqual(["user"]);
});

test("without parallel calls only the first stands, though the server ignored the switch", async () => {
  const model = scriptedModel([{ calls: [{ name: "left" }, { name: "right" }] }]);
  const result = await call({ model, tools, request: "Turn.", execute: false, parallelCalls: false });
  expect(result.pending.map(({ name }) => name)).toEqual(["left"]);
  expect(model.requests[0]?.parallelCalls).toBe(false);
});

test("a choice that names no tool is refused before any request", async () => {
  const model = scriptedModel([]);
  await expect(call({ ...asking, model, toolChoice: { name: "lefty" } })).rejects.toThrow(/lefty/);
});

test("a choice in another vendor's words is refused before any request", async () => {
  const model = scriptedModel(["Fine."]);
  await expect(call({ ...asking, model, toolChoice: "any" as never })).rejects.toThrow('unknown tool choice "any"');
  expect(model.requests).toEqual([]);
});
