import { expect, test } from "vitest";
import { TOOLS } from "../../test/support/search.js";
import type { Decider } from "./decide/decider.js";
import { calibrate, countOutcomes, searchMetrics } from "./evaluate.js";
import { chosenTools, createToolSearch } from "./pipeline.js";
import { searchTool } from "./search-tool.js";

const saying = (probabilities: number[], none_probability?: number): Decider => ({
  key: "fixed",
  decide: async () => ({ probabilities, none_probability }),
});
const failing: Decider = { key: "failing", decide: () => Promise.reject(new Error("down")) };
const TWO = ["plane", "disk"];

test.each([
  { query: " ? ", tools: TOOLS, reason: "empty_query" },
  { query: "plane", tools: [], reason: "empty_catalogue" },
  { query: "xylophone", tools: TOOLS, reason: "no_match" },
])("$reason is an empty result, and no decider is asked", async ({ query, tools, reason }) => {
  const result = await createToolSearch({ decider: failing }).search(query, tools);
  expect(result).toMatchObject({ names: [], matches: [], abstained: true, reason, decision: null });
});

test("a decider reorders the candidates before topN cuts them", async () => {
  expect(await createToolSearch({ decider: saying([0.2, 0.8]), topN: 1 }).search(TWO, TOOLS)).toMatchObject({
    matches: [{ name: "delete_file", score: 0.8 }],
    abstained: false,
    decision: {
      ranked: ["delete_file", "book_flight"],
      probabilities: { book_flight: 0.2 },
      key: "fixed|k 10|no none",
    },
    trace: [
      { stage: "retrieve", candidates: 2 },
      { stage: "decide", candidates: 2 },
    ],
  });
});

test("without a retriever it reads every tool, and ties keep their order", async () => {
  const search = createToolSearch({ retriever: null, decider: saying([0.1, 0.1, 0.1, 0.6, 0.1]), topN: 3 });
  const result = await search.search("xylophone", TOOLS);
  expect(chosenTools(result, TOOLS)).toEqual([TOOLS[3], TOOLS[0], TOOLS[1]]);
});

test.each([
  { name: "a clear pick", decider: saying([0.5, 0.2], 0.3), value: 0.5, reason: null, chosen: 2 },
  { name: "a tie with none", decider: saying([0.4, 0.2], 0.4), value: 0, reason: "none_chosen", chosen: 0 },
  { name: "a weak pick", decider: saying([0.5, 0.2], 0.3), value: 0.6, reason: "below_threshold", chosen: 0 },
])("$name", async ({ decider, value, reason, chosen }) => {
  const result = await createToolSearch({ decider, allowNone: true, threshold: { value } }).search(TWO, TOOLS);
  expect(result).toMatchObject({ names: ["book_flight", "delete_file"], reason, abstained: reason !== null });
  expect(chosenTools(result, TOOLS)).toHaveLength(chosen);
});

test("a failed decider is an error, and never the order of retrieval", async () => {
  await expect(createToolSearch({ decider: failing }).search(TWO, TOOLS)).rejects.toThrow("down");
  await expect(createToolSearch({ decider: saying([1]) }).search(TWO, TOOLS)).rejects.toThrow("each candidate");
});

test.each([
  { options: { topN: 0 }, message: "topN cannot be 0" },
  { options: { retriever: null }, message: "neither a retriever nor a decider" },
  { options: { allowNone: true }, message: "only a decider can abstain" },
  { options: { decider: failing, threshold: { value: 95 } }, message: "the threshold is 95" },
  {
    options: { decider: failing, k: 20, threshold: { value: 0.5, key: "failing|k 10|no none" } },
    message: "calibrated for",
  },
])("refuses options: $message", ({ options, message }) => {
  expect(() => createToolSearch(options)).toThrow(message);
});

test("metrics count only the queries that have a right tool", () => {
  const labelled = [
    { result: { names: ["a", "b"] }, relevant: ["a", "a"] },
    { result: { names: ["x", "a"] }, relevant: ["a", "b"] },
    { result: { names: ["x"] }, relevant: [] },
  ];
  expect(searchMetrics(labelled)).toEqual({
    queries: 2,
    ndcg_at_10: expect.closeTo(0.6934, 4),
    top_1: 0.5,
    recall: 0.75,
  });
  expect(searchMetrics([])).toEqual({ queries: 0, ndcg_at_10: null, top_1: null, recall: null });
});

test("calibration picks the lowest threshold with the most right answers", async () => {
  const answered = async (best: number, ...relevant: string[]) => {
    const search = createToolSearch({ decider: saying([best], 1 - best), allowNone: true });
    return { result: await search.search("plane", TOOLS), relevant };
  };
  const labelled = await Promise.all([
    answered(0.9, "book_flight"),
    answered(0.62),
    answered(0.2),
    answered(0.3, "book_flight"),
  ]);
  expect(countOutcomes(labelled)).toEqual({ right: 1, wrong: 1, none_right: 1, none_wrong: 1 });
  const { threshold, rows } = calibrate(labelled);
  expect(threshold).toEqual({ value: 0.65, key: "fixed|k 10|with none" });
  expect(rows.at(-1)).toEqual({ threshold: 0.99, right: 0, wrong: 0, none_right: 2, none_wrong: 2 });
  expect(() => calibrate([])).toThrow("no labelled query reached a decider");
});

test("the search tool takes a free name, and tells the model what it found", async () => {
  const search = searchTool({ find: async (query) => (query ? [TOOLS[2]] : []), beside: [{ name: "search_tools" }] });
  const ask = (query: string) =>
    search.execute?.({ query }, { signal: new AbortController().signal, callId: "1", context: null });
  expect(search.name).toBe("search_tools_2");
  expect(await ask("fly")).toMatchObject({ tools: [{ name: "book_flight", description: "Book a seat on a plane." }] });
  expect(await ask("")).toEqual({ tools: [], note: expect.stringContaining("No tool fits") });
});
